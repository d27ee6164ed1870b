import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from workbench.review.changes import WORKFLOW_FILE


@pytest.fixture
def workflow(sample):
    return yaml.safe_load((sample.root / WORKFLOW_FILE).read_text())


def run_step(workflow, name, folder, **variables):
    """As GitHub's runner does."""
    (script,) = (step["run"] for step in workflow["jobs"]["review"]["steps"] if step.get("name") == name)
    env = {**os.environ, **workflow["env"], "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", **variables}
    return subprocess.run(["bash", "-e", "-c", script], cwd=folder, env=env, capture_output=True, text=True)


def test_two_branches_that_each_add_an_lf_and_gold_labels_merge(sample_team):
    team, review = sample_team, sample_team.review
    ids = team.project.workspace.split().rows.ids
    for row, name in enumerate(["one", "two"]):
        team.git("switch", "main")
        team.regex(name, name)
        team.project.workspace.gold.set("toxic", f"id:{ids[row]}", "toxic")
        team.project.workspace.gold.set("toxic", f"id:{ids[row + 2]}", "ok")
        review.commit(review.changes(), f"Add {name}", name)
    team.git("switch", "main")
    for name in ("one", "two"):
        team.git("merge", name, "--message", f"Merge {name}")
    assert {"one", "two"} < {lf.name for lf in team.project.workspace.lfs()}
    assert team.project.workspace.split().gold["toxic"][:4].tolist() == [1, 1, 0, 0]
    assert (review.disputes(), review.changes()) == ([], [])


def test_a_label_that_merged_branches_disagree_on_is_flagged_until_settled(disputed):
    (dispute,) = disputed.review.disputes()
    assert (dispute.text, dispute.labels) == ("clown show", ["ok", "toxic"])
    disputed.review.settle(dispute, "toxic")
    split = disputed.project.workspace.split()
    assert (disputed.review.disputes(), split.gold["toxic"][5], split.targeted["toxic"][5]) == ([], 1, False)


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed.")
def test_the_workflow_passes_actionlint(sample_team):
    done = subprocess.run(["actionlint", WORKFLOW_FILE], cwd=sample_team.root, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


@pytest.mark.parametrize("source", ["", "labeling-workbench"])
def test_the_workflow_only_reads_and_installs_only_from_a_git_address(workflow, tmp_path, source):
    assert workflow["permissions"] == {"contents": "read"}
    done = run_step(workflow, "Install the workbench", tmp_path, SOURCE=source, PIP_NO_INDEX="1")
    assert (done.returncode, "Set the repository variable WORKBENCH_SOURCE" in done.stdout) == (1, True)


def test_the_workflow_sums_up_a_pull_request_in_a_shallow_clone_without_data(workflow, team, tmp_path):
    team.git("switch", "--create", "clowns")
    team.regex("clowns", "clown")
    team.commit("Add clowns")
    team.git("switch", "main")
    team.git("merge", "--no-ff", "clowns", "--message", "Merge")
    team.git("clone", "--depth=2", team.root.as_uri(), tmp_path / "clone")
    for step in ("Check", "Diff"):
        assert run_step(workflow, step, tmp_path / "clone", GITHUB_STEP_SUMMARY=str(tmp_path / "sum")).returncode == 0
    assert "| `clowns` | `added` |" in (tmp_path / "sum").read_text()
