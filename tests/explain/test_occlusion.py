import json
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

from benchmarks.deletion import Trial, table
from workbench import WorkbenchError
from workbench.explain.occlusion import reworded
from workbench.models.member import Reading

TEXT = "Halt den Mund du Idiot"


def log_odds(run, texts):
    predictions = run.predict(pd.DataFrame({"text": texts}))
    return np.log(predictions["toxic_p_toxic"] / predictions["toxic_p_ok"]).to_numpy()


def by_word(explanation, source=None):
    return {explanation.text[start:end]: weight for start, end, weight in explanation.spans(source)}


def test_a_words_weight_is_what_the_score_loses_without_it(trained):
    run = trained.run(next(name for name in trained.runs.ids() if "full" in name))
    exact, usual = run.explain(TEXT, occlusion=True)[0], run.explain(TEXT)[0]
    assert (exact.label, exact.score) == ("toxic", usual.score)
    shorter = [" ".join(other for other in TEXT.split() if other != word) for word in TEXT.split()]
    whole, *rest = log_odds(run, [TEXT, *shorter])
    assert [by_word(exact).get(word, 0) for word in TEXT.split()] == pytest.approx(whole - np.array(rest), abs=0.01)
    assert list(by_word(exact, "lf:insults")) == ["Idiot"]
    assert exact.base + sum(part["weight"] for part in exact.parts) == pytest.approx(exact.score, abs=0.01)


@dataclass
class Wordless:
    """A member that reacts to one word, and cannot say so."""

    tasks: list[str]

    def read(self, texts, progress):
        log_odds = np.outer(texts.normal.str.contains("Kartoffel"), [0, 8.0])
        return dict.fromkeys(self.tasks, Reading(log_odds, np.zeros((len(texts.tokens), 2), np.float32)))


def test_a_member_without_terms_gets_spans_on_request(trained):
    run = trained.run()
    run.members["svc"] = Wordless(list(run.settings.tasks))
    usual, exact = (run.explain("Wir essen heute Kartoffel", occlusion=wanted)[0] for wanted in (False, True))
    assert by_word(usual, "svc") == {}
    assert usual.reason == "Als „toxic“ eingestuft wegen des Wortlauts im Ganzen."
    assert "Occlusion" in usual.notes()[0]
    weight = 8 * run.models["toxic"].stack.member_weights["svc"]
    assert by_word(exact, "svc") == {"Kartoffel": pytest.approx(weight, abs=1e-3)}
    assert (exact.reason, exact.notes()) == ("Als „toxic“ eingestuft wegen „Kartoffel“.", [])


@pytest.fixture
def project(make_project):
    project = make_project(
        {
            "data.csv": "text,gold,report\nkein Idiot,,\nIdiot,,toxic\nHallo,,ok\nIdiot du,,\n",
            "labeling_functions/toxic/insult.toml": "kind='regex'\nlabel='toxic'\npattern='Idiot'\nunless='kein'",
            "labeling_functions/toxic/report.toml": "kind='column'\ncolumn='report'",
        }
    )
    project.train("label-model")
    return project


def test_a_word_that_keeps_an_lf_silent_counts_and_other_columns_stay(project):
    (spared,) = project.explain_row("1", occlusion=True)
    assert [(part["source"], part["weight"]) for part in spared.parts] == [("lf:insult", 0)]
    assert list(by_word(spared)) == ["kein"]
    assert (spared.label, by_word(spared)["kein"] > 0) == ("ok", True)
    (reported,) = project.explain_row("2", occlusion=True)
    assert {part["source"]: len(part["spans"]) for part in reported.parts} == {"lf:insult": 1, "lf:report": 0}


def test_a_combiners_members_are_measured_as_one_part(project):
    (project.root / "recipes").mkdir()
    (project.root / "recipes/either.toml").write_text("combine = 'mean'\n[members.svc]\n")
    (exact,) = project.train("either").explain("Hallo Idiot", occlusion=True)
    assert (exact.label, [part["source"] for part in exact.parts]) == ("toxic", ["combined"])
    assert next(iter(by_word(exact, "combined"))) == "Idiot"


def test_the_command_takes_any_text_but_a_very_long_one(project, workbench):
    (found,) = json.loads(workbench("-C", project.root, "explain", "Idiot Idiot", "--occlusion", "--json").out)
    assert (found["occlusion"], found["parts"][0]["spans"]) == (True, [])  # either word alone keeps the vote
    assert "Lost by deleting" in workbench("-C", project.root, "explain", "", "--occlusion").out
    with pytest.raises(WorkbenchError, match="has 2,001"):
        project.run().explain("ja " * 2001, occlusion=True)


def test_deleting_the_highlighted_words_costs_far_more_than_deleting_others(trained):
    rows = trained.workspace.split().rows
    trial = Trial(trained.run(), rows.take(np.flatnonzero(np.diff(rows.texts.tokens.bounds) >= 5)))
    highlighted, chance = trial.drops_of_top_fifth(trial.exported()), trial.drops_of_random_fifth()
    assert highlighted.mean() > max(4 * chance.mean(), 0.5)


def test_the_benchmark_finds_a_planted_word_by_every_method(project):
    rows = reworded(project.workspace.split().rows.take(np.array([3])), ["So ein Idiot ist das"])
    weight = project.run().explain("Idiot")[0].parts[0]["weight"]
    lines = [line.split(" | ") for line in table(project.run(), rows, [100], occlusion=True)][3:]
    assert [(cells[1], cells[2].split()[0]) for cells in lines] == [
        (method, f"{weight:.2f}") for method in ("Export", "Occlusion", "LIME, 100 samples")
    ]
