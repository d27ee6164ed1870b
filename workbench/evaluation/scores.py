"""Scores with bootstrap intervals."""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Floats, Ints
from workbench.metrics import METRICS, Counts

_RESAMPLES = 1000


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval."""

    value: float
    low: float
    high: float


def scores(gold: Ints, predicted: Ints, labels: int) -> dict[str, float]:
    counts = Counts(*(np.bincount(column, minlength=labels) for column in (gold[gold == predicted], predicted, gold)))
    return {name: float(metric(counts)) for name, metric in METRICS.items()}


def estimate(metric: str, gold: Ints, predicted: Ints, labels: int) -> Estimate:
    return _summary(_resampled(metric, gold, [predicted], labels)[0])


def paired_difference(metric: str, gold: Ints, before: Ints, after: Ints, labels: int) -> Estimate:
    """`after`'s score less `before`'s, both on the same resampled rows."""
    old, new = _resampled(metric, gold, [before, after], labels)
    return _summary(new - old)


def _resampled(metric: str, gold: Ints, systems: list[Ints], labels: int) -> list[Floats]:
    """Each system's score on the rows as they are, and then on each resample. Equal rows are drawn together."""
    shape = (labels,) * (len(systems) + 1)
    codes, sizes = np.unique(np.ravel_multi_index([gold, *systems], shape), return_counts=True)
    draws = np.vstack([sizes, np.random.default_rng(0).multinomial(len(gold), sizes / len(gold), _RESAMPLES)])
    truth, *answers = (np.eye(labels)[column] for column in np.unravel_index(codes, shape))
    return [METRICS[metric](Counts(draws @ (truth * answer), draws @ answer, draws @ truth)) for answer in answers]


def _summary(values: Floats) -> Estimate:
    return Estimate(float(values[0]), *np.quantile(values[1:], [0.025, 0.975]).tolist())
