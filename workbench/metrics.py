"""Scores from counts. They take expected counts, and stacks of resampled ones, as well as plain ones."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.arrays import Floats


@dataclass(frozen=True)
class Counts:
    """Per label, along the last axis: how many rows got it rightly, got it at all, and truly have it."""

    right: NDArray[Any]
    predicted: NDArray[Any]
    actual: NDArray[Any]

    @property
    def f1(self) -> Floats:
        return _ratio(2 * self.right, self.predicted + self.actual)

    def macro(self, per_label: Floats) -> Floats:
        """The mean over the labels that occur, as in scikit-learn."""
        return _ratio(per_label.sum(axis=-1), np.count_nonzero(self.predicted + self.actual, axis=-1))


def precision(counts: Counts) -> Floats:
    return counts.macro(_ratio(counts.right, counts.predicted))


def recall(counts: Counts) -> Floats:
    return counts.macro(_ratio(counts.right, counts.actual))


def official_f1(counts: Counts) -> Floats:
    """GermEval's metric: the harmonic mean of macro precision and macro recall."""
    return _ratio(2 * precision(counts) * recall(counts), precision(counts) + recall(counts))


def macro_f1(counts: Counts) -> Floats:
    return counts.macro(counts.f1)


def f1(counts: Counts) -> Floats:
    """Of the flagged label. With more than two labels none is flagged, so it is the macro F1."""
    return counts.f1[..., 1] if counts.right.shape[-1] == 2 else macro_f1(counts)


def accuracy(counts: Counts) -> Floats:
    return _ratio(counts.right.sum(axis=-1), counts.actual.sum(axis=-1))


METRICS: dict[str, Callable[[Counts], Floats]] = {
    metric.__name__: metric for metric in (official_f1, macro_f1, f1, accuracy, precision, recall)
}


def _ratio(part: Any, whole: Any) -> Floats:
    return np.asarray(part / np.where(whole > 0, whole, 1))
