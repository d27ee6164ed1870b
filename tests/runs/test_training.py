import numpy as np
import pandas as pd
import pytest

from workbench import WorkbenchError
from workbench.config import edit_settings
from workbench.runs.cross_validation import cross_validate
from workbench.runs.folds import folds_of, holdout
from workbench.text.texts import Texts

TOPICS = {
    "sport": ["goal", "team", "coach", "match"],
    "food": ["soup", "bread", "salt", "oven"],
    "tax": ["law", "rate", "form", "fee"],
}
SETTINGS = "data.train = 'data.csv'\n[tasks.topic]\ncolumn = 'gold'\nlabels = ['sport', 'food', 'tax']\n"


def topics(rows, gold_rows):
    chance = np.random.default_rng(0)
    labels = chance.choice(list(TOPICS), rows)
    texts = [" ".join([*chance.choice(TOPICS[label], 3), f"n{row}"]) for row, label in enumerate(labels)]
    return pd.DataFrame({"text": texts, "gold": np.where(np.arange(rows) < gold_rows, labels, "")}).to_csv(index=False)


def rule(word, label, task="topic"):
    return {f"labeling_functions/{task}/{word}.toml": f"kind = 'regex'\nlabel = '{label}'\npattern = '{word}'"}


RULES = rule("goal", "sport") | rule("soup", "food") | rule("law", "tax")


@pytest.mark.parametrize(("gold_rows", "rules"), [(0, RULES), (30, RULES), (300, RULES), (300, {})])
def test_no_some_or_all_gold_generalises_beyond_the_lfs(make_project, gold_rows, rules):
    run = make_project({"workbench.toml": SETTINGS, "data.csv": topics(300, gold_rows)} | rules).train("quick")
    assert run.predict(pd.DataFrame({"text": ["team coach", "salt oven", "fee form"]}))["topic"].tolist() == list(
        TOPICS
    )
    assert run.manifest.calibrated == {"topic": gold_rows > 0}


def test_bert_learns_from_the_label_model_alone(make_project, tiny_encoder):
    project = make_project({"workbench.toml": SETTINGS, "data.csv": topics(300, 0)} | RULES)
    edit_settings(project.root, {("bert", "encoder"): str(tiny_encoder), ("bert", "learning_rate"): 3e-3})
    bert = project.train().members["bert"]
    assert bert.read(Texts.of(["team coach", "salt bread", "fee form"]))["topic"].log_odds.argmax(axis=1).tolist() == [
        0,
        1,
        2,
    ]


def test_lfs_for_one_label_are_enough(make_project):
    files = {"data.csv": topics(300, 0)} | rule("goal", "toxic", "toxic") | rule("team", "toxic", "toxic")
    predicted = make_project(files).train("quick").predict(pd.DataFrame({"text": ["coach match goal", "salt oven"]}))
    assert predicted["toxic"].tolist() == ["toxic", "ok"]


def test_one_narrow_lf_for_the_harmless_label_does_not_get_all_else_flagged(sample):
    edit_settings(sample.root, {("tasks", "toxic", "column"): None})
    for path in sample.root.glob("labeling_functions/toxic/*.toml"):
        if 'label = "ok"' in path.read_text(encoding="utf-8") and path.stem != "thanks":
            path.unlink()
    frame = pd.read_csv(sample.root / "data/sample.csv")
    flagged = sample.train("quick").predict(frame)["toxic"] == "toxic"
    assert flagged[frame["toxic"] == "ok"].mean() < 0.2 < 0.5 < flagged[frame["toxic"] == "toxic"].mean()


def test_random_gold_scores_no_better_than_chance_even_with_repeated_texts(make_project):
    chance = np.random.default_rng(0)
    rows = pd.DataFrame({"text": [f"w{n} v{n} u{n}" for n in range(300)], "gold": chance.choice(["ok", "toxic"], 300)})
    project = make_project({"data.csv": pd.concat([rows] * 3).to_csv(index=False)})
    project.train("quick")
    result = project.evaluate().summary()["tasks"]["toxic"]
    assert result["rows"] == 900
    assert max(scores["accuracy"] for scores in result["scores"].values()) < 0.6


def test_bert_is_scored_only_on_rows_of_every_fold_that_it_did_not_train_on(trained):
    split = trained.workspace.split()
    scored = trained.evaluate(run=next(name for name in trained.runs.ids() if "full" in name)).tasks["toxic"].rows
    assert scored.tolist() == np.flatnonzero(holdout(split)).tolist()
    assert np.bincount(folds_of(split)[scored]) == pytest.approx([12] * 5, abs=1)


def test_cross_validation_gives_what_a_quick_run_stores(trained):
    fresh = cross_validate(trained.workspace, trained.workspace.votes()["fact"])
    np.testing.assert_allclose(fresh.probabilities, trained.evaluate().tasks["fact"].probabilities)


def test_samples_of_the_weak_rows_still_score_every_gold_row(make_project, monkeypatch):
    monkeypatch.setattr("workbench.runs.cross_validation._WEAK_ROWS", 100)
    monkeypatch.setattr("workbench.models.svc._WEAK_ROWS_PER_FOLD", 50)
    project = make_project({"workbench.toml": SETTINGS, "data.csv": topics(600, 90)} | RULES)
    estimated = cross_validate(project.workspace, project.workspace.votes()["topic"])
    for result in (estimated, project.train("quick").out_of_fold["topic"]):
        assert result.rows.tolist() == list(range(90))
        assert (result.predicted["svc"] == result.gold).mean() > 0.9


def test_training_and_default_scores_never_open_the_test_split(make_project):
    project = make_project({"workbench.toml": "data.test = 'absent.csv'\n" + SETTINGS, "data.csv": topics(60, 60)})
    project.train("quick")
    assert project.evaluate().split == "out-of-fold"
    with pytest.raises(WorkbenchError, match=r"absent\.csv"):
        project.evaluate("test")


def test_unlabelled_train_needs_no_test_file_either(make_project):
    files = {"workbench.toml": "data.test = 'absent.csv'\n" + SETTINGS, "data.csv": "text\ngoal\nsoup\n"}
    assert make_project(files | RULES).train("quick").manifest.rows == 2


def test_a_train_glob_leaves_out_dev_and_test_and_refuses_an_export(make_project):
    settings = (
        "data = {train = '*.csv', dev = 'dev.csv', test = 't*.csv'}\n[tasks.toxic]\ncolumn = 'toxic'\nlabels = [0, 1]"
    )
    rows = "text,toxic\na,0\nb,1\n"
    project = make_project({"workbench.toml": settings, "a.csv": rows, "dev.csv": rows, "test.csv": rows})
    run = project.train("quick")
    assert run.manifest.rows == 2
    project.predict_file(project.root / "dev.csv", project.root / "out.csv")
    with pytest.raises(WorkbenchError, match=r"out\.csv: is an export"):
        project.train("quick")


def test_dev_is_scored_by_default_but_never_fitted(make_project):
    files = {"workbench.toml": "data.dev = 'dev.csv'\n" + SETTINGS, "data.csv": topics(90, 90)}
    project = make_project(files | {"dev.csv": "text,gold\n" + "goal team,tax\n" * 200 + "soup,food\nfee,\n"})
    project.train("quick")
    summary = project.evaluate().summary()
    assert (summary["split"], summary["tasks"]["topic"]["scores"]["stack"]["accuracy"]) == ("dev", 1 / 201)


def test_targeted_gold_trains_the_members_but_not_the_stack(make_project):
    project = make_project({"workbench.toml": SETTINGS, "data.csv": topics(40, 0)})
    gold, rows = project.workspace.gold, project.workspace.split().rows
    for row, text in enumerate(rows.texts.original):
        gold.set("topic", gold.key(rows, row), next(t for t in TOPICS if text.split()[0] in TOPICS[t]), "targeted")
    run = project.train("quick")
    assert run.explain("bread salt")[0].label == "food"
    assert (run.manifest.calibrated["topic"], run.explain("")[0].base) == (False, 0)


@pytest.mark.parametrize("recipe", ["label-model", "quick", "full"])
@pytest.mark.parametrize(
    "data",
    [
        topics(10, 10),
        "text,gold\ngoal,sport\nsoup,food\n",
        "text,gold\n" + "".join(f"goal {n},sport\n" for n in range(30)) + "law,tax\n",
        'text,gold\n"",sport\n" ",food\n',
    ],
    ids=["ten rows", "two rows", "one example", "no words"],
)
def test_tiny_projects_train(make_project, tiny_encoder, data, recipe):
    project = make_project({"workbench.toml": SETTINGS, "data.csv": data})
    edit_settings(project.root, {("bert", "encoder"): str(tiny_encoder), ("bert", "epochs"): 1})
    assert sum(project.train(recipe).explain("goal")[0].probabilities.values()) == pytest.approx(1)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (topics(20, 0), "no row has a gold label or a vote. Write LFs"),
        ("text,gold\na,tax\nb,tax\n", 'all its gold labels and votes say "tax"'),
        ("text,gold\n", "no rows"),
        ("text,gold\na,1001\nb,1002\n", '"1001" in row 1 .* is not a label'),
    ],
    ids=["nothing", "one label", "no rows", "ids as labels"],
)
def test_a_project_that_cannot_train_says_why_and_leaves_no_run(make_project, data, message):
    project = make_project({"workbench.toml": SETTINGS, "data.csv": data})
    with pytest.raises(WorkbenchError, match=message):
        project.train("quick")
    assert not list(project.root.glob("runs/*"))
