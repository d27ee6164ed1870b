# Checks the labeling functions of each pull request, and puts what they change into the job summary.
#
# It needs the git address of the workbench, in the repository variable WORKBENCH_SOURCE:
#   git+https://HOST/OWNER/REPOSITORY.git@COMMIT
# Use a secret of that name instead if the address holds a token.
name: Labeling functions

# Python LFs are code, and run here. Never change this to pull_request_target, which hands forks your secrets.
on: pull_request

permissions:
  contents: read

env:
  # GitHub reads workflows only at the top of a repository. For a project in a subfolder,
  # move this file to .github/workflows/ there, and name the subfolder here.
  PROJECT: .

jobs:
  review:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2 # the merge commit, and the target branch as its first parent
          persist-credentials: false

      - uses: actions/setup-python@v6
        with:
          python-version: "3.15"

      - name: Install the workbench
        id: install
        env:
          SOURCE: ${{ secrets.WORKBENCH_SOURCE || vars.WORKBENCH_SOURCE }}
        # Only from a git address: a package of this name on a registry would be a stranger's.
        run: |
          if [[ "$SOURCE" != git+* ]]; then
            echo "::error::Set the repository variable WORKBENCH_SOURCE to the workbench's git address, as in git+https://HOST/OWNER/REPOSITORY.git@COMMIT"
            exit 1
          fi
          pip install --quiet uv
          uv pip install --quiet --system --torch-backend cpu "labeling-workbench @ $SOURCE"

      # If the data is kept out of git, fetch it here. Without it, the next steps say what they skip.

      - name: Check
        run: workbench -C "$PROJECT" check

      - name: Diff
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        # Drop --no-texts if all who can read this repository may read the comments. Add --max-drop 1 to fail on a loss.
        run: workbench -C "$PROJECT" diff HEAD^ --markdown --no-texts >> "$GITHUB_STEP_SUMMARY"
