import numpy as np
import pytest
from sklearn import metrics

from workbench.evaluation.scores import estimate, paired_difference, scores


@pytest.mark.parametrize("labels", [2, 5])
def test_scores_equal_scikit_learns(labels):
    gold, predicted = np.random.default_rng(0).integers(labels, size=(2, 300))
    precision, recall, macro, _ = metrics.precision_recall_fscore_support(gold, predicted, average="macro")
    assert scores(gold, predicted, labels) == pytest.approx(
        {
            "official_f1": 2 * precision * recall / (precision + recall),
            "macro_f1": macro,
            "f1": metrics.f1_score(gold, predicted) if labels == 2 else macro,
            "accuracy": metrics.accuracy_score(gold, predicted),
            "precision": precision,
            "recall": recall,
        }
    )


def test_an_accuracys_interval_is_the_binomial_one():
    found = estimate("accuracy", np.zeros(1000, int), np.arange(1000) % 2, 2)
    margin = 1.96 * np.sqrt(0.25 / 1000)
    assert (found.value, found.low, found.high) == pytest.approx((0.5, 0.5 - margin, 0.5 + margin), abs=0.004)


def test_a_paired_interval_sees_a_small_steady_gain():
    before = np.arange(1000) % 2
    gain = paired_difference("accuracy", np.zeros(1000, int), before, np.where(np.arange(1000) < 20, 0, before), 2)
    assert gain.value == pytest.approx(0.01)
    assert 0 < gain.low < gain.high < 0.02
