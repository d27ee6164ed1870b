import json
import subprocess
import sys
from pathlib import Path

import pytest

from workbench import Project, scaffold
from workbench.config import edit_settings
from workbench.data.plan import Plan
from workbench.labeling.loading import load_lfs


def kinds(findings):
    return {(Path(finding.file).stem, finding.kind) for finding in findings}


def test_every_fault_is_listed_with_its_file(loose, workbench):
    loose.regex("bracket", "(")
    loose.regex("examples", "clown", more="matches = ['a fool', 'a clown']\nignores = ['clown car', 'a fool']")
    loose.write("labeling_functions/toxic/lost.toml", "kind = 'lexicon'\nlabel = 'toxic'\nlexicon = 'gone'\n")
    loose.write("labeling_functions/toxic/votes.toml", "kind = 'column'\ncolumn = 'crowd'\n")
    loose.write("lexicons/insults.txt", "<<<<<<< HEAD\nidiot\n=======\nfool\n>>>>>>> other\n")
    outcome = workbench("-C", loose.root, "check")
    assert outcome.code == 1
    for line in (
        "toxic/bracket.toml: '(' is not a Python regular expression",
        'toxic/examples.toml: does not vote on "a fool", listed in matches',
        'toxic/examples.toml: votes on "clown car", listed in ignores',
        "toxic/lost.toml: the lexicon lexicons/gone.txt does not exist",
        'toxic/votes.toml: the LF "votes" cannot vote',
        "lexicons/insults.txt: holds the marks of a merge conflict",
        "6 faults",
    ):
        assert line in outcome.out


def test_doubtful_lfs_and_shared_texts_fail_only_a_strict_check(loose, workbench):
    loose.regex("dead", "zebra")
    loose.regex("twin", "idiot")
    loose.regex("guess", "idiot is|costume|thanks|weather|such")  # right once in five, where guessing gets 3 in 7
    loose.write("test.csv", "text,gold\nyou idiot,toxic\nsomething new,ok\n")
    edit_settings(loose.root, {("data", "test"): "test.csv"})
    expected = {("dead", "dead"), ("twin", "duplicate"), ("guess", "weak"), ("workbench", "shared")}
    assert kinds(loose.review.check().warnings) == expected
    assert workbench("-C", loose.root, "check").code == 0
    strict = workbench("-C", loose.root, "check", "--strict", "--json")
    assert (strict.code, json.loads(strict.out)["passed"], len(json.loads(strict.out)["warnings"])) == (1, False, 4)


def test_a_slow_python_lf_is_a_warning_and_a_failing_one_a_fault(loose):
    loose.python("dawdle", "import time; time.sleep(0.04); return 1 if 'clown' in x.text else -1")
    loose.python("crash", "return 1 // 0")
    checked = loose.review.check()
    assert ("dawdle", "slow") in kinds(checked.warnings)
    assert kinds(checked.faults) == {("crash", "vote")}


def test_without_the_data_examples_are_still_checked_and_the_rest_is_named(loose, workbench):
    (loose.root / "data.csv").unlink()
    outcome = workbench("-C", loose.root, "check", "--strict")
    assert outcome.code == 0
    assert "Skipped the search for dead, duplicate, slow and imprecise LFs: the train data is absent." in outcome.out
    loose.regex("wrong", "clown", more="matches = ['a fool']")
    assert workbench("-C", loose.root, "check").code == 1


@pytest.mark.parametrize(
    ("path", "text", "kind"), [("data.csv", "text,gold\nhello,maybe\n", "data"), ("gold/toxic.jsonl", "oops\n", "gold")]
)
def test_damaged_data_is_a_fault_and_is_not_skipped(loose, path, text, kind):
    loose.write(path, text)
    assert [fault.kind for fault in loose.review.check().faults] == [kind]


def test_gold_labels_that_branches_disagree_on_are_a_warning(disputed):
    assert kinds(disputed.review.check().warnings) == {("toxic", "conflict")}


def test_the_starters_pass_without_loading_torch_or_streamlit(sample):
    command = [sys.executable, "-X", "importtime", "-m", "workbench", "-C", sample.root, "check", "--strict"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "polars" in imported
    assert not imported & {"torch", "streamlit"}


def test_each_starter_has_examples_that_hold(sample, loose, tmp_path):
    scaffold.create_from_file(
        tmp_path / "en", Plan(loose.root / "data.csv", text="text", language="en", starter="toxic")
    )
    for project in (sample, Project(tmp_path / "en")):
        assert all(lf.matches and lf.ignores for lf in load_lfs(project.root, project.settings).lfs)
        assert project.review.check().faults == []
