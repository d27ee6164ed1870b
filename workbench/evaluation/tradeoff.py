"""What each possible cut-off on the risk would do to some rows with gold labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
from scipy.special import betaincinv, expit, logit

from workbench.arrays import Floats, Ints, Mask
from workbench.evaluation.results import TaskResult

TAIL = 0.025  # of a 95% interval
_MOST_POINTS = 200
_FEWEST_TIED, _TIED_SHARE = 3, 0.01


def risk_of(probabilities: Floats, flagged: Sequence[int]) -> Floats:
    """The probability that a row has one of the flagged labels."""
    risk: Floats = probabilities[:, list(flagged)].sum(axis=1).clip(0, 1)
    return risk


def lower_bound(hits: int | np.integer | Ints, rows: int | np.integer | Ints) -> Floats:
    """The lower end of a share's exact (Clopper-Pearson) 95% interval."""
    return np.where(hits, betaincinv(np.maximum(hits, 1), np.subtract(rows, hits) + 1, TAIL), 0.0)


@dataclass(frozen=True)
class Tradeoff:
    risk: Floats
    """Rising."""
    is_flagged: Mask

    @classmethod
    def of(cls, result: TaskResult, flagged: Sequence[int]) -> Self:
        risk = risk_of(result.probabilities, flagged)
        order = np.argsort(risk)
        return cls(risk[order], np.isin(result.gold[order], flagged))

    @cached_property
    def cuts(self) -> Floats:
        """Rising, from 0 to infinity. Each lies between two rows, and none near a risk that many rows share.

        Without members, all rows with the same votes get one risk per fold. The run gives them yet another, close by,
        so a cut-off among those would be measured on a part of these rows and then take all of them, or none.
        """
        levels, sizes = np.unique(logit(self.risk.clip(1e-12, 1 - 1e-12)), return_counts=True)
        cuts = np.unique([0.0, *(levels[1:] + levels[:-1]) / 2])
        shared = sizes >= max(_FEWEST_TIED, _TIED_SHARE * len(self.risk))
        near = np.abs(cuts[:, None] - levels[shared]) < sizes[shared] ** -0.5
        return np.array([0.0, *expit(cuts[~near.any(axis=1)]), np.inf])

    @cached_property
    def below(self) -> Ints:
        """Per cut, the number of rows below it."""
        return np.searchsorted(self.risk, self.cuts)

    @cached_property
    def above(self) -> Ints:
        return len(self.risk) - self.below

    @cached_property
    def caught(self) -> Ints:
        """Per cut, the number of flagged rows from it up."""
        caught: Ints = self.is_flagged.sum() - np.append(0, np.cumsum(self.is_flagged))[self.below]
        return caught

    @cached_property
    def least_precision(self) -> Floats:
        return lower_bound(self.caught, self.above)

    @cached_property
    def least_recall(self) -> Floats:
        return lower_bound(self.caught, self.is_flagged.sum())

    def curve(self) -> pl.DataFrame:
        """For the rows from each `cut` up: their `share`, `recall`, `precision` and its lower bound, `least`."""
        cuts = np.flatnonzero(self.above)
        even = np.linspace(0, len(cuts) - 1, _MOST_POINTS).astype(int)
        at = cuts[np.union1d(even, np.searchsorted(self.cuts[cuts], np.linspace(0, 1, _MOST_POINTS), "right") - 1)]
        return pl.DataFrame(
            {
                "cut": self.cuts[at],
                "share": self.above[at] / len(self.risk),
                "recall": self.caught[at] / max(int(self.is_flagged.sum()), 1),
                "precision": self.caught[at] / self.above[at],
                "least": self.least_precision[at],
            }
        )
