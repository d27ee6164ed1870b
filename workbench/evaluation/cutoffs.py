"""Turns a task's targets into the two cut-offs between allow, review and hide."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from workbench.arrays import Floats, Ints
from workbench.config import Bands, Task
from workbench.evaluation.results import TaskResult
from workbench.evaluation.tradeoff import TAIL, Tradeoff, risk_of

BANDS = ("allow", "review", "hide")
DEFAULT_RECALL = 0.9
_FEWEST_ROWS = 20
_EVEN_ODDS = 0.5  # a good precision overall is no reason to hide a comment that is probably harmless


@dataclass(frozen=True)
class Cutoffs:
    """A comment is allowed below the risk `allow`, and hidden from `hide` up. By default all are reviewed."""

    targets: Bands
    flagged: list[int]
    rows: int = 0
    """How many the cut-offs were chosen on."""
    allow: float = 0.0
    hide: float = math.inf
    notes: tuple[str, ...] = ()

    @classmethod
    def choose(cls, task: Task, targets: Bands, out_of_fold: TaskResult | None) -> Self:
        """A precision or recall counts as reached only if the lower end of its 95% interval reaches it."""
        if not set(targets.flagged) < set(task.labels) or not (targets.flagged or len(task.labels) == 2):
            return cls(targets, [], notes=("The run has other labels, so all comments go to review. Train again.",))
        flagged = task.flagged(targets)
        curve = out_of_fold and Tradeoff.of(out_of_fold, flagged)
        if not curve or len(curve.risk) < _FEWEST_ROWS or len(np.unique(curve.is_flagged)) < 2:
            note = (
                f"Bands need out-of-fold answers on at least {_FEWEST_ROWS} random rows with gold labels, flagged and "
                "not, so all comments go to review. Label more random rows and train again."
            )
            return cls(targets, flagged, notes=(note,))
        if targets.precision and targets.review is None:
            targets = targets.model_copy(update={"recall": targets.recall or DEFAULT_RECALL})
        chosen = cls(targets, flagged, len(curve.risk))
        if targets.precision:
            chosen = chosen._hiding(curve, targets.precision)
        if targets.recall:
            return chosen._allowing(curve, targets.recall)
        return chosen._within_budget(curve, targets.review or 0)

    def bands(self, probabilities: Floats) -> Ints:
        """Each row's place in BANDS."""
        return np.searchsorted([self.allow, self.hide], risk_of(probabilities, self.flagged), side="right")

    def _hiding(self, curve: Tradeoff, precision: float) -> Self:
        least = np.where(curve.cuts >= _EVEN_ODDS, curve.least_precision, 0)
        if least.max() >= precision:
            return replace(self, hide=float(curve.cuts[np.argmax(least >= precision)]))
        note = (
            f"Nothing is hidden: the {self.rows:,} out-of-fold rows vouch for a precision of "
            f"{math.floor(100 * least.max())}% at most, not {100 * precision:g}%. "
            "Lower the precision target, or label more random rows and train again."
        )
        return replace(self, notes=(*self.notes, note + _too_few(curve, precision)))

    def _allowing(self, curve: Tradeoff, recall: float) -> Self:
        allow = curve.cuts[(curve.least_recall >= recall) & (curve.cuts <= _EVEN_ODDS)].max(initial=0)
        if allow:
            return replace(self, allow=float(allow))
        note = (
            f"Nothing is allowed: the {self.rows:,} out-of-fold rows show no cut-off with a recall of "
            f"{100 * recall:g}%. Lower the recall target, set a review budget, or label more random rows and "
            "train again."
        )
        return replace(self, notes=(*self.notes, note + _too_few(curve, recall)))

    def _within_budget(self, curve: Tradeoff, review: float) -> Self:
        """Reviews the rows just below `hide` or, without a precision target, those that leave the fewest errors."""
        hides = np.flatnonzero(curve.cuts == self.hide if self.targets.precision else curve.cuts >= _EVEN_ODDS)
        allows = np.searchsorted(curve.below, curve.below[hides] - math.floor(review * self.rows + 1e-9))
        missed = np.append(0, np.cumsum(curve.risk))[curve.below]  # expected, which is steadier than seen
        wrongly_hidden = curve.above - (missed[-1] - missed)
        best = np.argmin(missed[allows] + wrongly_hidden[hides])
        chosen = replace(self, allow=float(curve.cuts[allows[best]]), hide=float(curve.cuts[hides[best]]))
        if not (likely := int(np.count_nonzero((curve.risk > _EVEN_ODDS) & (curve.risk < chosen.allow)))):
            return chosen
        note = f"The review budget is so small that it allows {likely:,} out-of-fold rows that are probably flagged."
        return replace(chosen, notes=(*self.notes, note))


def _too_few(curve: Tradeoff, target: float) -> str:
    needed, found = math.ceil(math.log(TAIL, target)), int(curve.is_flagged.sum())
    return f" Even a faultless run needs {needed:,} flagged rows for that, and there are {found:,}." * (found < needed)
