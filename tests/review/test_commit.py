import shutil

import pytest

from workbench import Project
from workbench.errors import ChangedElsewhereError, WorkbenchError
from workbench.review.git import NoRepositoryError


def test_changes_are_the_projects_own_files_staged_or_not(team):
    team.git("add", team.regex("staged", "clown"))
    team.write("lexicons/insults.txt", "fool\n")
    team.write("notes.txt", "mine")
    team.project.workspace.gold.set("toxic", "id:1", "ok")
    (team.root / "labeling_functions/toxic/insults.toml").unlink()
    changes = team.review.changes()
    assert [(change.path, change.status) for change in changes] == [
        ("labeling_functions/toxic/insults.toml", "removed"),
        ("labeling_functions/toxic/staged.toml", "added"),
        ("lexicons/insults.txt", "changed"),
        ("gold/toxic.jsonl", "added"),
    ]
    assert changes[2].patch == ["@@ -1 +1 @@", "-idiot", "+fool"]


def test_only_the_picked_files_go_in_whatever_is_staged(team):
    team.git("add", team.write("notes.txt", "mine"), team.regex("a", "thanks"))
    team.git("rm", "labeling_functions/toxic/insults.toml")
    picked = ["labeling_functions/toxic/*.toml", "labeling_functions/toxic/insults.toml"]
    team.regex("*", "clown")
    team.review.commit(team.pick(*picked), "#1 $(not a command)\n\n--amend")
    assert team.committed() == picked
    assert team.git("log", "-1", "--format=%B") == "#1 $(not a command)\n\n--amend"
    assert team.git("status", "--short").splitlines() == ["A  labeling_functions/toxic/a.toml", "A  notes.txt"]


def test_the_proposed_message_describes_just_the_picked_files(team):
    team.regex("thanks", "thanks", "ok")
    proposal = team.review.propose(team.pick(team.regex("clowns", "clown")), score=False)
    assert proposal.message == (
        "Add the LF toxic/clowns\n\n"
        "- toxic/clowns added\n  votes 3, cover 37.5%\n  conflict 0.0%, precision 50.0%\n\n"
        "The combined label flips on 3 of 8 train rows: 1 fixed, 1 broken.\n"
    )


def test_an_lf_that_is_picked_without_its_new_lexicon_is_a_fault(team):
    lf = team.write("labeling_functions/toxic/circus.toml", "kind = 'lexicon'\nlabel = 'toxic'\nlexicon = 'circus'\n")
    lexicon = team.write("lexicons/circus.txt", "clown\n")
    assert [fault.file for fault in team.review.propose(team.pick(lf), score=False).faults] == [lf]
    assert team.review.propose(team.pick(lf, lexicon), score=False).faults == []


def test_a_new_branch_leaves_the_old_one_and_nothing_is_pushed(team, tmp_path):
    team.git("init", "--bare", tmp_path / "remote.git")
    team.git("remote", "add", "origin", tmp_path / "remote.git")
    team.git("push", "--set-upstream", "origin", "main")
    start = team.git("rev-parse", "HEAD")
    assert team.review.state().push_command is None
    made = team.review.commit(team.pick(team.regex("clowns", "clown")), "Add clowns", "lf/a;b")
    assert team.git("rev-parse", "main", "lf/a;b", "HEAD").split() == [start, made, made]
    assert team.review.state().push_command.endswith(" push --set-upstream origin 'lf/a;b'")
    assert "lf/" not in team.git("ls-remote", "origin")


@pytest.mark.parametrize(
    ("message", "branch", "refusal"),
    [(" ", None, "message is empty"), ("Add", "main", "exists already"), ("Add", "--force", "cannot name a branch")],
)
def test_a_bad_message_or_branch_is_refused(team, message, branch, refusal):
    with pytest.raises(WorkbenchError, match=refusal):
        team.review.commit(team.pick(team.regex("clowns", "clown")), message, branch)


def test_a_failing_hook_is_quoted_and_leaves_everything_as_it_was(team):
    team.hook("git diff --cached --name-only -- '*.toml'; exit 1")
    team.git("add", team.write("notes.txt", "mine"))
    picked = team.pick(team.regex("clowns", "clown"))
    before = team.git("status", "--short", "--branch"), team.git("show-ref")
    with pytest.raises(WorkbenchError, match=r"(?s)refused the commit.*toxic/clowns.toml"):
        team.review.commit(picked, "Add clowns", "clowns")
    assert (team.git("status", "--short", "--branch"), team.git("show-ref")) == before


def test_a_file_that_changed_after_it_was_shown_is_not_committed(team):
    picked = team.pick(team.regex("clowns", "clown"))
    team.regex("clowns", "costume")
    with pytest.raises(ChangedElsewhereError):
        team.review.commit(picked, "Add clowns")


def test_a_project_gets_a_repository_an_identity_and_a_first_commit(loose, git_config):
    git_config.write_text("")
    review = loose.review
    with pytest.raises(NoRepositoryError):
        review.state()
    review.create_repository()
    message = review.propose(review.changes(), score=False).message
    with pytest.raises(WorkbenchError, match="does not know who you are"):
        review.commit(review.changes(), message)
    review.set_identity("Tester", "tester@example.org")
    review.commit(review.changes(), message, "first")
    assert loose.git("log", "--format=%an: %s%d") == "Tester: Start the labeling project (HEAD -> first)"
    assert (loose.git("status", "--short"), git_config.read_text()) == ("", "")


def test_a_project_in_an_ignored_folder_has_no_repository(team):
    inner = shutil.copytree(team.root, team.root / ".workbench" / "x", ignore=shutil.ignore_patterns(".*"))
    with pytest.raises(NoRepositoryError):
        Project(inner).review.state()


def test_a_detached_head_needs_a_branch(team):
    team.git("switch", "--detach")
    picked = team.pick(team.regex("clowns", "clown"))
    with pytest.raises(WorkbenchError, match="Name a new branch"):
        team.review.commit(picked, "Add clowns")
    team.review.commit(picked, "Add clowns", "rescue")
    assert team.git("branch", "--show-current") == "rescue"


def test_a_merge_conflict_names_its_files_and_the_ways_out(team):
    for branch in ("one", "two"):
        team.git("switch", "--create", branch, "main")
        team.write("lexicons/insults.txt", f"{branch}\n")
        team.commit(branch)
    team.git("merge", "one", check=False)
    with pytest.raises(WorkbenchError, match=r'conflict in "lexicons/insults.txt".*git merge --abort'):
        team.review.commit(team.review.changes(), "Add")


def test_comment_text_is_found_in_examples_lexicons_and_the_message(team):
    team.regex("old", "you", more="matches = ['you idiot']")
    team.commit("Accept one")
    team.regex("old", "you", more="matches = ['you idiot', 'you made this up', 'Such a clown!']")
    team.write("lexicons/insults.txt", "idiot\nclown show\n# seen in: WHAT an idiot he is, and so on\n")
    found = team.review.exposures(team.review.changes(), "Add\n\nAs in: an idiot he is and\nalways was")
    assert [(exposure.place, exposure.source) for exposure in found] == [
        ("labeling_functions/toxic/old.toml", "train row 4"),
        ("lexicons/insults.txt", "train row 2"),
        ("the commit message", "train row 2"),
    ]
    (team.root / "data.csv").unlink()
    assert [found.text for found in team.review.exposures(team.review.changes())] == [
        "you made this up",
        "Such a clown!",
    ]
