import json
import shutil

import pytest

from workbench import Project
from workbench.config import edit_settings
from workbench.review.flips import Move


def edits(diff):
    return {edit.name: (edit.status, *edit.what) for task in diff.tasks for edit in task.lfs}


def test_an_edit_of_a_lexicon_changes_its_lf_and_flips_rows(team):
    team.write("lexicons/insults.txt", "idiot\nclown\n")
    (task,) = team.review.diff("HEAD", score=False).tasks
    (edit,) = task.lfs
    assert (edit.name, edit.status, edit.what) == ("insults", "changed", ("insults (+1 −0)",))
    assert (edit.before.votes, edit.after.votes, edit.before.precision, edit.after.precision) == (3, 6, 2 / 3, 3 / 5)
    assert task.flips.moves == (Move("no vote", "toxic", rows=3, fixed=1, broken=1),)
    assert [(example.verdict, example.id, example.spans) for example in task.flips.examples] == [
        ("broken", "5", [(3, 8)]),
        ("fixed", "4", [(7, 12)]),
        ("other", "6", [(0, 5)]),
    ]


def test_precision_leaves_out_gold_labels_from_a_targeted_queue(team):
    workspace = team.project.workspace
    workspace.gold.set("toxic", workspace.gold.key(workspace.split().rows, 5), "toxic", "targeted")
    team.write("lexicons/insults.txt", "idiot\nclown\n")
    (edit,) = team.review.diff("HEAD", score=False).tasks[0].lfs
    assert (edit.after.votes, edit.after.precision) == (6, 3 / 5)


def test_added_removed_disabled_and_reworded_lfs_are_told_apart(team, workbench):
    team.regex("thanks", "thanks", "ok")
    team.regex("weather", "weather", "ok")
    team.commit("Add two")
    team.git("rm", "labeling_functions/toxic/insults.toml")
    team.regex("thanks", "thanks", "ok", "enabled = false")
    team.regex("weather", "weather", "ok", "description = 'Small talk.'")
    team.regex("show", "show")
    diff = team.review.diff(score=False)
    assert edits(diff) == {
        "insults": ("removed",),
        "show": ("added",),
        "thanks": ("disabled",),
        "weather": ("changed", "description"),
    }
    # Rows 1, 2 and 7 lose a right vote, row 3 loses a wrong one, and row 6 has no gold label.
    assert (diff.tasks[0].flips.fixed, diff.tasks[0].flips.broken) == (1, 3)
    assert json.loads(workbench("-C", team.root, "diff", "main", "--json").out)["flipped"] == {"toxic": 5}


def test_only_the_warnings_that_a_change_brings_in_are_given(team, workbench):
    team.regex("old", "zebra")
    team.commit("Add a dead LF")
    team.regex("twin", "idiot")
    assert [(flag.lf, flag.kind) for flag in team.review.diff(score=False).tasks[0].flags] == [("twin", "duplicate")]
    assert "twin: It votes almost exactly like" in workbench("-C", team.root, "diff", "--markdown", "--no-score").out


def test_a_python_lf_counts_as_changed_by_a_lexicon_only_if_its_votes_are(team):
    team.python("reader", "return 1 if any(w in x.text for w in open('lexicons/more.txt').read().split()) else -1")
    team.python("bystander", "return -1")
    team.write("lexicons/more.txt", "zebra\n")
    team.commit("Add Python LFs")
    team.write("lexicons/more.txt", "costume\n")
    diff = team.review.diff(score=False)
    assert (edits(diff), diff.flipped) == ({"reader": ("changed", "a file that it may read")}, {"toxic": 1})


def test_the_score_is_that_of_training_and_a_drop_can_fail_the_command(team, workbench):
    # A column gives the answer away, while the texts say nothing.
    labels = ["ok", "toxic"] * 30
    team.write(
        "data.csv", "text,crowd,gold\n" + "".join(f"row {n * 7919 % 997},{g},{g}\n" for n, g in enumerate(labels))
    )
    path = team.write("labeling_functions/toxic/crowd.toml", "kind = 'column'\ncolumn = 'crowd'\n")
    team.commit("Add the crowd")
    team.regex("crowd", "row 1")
    score = team.review.diff().tasks[0].score
    team.project.train("quick")
    assert (score.before, score.after) == (1.0, team.project.evaluate().tasks["toxic"].score())
    assert score.change.low < score.change.value < score.change.high < 0
    failed = workbench("-C", team.root, "diff", "--max-drop", "5", "--json")
    assert (failed.code, list(json.loads(failed.out)["tasks"])) == (1, ["toxic"])
    assert "falls by more than 5 points" in failed.err
    assert workbench("-C", team.root, "diff", "--max-drop", "99").code == 0
    team.git("restore", path)
    assert workbench("-C", team.root, "diff", "--max-drop", "0").code == 0


def test_neither_the_files_nor_the_index_nor_the_test_split_are_touched(team):
    edit_settings(team.root, {("data", "test"): "test.xlsx"})
    team.write("test.xlsx", "reading this would fail")
    team.git("add", team.regex("staged", "clown"))
    team.regex("staged", "costume")

    def files():
        found = (path for path in team.root.rglob("*") if path.is_file() and ".workbench" not in path.parts)
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in found}

    before = files()
    diff = team.review.diff()
    team.review.propose(team.review.changes())
    assert (diff.flipped, files()) == ({"toxic": 1}, before)
    assert "workbench.toml has changed too" in diff.notes[-1]


def test_the_repair_of_a_broken_lf_can_be_reviewed_but_a_broken_one_cannot(team, workbench):
    team.regex("clowns", "(")
    team.write("labeling_functions/toxic/crowd.toml", "kind = 'column'\ncolumn = 'crowd'\n")
    team.commit("Break two")
    assert workbench("-C", team.root, "diff", "HEAD~").code == 2
    team.regex("clowns", "clown")
    team.git("rm", "labeling_functions/toxic/crowd.toml")
    diff = team.review.diff(score=False)
    assert (diff.flipped, len(diff.notes)) == ({"toxic": 3}, 2)


def test_without_data_the_edits_are_listed_and_no_threshold_passes_unseen(team, workbench):
    (team.root / "data.csv").unlink()
    team.regex("clowns", "clown")
    outcome = workbench("-C", team.root, "diff", "--markdown")
    assert (outcome.code, "| `clowns` | `added` |" in outcome.out, "data is absent" in outcome.out) == (0, True, True)
    assert workbench("-C", team.root, "diff", "--max-drop", "1").code == 2


@pytest.mark.parametrize("form", [[], ["--json"], ["--markdown"]])
def test_texts_can_be_left_out(team, workbench, form):
    team.regex("clowns", "clown", more="matches = ['my clown costume']")
    assert "costume" in workbench("-C", team.root, "diff", "--no-score", *form).out
    assert "costume" not in workbench("-C", team.root, "diff", "--no-score", "--no-texts", *form).out


def test_a_project_in_a_subfolder_is_compared_and_committed(team):
    inner = team.root / "sub folder" / "ä"
    shutil.copytree(team.root, inner, ignore=shutil.ignore_patterns(".git", "sub folder"))
    team.commit("Add a second project")
    team.regex("outer", "thanks")
    (inner / "lexicons" / "insults.txt").write_text("idiot\ncostume\n")
    review = Project(inner).review
    assert review.diff(score=False).flipped == {"toxic": 1}
    review.commit(review.changes(), "Add a word")
    assert team.committed() == ["sub folder/ä/lexicons/insults.txt"]
    assert [version.subject for version in review.history(*review.committed_files("toxic"))] == [
        "Add a word",
        "Add a second project",
    ]


def test_a_missing_repository_commit_or_ref_gets_one_message(loose, workbench):
    def refusal(*ref):
        outcome = workbench("-C", loose.root, "diff", *ref)
        assert (outcome.code, outcome.out) == (2, "")
        return outcome.err

    assert "`git init`" in refusal()
    loose.git("init")
    assert "no commit yet" in refusal()
    loose.commit("Start")
    assert '"mian" names no commit. Fetch it, or use "HEAD" or "main".' in refusal("mian")
    assert "names no commit" in refusal("--", "--all")
