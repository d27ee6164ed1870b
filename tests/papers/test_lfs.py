import shutil

import pandas as pd
import pytest

from workbench import Project, WorkbenchError
from workbench.runs.recipe import find_recipe
from workbench.runs.reuse import reusable_run

SVC = '[members.own]\nkind = "sklearn"\nclassifier = "logistic"\nfeatures.ngrams = {}\n'
RULE = 'combine = "or"\nrules.tone.cry = { kind = "regex", label = "high", pattern = "!" }\n' + SVC
NEW = pd.DataFrame({"text": ["die Stadt", "die Stadt!", "und Danke"]})


def keys(run):
    return sorted(lf.key for lf in run.lfs)


def test_a_recipes_rules_take_the_place_of_the_projects_lfs_unless_the_project_wants_its_own(planted, marker_lfs):
    project = planted(RULE, files=marker_lfs)
    run = project.train("own")
    assert keys(run) == ["tone/cry"]
    assert run.predict(NEW)["tone"].tolist() == ["low", "high", "mid"]
    (project.root / "papers.toml").write_text("own_lfs = true")
    assert keys(project.train("own")) == ["tone/high", "tone/low", "tone/mid"]


@pytest.mark.parametrize("change", [("rules.tone", "rules.toxic"), ('"high"', '"toxic"')])
def test_rules_for_another_task_or_label_give_way_to_the_projects_lfs(planted, marker_lfs, change):
    assert keys(planted(RULE.replace(*change), files=marker_lfs).train("own")) == ["tone/high", "tone/low", "tone/mid"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (('"!"', '"("'), r"^recipes/own.toml: rules.tone.cry: '\(' is not a Python regular expression"),
        (('"regex"', '"python"'), r'^recipes/own.toml: rules.tone.cry: "python" is not a kind of LF'),
        (("cry", '"../cry"'), r'"../cry" cannot name a rule'),
    ],
)
def test_a_faulty_rule_is_named(planted, change, message):
    with pytest.raises(WorkbenchError, match=message):
        planted(RULE.replace(*change)).train("own")


@pytest.mark.parametrize("combine", ["or", "label_model"])
def test_a_rule_that_overrules_the_members_is_the_reason(planted, combine):
    run = planted(RULE.replace('"or"', f'"{combine}"').replace('"!"', '"Pfui|^Jahren"'), language="en").train("own")
    for occlusion in (False, True):
        (found,) = run.explain("die Stadt Pfui", occlusion=occlusion)
        assert found.reason.startswith("Classified as “high” because of “Pfui”: the rule “cry” applies")
        assert [span[:2] for span in found.spans("lf:cry")] == [(10, 14)]
        assert found.base + sum(part["weight"] for part in found.parts) == pytest.approx(found.score, abs=0.001)


def test_a_recipe_of_rules_alone_is_refused_where_none_applies(planted):
    project = planted('lfs = false\nrules.toxic.cry = { kind = "regex", label = "toxic", pattern = "!" }')
    with pytest.raises(WorkbenchError, match=r"recipes/own.toml: none of its rules applies here"):
        project.train("own")


def test_a_run_that_the_projects_lfs_taught_is_not_reused_once_they_change(planted, marker_lfs):
    project = planted("lfs = false\n" + SVC, files=marker_lfs)
    table = pd.read_csv(project.root / "data.csv")
    table.assign(gold=table["gold"].where(table["gold"] == "low")).to_csv(project.root / "data.csv", index=False)
    assert project.train("own").manifest.gold_rows == {"tone": 40}  # many, but all alike
    (project.root / "labeling_functions/tone/mid.toml").unlink()
    assert reusable_run(project.workspace, find_recipe(project.root, "own")) is None


def test_a_recipe_without_lfs_never_reads_the_projects(planted):
    broken = {"labeling_functions/tone/broken.toml": "not TOML"}
    assert planted("lfs = false\n" + SVC, files=broken).train("own").lfs == []


@pytest.mark.parametrize("gold", [0, 5])
@pytest.mark.parametrize("combine", ["vote", "label_model"])
def test_without_enough_gold_the_projects_lfs_teach_but_do_not_vote(planted, marker_lfs, gold, combine):
    run = planted(f'lfs = false\ncombine = "{combine}"\n' + SVC, gold=gold, files=marker_lfs).train("own")
    assert run.predict(NEW)["tone"].tolist() == ["low", "low", "mid"]
    assert (run.lfs, run.manifest.calibrated) == ([], {"tone": False})
    assert any("learn from the project's LFs too" in note for note in run.manifest.notes)


def test_tuw_flags_what_its_own_rules_find(small_sample, tmp_path):
    root = shutil.copytree(small_sample.root, tmp_path / "copy", ignore=shutil.ignore_patterns("runs"))
    frame = pd.DataFrame({"text": ["Guten Morgen 🖕", "Guten Morgen, Vollidiot", "Morgen https://example.org"]})
    run = Project(root).train("tuw")
    assert keys(run) == ["fact/link", "toxic/caps", "toxic/emojis", "toxic/keywords"]
    predictions = run.predict(frame)
    assert (*predictions["toxic"][:2], predictions["fact"][2]) == ("toxic", "toxic", "fact")
