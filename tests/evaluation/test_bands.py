import json
import math
import pickle
import shutil

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import binomtest

from workbench import Run
from workbench.config import Bands, Task
from workbench.evaluation.cutoffs import Cutoffs
from workbench.evaluation.decisions import Decisions
from workbench.evaluation.results import TaskResult

TASK = Task(name="toxic", labels=["ok", "toxic"])


def result(risk, gold):
    risk = np.asarray(risk, float)
    return TaskResult(TASK, np.arange(len(risk)), np.asarray(gold, int), np.c_[1 - risk, risk], {})


def calibrated(rows, seed):
    random = np.random.default_rng(seed)
    risk = expit(random.normal(-1, 2.5, rows))
    return result(risk, random.random(rows) < risk)


def choose(answers, **targets):
    return Cutoffs.choose(TASK, Bands(**targets), answers)


def test_targets_hold_on_new_comments_nearly_always():
    risk = calibrated(100_000, seed=1000).probabilities[:, 1]
    chosen = [choose(calibrated(1000, seed), precision=0.85, recall=0.9) for seed in range(100)]
    precisions = np.array([risk[risk >= own.hide].mean() for own in chosen if own.hide < 1])
    recalls = np.array([risk[risk >= own.allow].sum() / risk.sum() for own in chosen])
    assert len(precisions) >= 90
    assert np.mean(precisions >= 0.85) >= 0.92
    assert np.mean(recalls >= 0.9) >= 0.92
    assert precisions.mean() < 0.93  # and not by hiding next to nothing
    assert recalls.mean() < 0.95


@pytest.mark.parametrize(("flagged", "hidden"), [(35, 0), (36, 36)])
def test_a_faultless_run_needs_36_flagged_rows_to_show_90_percent(flagged, hidden):
    """0.9 ** 36 is just below 0.025."""
    answers = result([*np.linspace(0.01, 0.2, 50), *np.linspace(0.8, 0.99, flagged)], [0] * 50 + [1] * flagged)
    cutoffs = choose(answers, precision=0.9)
    assert np.bincount(cutoffs.bands(answers.probabilities), minlength=3)[2] == hidden
    assert any("needs 36 flagged rows for that, and there are 35" in note for note in cutoffs.notes) == (not hidden)


def test_an_unreachable_precision_hides_nothing_and_says_what_is_in_reach():
    cutoffs = choose(result(np.linspace(0.5, 0.99, 1000), np.arange(1000) % 4 > 0), precision=0.95)
    assert cutoffs.hide == math.inf
    assert "a precision of 72% at most, not 95%" in cutoffs.notes[0]


def test_spare_precision_is_not_spent_on_probably_harmless_comments():
    answers = result([*np.linspace(0.01, 0.2, 500), *np.linspace(0.8, 0.99, 500)], [0] * 500 + [1] * 500)
    assert choose(answers, precision=0.6).bands(answers.probabilities).tolist() == [0] * 500 + [2] * 500


def test_a_budget_goes_to_the_least_sure_comments():
    answers = result(np.linspace(0.005, 0.995, 100), np.arange(100) >= 50)
    assert choose(answers, review=0.2).bands(answers.probabilities).tolist() == [0] * 40 + [1] * 20 + [2] * 40


def test_with_a_precision_target_the_budget_goes_to_the_next_riskiest():
    answers = calibrated(2000, seed=0)
    cutoffs = choose(answers, precision=0.9, review=0.1)
    assert cutoffs.hide == choose(answers, precision=0.9).hide < 1
    assert np.count_nonzero(cutoffs.bands(answers.probabilities) == 1) == 200


def test_rows_with_the_same_votes_are_not_split_by_their_folds():
    """The run itself would give all 400 one risk, so a cut-off among them would review all or none."""
    risk = np.repeat([0.38, 0.39, 0.40, 0.41, 0.42, 0.88, 0.89, 0.90, 0.91, 0.92], [80] * 5 + [20] * 5)
    answers = result(risk, np.random.default_rng(0).random(500) < risk)
    assert set(choose(answers, review=0.35).bands(answers.probabilities)[:400]) == {0}


@pytest.mark.parametrize("answers", [None, result([0.1, 0.9] * 9, [0, 1] * 9), result([0.1] * 50, [0] * 50)])
def test_without_enough_gold_every_comment_is_reviewed(answers):
    cutoffs = choose(answers, review=0.1)
    assert cutoffs.bands(np.array([[1.0, 0.0], [0.0, 1.0]])).tolist() == [1, 1]
    assert "all comments go to review" in cutoffs.notes[0]


def test_the_risk_of_several_flagged_labels_adds_up():
    task = Task(name="kind", labels=["insult", "ok", "threat"])
    risk = np.linspace(0.005, 0.995, 100)
    answers = TaskResult(
        task, np.arange(100), np.repeat([1, 0, 2], [50, 25, 25]), np.c_[risk / 2, 1 - risk, risk / 2], {}
    )
    cutoffs = Cutoffs.choose(task, Bands(review=0.1, flagged=["threat", "insult"]), answers)
    assert cutoffs.bands(np.array([[0.3, 0.4, 0.3], [0.25, 0.5, 0.25], [0.2, 0.6, 0.2]])).tolist() == [2, 1, 0]
    assert "other labels" in Cutoffs.choose(task, Bands(review=0.1, flagged=["spam"]), answers).notes[0]


def test_decisions_are_counted_and_a_missed_target_is_pointed_out():
    cutoffs = Cutoffs(Bands(precision=0.9, review=0.2), [1], rows=100, allow=0.3, hide=0.7)
    scored = result(np.repeat([0.1, 0.5, 0.9], [70, 10, 20]), [1] * 5 + [0] * 65 + [1] * 20 + [0] * 10)
    summary = Decisions(cutoffs, scored, out_of_fold=False).summary()
    assert [tuple(band.values()) for band in summary["counts"].values()] == [(70, 5), (10, 10), (20, 10)]
    assert list(summary["precision"].values()) == pytest.approx([0.5, *binomtest(10, 20).proportion_ci()])
    assert (summary["recall"]["value"], summary["review"]["value"]) == (0.8, 0.1)
    assert summary["notes"] == ["The bands miss the precision target here: 50.0% for 90%."]


FRAME = pd.DataFrame({"text": ["Idiot", "Hm", "Danke"]})


@pytest.fixture
def project(make_project):
    """Of its rows, all 60 with "Idiot" are toxic, half of the 40 with "Hm", and none of the 100 with "Danke"."""
    groups = [("Idiot", "toxic", 60), ("Hm", "toxic", 20), ("Hm!", "ok", 20), ("Danke", "ok", 100), ("Idiot!", "", 9)]
    rows = "".join(f"{text} {n},{gold}\n" for text, gold, count in groups for n in range(count))
    lf = 'kind = "regex"\nlabel = "{}"\npattern = "{}"\n'.format
    project = make_project(
        {
            "data.csv": f"text,gold\n{rows}",
            "labeling_functions/toxic/insult.toml": lf("toxic", "Idiot"),
            "labeling_functions/toxic/thanks.toml": lf("ok", "Danke"),
        }
    )
    gold, rows = project.workspace.gold, project.workspace.split().rows
    for row in range(200, 209):  # counted, these would put a precision of 90% out of reach
        gold.set("toxic", gold.key(rows, row), "ok", "targeted")
    project.train("label-model")
    return project


def test_bands_come_and_go_without_training(project):
    assert "toxic_band" not in project.run().predict(FRAME)
    project.set_bands("toxic", precision=0.9)
    assert project.run().predict(FRAME)["toxic_band"].tolist() == ["hide", "review", "allow"]
    assert project.run().explain("Hm")[0].band == "review"
    project.set_bands("toxic", precision=0.99, review=0.6)
    assert project.run().predict(FRAME)["toxic_band"].tolist() == ["review", "review", "allow"]
    assert project.cautions(project.run())[0].startswith("toxic: Nothing is hidden")
    assert project.cautions(project.run(), bands=False) == []
    project.set_bands("toxic")
    assert "toxic_band" not in project.run().predict(FRAME)


def test_a_copied_run_has_the_bands_it_was_trained_or_opened_with(project, tmp_path):
    project.set_bands("toxic", precision=0.9)
    run = project.train("label-model")
    copy = shutil.copytree(run.folder, tmp_path / "copy")
    shutil.rmtree(project.root)
    for same in (Run(copy), Run(copy, pickle.loads(pickle.dumps(run.bands)))):
        assert same.predict(FRAME)["toxic_band"].tolist() == ["hide", "review", "allow"]
    assert "toxic_band" not in Run(copy, {}).predict(FRAME)


def test_evaluate_reports_the_bands_on_dev_with_the_cutoffs_of_train(project, workbench):
    project.set_bands("toxic", precision=0.9)
    on_train = json.loads(workbench("-C", project.root, "evaluate", "--json").out)["tasks"]["toxic"]["bands"]
    assert [tuple(band.values()) for band in on_train["counts"].values()] == [(100, 0), (40, 20), (60, 60)]
    assert "chosen on these rows" in on_train["notes"][0]

    (project.root / "dev.csv").write_text("text,gold\n" + "Idiot,ok\n" * 7 + "Idiot,toxic\nDanke,ok\n")
    project.configure({("data", "dev"): "dev.csv"})
    on_dev = project.evaluate().summary()["tasks"]["toxic"]["bands"]
    assert (on_dev["hide_from"], on_dev["chosen_on_rows"]) == (on_train["hide_from"], 200)
    outcome = workbench("-C", project.root, "evaluate")
    assert next(line for line in outcome.out.splitlines() if line.startswith("hide")).split()[-3:] == ["8", "88.9", "1"]
    assert "calibration error" in outcome.out
    assert "miss the precision target here: 12.5% for 90%" in outcome.err
