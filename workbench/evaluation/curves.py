"""The stack's confusion matrix, and its precision-recall and calibration curves for one label."""

import numpy as np
import polars as pl
lazy from sklearn.calibration import calibration_curve
lazy from sklearn.metrics import precision_recall_curve

from workbench.arrays import Ints
from workbench.evaluation.results import STACK, TaskResult

_MOST_POINTS = 300


def confusion(result: TaskResult) -> Ints:
    """Counts, with a row per gold label and a column per predicted one."""
    labels = len(result.task.labels)
    cells = result.gold.astype(np.int64) * labels + result.predicted[STACK]
    return np.bincount(cells, minlength=labels**2).reshape(labels, labels)


def commonest_error(counts: Ints) -> tuple[int, int]:
    """The gold and the predicted label of a confusion matrix's fullest cell off the diagonal."""
    return divmod(int(np.where(np.eye(len(counts)), -1, counts).argmax()), len(counts))


def precision_recall(result: TaskResult, label: str) -> pl.DataFrame:
    """`precision` and `recall` if all rows from a probability of `threshold` up got the label."""
    index = result.task.index(label)
    if index not in result.gold:
        return pl.DataFrame(schema=dict.fromkeys(("threshold", "precision", "recall"), pl.Float64))
    precision, recall, thresholds = precision_recall_curve(result.gold == index, result.probabilities[:, index])
    curve = pl.DataFrame({"threshold": thresholds, "precision": precision[:-1], "recall": recall[:-1]})
    return curve[np.linspace(0, len(curve) - 1, min(len(curve), _MOST_POINTS)).round().astype(int)]


def calibration(result: TaskResult, label: str) -> pl.DataFrame:
    """The mean `predicted` probability and the `observed` share of the label, in up to ten bins of equal size."""
    index, bins = result.task.index(label), int(np.clip(len(result.gold) // 20, 2, 10))
    observed, predicted = calibration_curve(
        result.gold == index, result.probabilities[:, index], pos_label=True, n_bins=bins, strategy="quantile"
    )
    return pl.DataFrame({"predicted": predicted, "observed": observed})
