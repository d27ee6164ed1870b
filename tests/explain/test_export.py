import csv
import json
import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax

from workbench import Project
from workbench.explain.columns import shortened
from workbench.models.member import Reading
from workbench.runs.export import export_predictions

LABELS = {"toxic": ["ok", "toxic"], "engaging": ["other", "engaging"], "fact": ["other", "fact"]}
cues = st.sampled_from(["Idiot ", "!!!", "😡", "u\u0308bel ", "Danke ", "LAUT ", '"', "\n", "Geld " * 150, "{}"])


@pytest.fixture(scope="module")
def runs(_trained):
    project = Project(_trained)
    return {manifest.recipe: project.run(name) for name, manifest in project.runs.manifests().items()}


@settings(max_examples=20)
@given(st.lists(st.lists(cues | st.text(max_size=8), max_size=6).map("".join), max_size=6))
def test_evidence_adds_up_to_the_log_odds(runs, texts):
    for run in runs.values():
        rows = run.predict(pd.DataFrame({"text": texts}, dtype=object)).to_dict("records")
        assert [row["text"] for row in rows] == texts
        for row in rows:
            for task, labels in LABELS.items():
                evidence = json.loads(row[f"{task}_evidence"])
                own, other = (row[f"{task}_p_{label}"] for label in sorted(labels, key=row[task].__ne__))
                assert own + other == pytest.approx(1)
                assert evidence["score"] == pytest.approx(math.log(own / other), abs=1e-3)
                parts = evidence["parts"]
                assert evidence["base"] + sum(part["weight"] for part in parts) == pytest.approx(
                    evidence["score"], abs=0.01
                )
                assert all(0 <= start < end <= len(row["text"]) for part in parts for start, end, _ in part["spans"])
                assert row[f"{task}_reason"].endswith(".")


def test_columns_and_sources_have_their_documented_names(runs):
    text = "U\u0308bel, du Idiot!!!"
    predictions = runs["full"].predict(pd.DataFrame({"id": ["007"], "text": [text]}))
    own = ["toxic", "toxic_p_ok", "toxic_p_toxic", "toxic_reason", "toxic_evidence"]
    assert list(predictions.columns[:9]) == ["id", "text", "run", *own, "engaging"]
    assert predictions.loc[0, ["id", "run", "toxic"]].tolist() == ["007", runs["full"].id, "toxic"]
    parts = {part["source"]: part["spans"] for part in json.loads(predictions["toxic_evidence"][0])["parts"]}
    assert parts.keys() >= {"lf:insults", "lf:exclamation_marks", "svc", "bert"}
    assert [text[start:end] for start, end, _ in parts["lf:insults"] + parts["lf:exclamation_marks"]] == [
        "Idiot",
        "!!!",
    ]


def test_batches_do_not_change_the_result(runs, monkeypatch):
    frame = pd.read_csv(runs["quick"].folder.parent.parent / "data/sample.csv").head(50)
    whole = runs["quick"].predict(frame)
    monkeypatch.setattr("workbench.runs.run._BATCH_CELLS", 32)
    pd.testing.assert_frame_equal(runs["quick"].predict(frame), whole, atol=1e-5)


def test_the_csv_marks_formulas_and_can_carry_other_columns(runs, tmp_path):
    (tmp_path / "in.csv").write_text("text,toxic,likes\n=1+1,ok,-3\n@USER Idiot,toxic,4\n", encoding="utf-8")
    assert export_predictions(runs["quick"], tmp_path / "in.csv", tmp_path / "out.csv", keep_columns=True) == 2
    with (tmp_path / "out.csv").open(encoding="utf-8", newline="") as file:
        rows = [(row["text"], row["input_toxic"], row["likes"]) for row in csv.DictReader(file)]
    assert rows == [("'=1+1", "ok", "-3"), ("'@USER Idiot", "toxic", "4")]


@pytest.mark.parametrize(
    ("language", "text", "reason"),
    [
        ("en", "You idiots", "Classified as “toxic” because of “idiots”: It insults someone."),
        ("de", "You idiots", "Als „toxic“ eingestuft wegen „idiots“: It insults someone."),
        ("fr", "Good day", "Classified as “ok”, since too little speaks for “toxic”."),
        (
            "en",
            "No!!! You idiot",
            "Classified as “toxic” because of “idiot”: It insults someone; also because of “!!!”.",
        ),
        ("en", "Hey!!!", "Classified as “toxic” because of “!!!”: the rule “loud” applies."),
    ],
)
def test_the_reason_names_the_lf_and_whole_words(make_project, language, text, reason):
    rule = "kind = 'regex'\nlabel = 'toxic'\n"
    files = {
        "workbench.toml": f"language = '{language}'\ndata.train = 'data.csv'\ntasks.toxic.labels = ['ok', 'toxic']",
        "data.csv": "text\nidiot\nhello\nno!!!\n",
        "labeling_functions/toxic/insult.toml": rule + "pattern = 'idiot'\ndescription = 'It insults someone.'",
        "labeling_functions/toxic/loud.toml": rule + "pattern = '!!!'",
    }
    assert make_project(files).train("label-model").explain(text)[0].reason == reason


class Planted:
    """A member that adds up given weights of words."""

    def __init__(self, tasks, weights):
        self.tasks, self.weights = tasks, weights

    def read(self, texts, progress):
        terms = np.outer([self.weights.get(word, 0) for word in texts.tokens.vocabulary], [0, 1.0])[texts.tokens.ids]
        return dict.fromkeys(self.tasks, Reading(texts.tokens.row_sums(terms), terms))


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Und die Bande von @Truppe, der Haufen", " wegen „Bande“"),
        ("Die Bande ist ein Idiot", " wegen „Idiot“: Der Kommentar enthält ein Schimpfwort; außerdem wegen „Bande“"),
        ("Und die, und die", " wegen des Wortlauts im Ganzen"),
    ],
)
def test_the_reason_leaves_out_function_words_mentions_and_weak_words(trained, text, reason):
    run = trained.run()
    weights = {"die": 9, "Und": 9, ",": 9, "Truppe": 9, "Bande": 8, "Idiot": 8, "Haufen": 2}
    run.members["svc"] = Planted(run.settings.tasks, weights)
    assert run.explain(text)[0].reason == f"Als „toxic“ eingestuft{reason}."


def test_a_member_shows_a_fifth_of_a_long_texts_words(trained):
    run, words = trained.run(), [f"w{number:02}" for number in range(60)]
    run.members["svc"] = Planted(run.settings.tasks, {word: number - 20 for number, word in enumerate(words)})
    spans = run.explain(" ".join(words))[0].spans("svc")
    assert sorted(start // 4 for start, _, _ in spans) == [0, 1, 2, *range(48, 60)]


@given(st.lists(st.floats(-150, 150), min_size=2, max_size=30))
def test_short_probabilities_sum_to_one_and_keep_their_logs(log_odds):
    exact = softmax([log_odds], axis=1)
    short = shortened(exact)
    assert short.sum() == pytest.approx(1, abs=1e-11)
    assert np.log(short) == pytest.approx(np.log(exact), abs=1e-3)


def test_probabilities_are_written_with_few_digits():
    assert shortened(np.array([[1 / 3, 2 / 3], [1 - 1e-9 / 3, 1e-9 / 3]])).tolist() == [
        [0.333333, 0.666667],
        [0.999999999667, 3.33333e-10],
    ]
