import json

import pytest
from sklearn.metrics import f1_score

from workbench.config import edit_settings
from workbench.errors import WorkbenchError
from workbench.runs.comparing import compare
from workbench.runs.recipe import find_recipe
from workbench.runs.reuse import reusable_run

SETTINGS = (
    '[data]\ntrain = "data.csv"\n{}\n[tasks.toxic]\ncolumn = "gold"\nlabels = ["ok", "toxic"]\nmetric = "accuracy"\n'
)
ROWS = "text,source,gold\n" + "".join(
    f"Idiot {n},web,toxic\nDepp {n},web,toxic\nDanke {n},app,ok\nPrima {n},app,ok\nSchön {n},app,ok\n"
    for n in range(20)
)
FILES = {
    "workbench.toml": SETTINGS.format(""),
    "data.csv": ROWS,
    "labeling_functions/toxic/insults.toml": 'kind = "lexicon"\nlabel = "toxic"\nlexicon = "insults.txt"\n',
    "lexicons/insults.txt": "Idiot\n",
}
# The LF misses the last row, and the SVC has learned its word.
DEV = "text,source,gold\nIdiot,web,toxic\nDanke,app,ok\nPrima,app,ok\nDepp,web,toxic\n"


def test_recipes_are_scored_on_dev_and_never_on_test(make_project, workbench):
    splits = SETTINGS.format('dev = "dev.csv"\ntest = "absent.csv"')
    project = make_project(FILES | {"workbench.toml": splits, "dev.csv": DEV})
    result = json.loads(workbench("-C", project.root, "compare", "label-model", "quick", "--json").out)
    scores = result["tasks"]["toxic"]["scores"]
    assert (result["split"], result["tasks"]["toxic"]["rows"]) == ("dev", 4)
    assert [scores[name]["score"]["value"] for name in ("label-model", "quick")] == [0.75, 1]
    assert scores["label-model"]["gain"] is None
    assert (scores["quick"]["gain"]["value"], scores["quick"]["gain"]["low"]) == (0.25, 0)

    printed = workbench("-C", project.root, "compare", "quick", "label-model").out
    assert "-25.0 (" in printed
    assert printed.count("reused") == len(project.runs.ids()) == 2


def test_a_comparison_is_kept_but_current_only_when_pinned(make_project, workbench):
    project = make_project(FILES)
    run = compare(project.workspace, ["label-model", "quick"]).recipes[1].run
    assert "workbench use" in workbench("-C", project.root, "evaluate").err
    assert workbench("-C", project.root, "runs").out.count("comparison") == 2

    trained = project.train("label-model").id
    assert not any(own.reused for own in compare(project.workspace, ["label-model", "quick"], retrain=True).recipes)
    assert project.run().id == trained
    project.runs.pin(run)
    assert project.run().id == run


def test_beside_an_encoder_all_are_scored_on_its_holdout(trained):
    before = trained.runs.ids()
    standings = compare(trained.workspace, ["quick", "full"])
    assert trained.runs.ids() == before
    quick, full = (trained.evaluate(run=own.run).tasks["toxic"] for own in standings.recipes)
    assert standings.tasks["toxic"].rows == len(full.rows) < 100
    expected = f1_score(full.gold, quick.predicted["stack"][full.rows], average="macro")
    assert standings.tasks["toxic"].scores["quick"].metrics["macro_f1"] == pytest.approx(expected)
    assert any(f"only {len(full.rows)} of 400 rows" in note for note in standings.notes)


def test_a_run_is_reused_until_what_it_learned_from_changes(make_project):
    project = make_project(FILES | {"recipes/mine.toml": "[members.svc]\n", "dev.csv": DEV})
    run = project.train("mine")

    def reused_with(name, content):
        path = project.root / name
        before = path.read_bytes()
        path.write_text(content, encoding="utf-8")
        found = reusable_run(project.workspace, find_recipe(project.root, "mine"))
        path.write_bytes(before)
        return found is not None

    assert reused_with("lexicons/insults.txt", "# a comment\nIdiot\n")
    assert reused_with("recipes/mine.toml", 'description = "Mine."\n[members.svc]\n')
    assert reused_with("workbench.toml", SETTINGS.format('dev = "dev.csv"'))
    assert reused_with("workbench.toml", SETTINGS.format("") + "bands = { precision = 0.9 }\n")
    assert not reused_with("lexicons/insults.txt", "Depp\n")
    assert not reused_with("recipes/mine.toml", "[members.svc]\nrepeat = 2\n")
    assert not reused_with("workbench.toml", "seed = 1\n" + SETTINGS.format(""))
    assert not reused_with("data.csv", ROWS.replace("Idiot 3,web,toxic", "Idiot 3,web,ok"))
    assert not reused_with("data.csv", ROWS.replace("Idiot 3,web", "Idiot 3,app"))
    assert not reused_with(f"runs/{run.id}/stack.json", "{}")


def test_a_failing_recipe_does_not_stop_the_others(make_project, tmp_path):
    project = make_project(FILES)
    (tmp_path / "empty").mkdir()
    edit_settings(project.root, {("bert", "encoder"): str(tmp_path / "empty")})
    with pytest.raises(WorkbenchError, match=r'(?s)"full" failed.*other runs are kept'):
        compare(project.workspace, ["full", "label-model"])
    assert [run.recipe for run in project.runs.manifests().values()] == ["label-model"]


def test_an_edit_during_the_comparison_is_noted_and_new_rows_are_refused(make_project):
    project = make_project(FILES)

    def compared_while_writing(name, content):
        def edit(stage, done, total):
            (project.root / name).write_text(content, encoding="utf-8")

        return compare(project.workspace, ["label-model", "quick"], progress=edit, retrain=True)

    assert 'changed before "quick" trained' in compared_while_writing("lexicons/insults.txt", "Depp\n").notes[-1]
    with pytest.raises(WorkbenchError, match="changed during the comparison"):
        compared_while_writing("data.csv", ROWS.replace("Prima", "Fein"))


def test_a_recipe_without_the_projects_lfs_is_reused_when_they_change(make_project):
    project = make_project(FILES | {"recipes/bare.toml": "lfs = false\n[members.svc]\n"})
    compare(project.workspace, ["bare", "label-model"])
    (project.root / "lexicons/insults.txt").write_text("Depp\n")
    assert [own.reused for own in compare(project.workspace, ["bare", "label-model"]).recipes] == [True, False]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["quick", "quick"], "two different recipes"),
        (["quick", "ful"], '"ful" is not a recipe'),
        (["quick", "full", "--split", "train"], '"train" cannot be scored'),
        (["quick", "full", "--split", "test"], "there is no test split"),
        (["quick", "full"], "no gold labels to compare on"),
    ],
)
def test_bad_input_is_refused_before_any_training(make_project, workbench, arguments, message):
    project = make_project(FILES | {"data.csv": "text,gold\nIdiot,\nDanke,\n"})
    outcome = workbench("-C", project.root, "compare", *arguments)
    assert (outcome.code, outcome.out, project.runs.ids()) == (2, "", [])
    assert message in outcome.err
