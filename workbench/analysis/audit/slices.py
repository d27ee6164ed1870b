"""A run's scores on slices of the rows, the worst first."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import bdtr

from workbench.analysis.audit.rates import Rate
from workbench.analysis.audit.slicing import ALL_LFS, Slicer
from workbench.analysis.scorecard import Scorecard, scorecard
from workbench.arrays import Ints, Mask
from workbench.evaluation.results import STACK, TaskResult
from workbench.evaluation.scores import Estimate, estimate
from workbench.progress import Progress, silent
from workbench.runs.run import Run
from workbench.workspace import Workspace

FEWEST_ROWS = 30
_CHANCE = 0.025


@dataclass(frozen=True)
class Slice:
    by: str
    name: str
    rows: int
    accuracy: Estimate
    score: Estimate | None
    """In the task's metric. None where a label is absent, since an F1 would then not compare."""
    false_alarms: Rate | None
    """Of the rows without the flagged label. Like `misses`, only in a task with two labels."""
    misses: Rate | None
    weak: bool
    """Rows as accurate as all rows would hardly have so many errors, by an exact binomial test."""
    errors: Ints
    """Places in the task's result."""

    @classmethod
    def of(cls, by: str, name: str, inside: Mask, result: TaskResult) -> Self:
        labels, wrong = len(result.task.labels), result.gold != result.predicted[STACK]
        gold, predicted = result.gold[inside], result.predicted[STACK][inside]
        accuracy = Rate.of(~wrong[inside]).estimate()
        complete = len(np.unique(gold)) == len(np.unique(result.gold))
        return cls(
            by,
            name,
            rows=len(gold),
            accuracy=accuracy,
            score=estimate(result.task.metric, gold, predicted, labels) if complete else None,
            false_alarms=Rate.of(predicted[gold == 0] == 1) if labels == 2 else None,
            misses=Rate.of(predicted[gold == 1] == 0) if labels == 2 else None,
            weak=bool(bdtr(int((gold == predicted).sum()), len(gold), 1 - wrong.mean()) < _CHANCE),
            errors=np.flatnonzero(wrong & inside),
        )

    @property
    def title(self) -> str:
        return self.name if self.by in ("", ALL_LFS) else f"{self.by}: {self.name}"

    @property
    def small(self) -> bool:
        return self.rows < FEWEST_ROWS

    @property
    def marks(self) -> str:
        return ", ".join(["weak"] * self.weak + ["small"] * self.small)

    def summary(self) -> dict[str, Any]:
        return {
            "by": self.by,
            "name": self.name,
            "rows": self.rows,
            "small": self.small,
            "weak": self.weak,
            "accuracy": vars(self.accuracy),
            "score": self.score and vars(self.score),
            "false_alarms": self.false_alarms and self.false_alarms.summary(),
            "misses": self.misses and self.misses.summary(),
        }


@dataclass(frozen=True)
class SliceScores:
    metric: str
    overall: Slice
    slices: list[Slice]

    def summary(self) -> dict[str, Any]:
        return {"metric": self.metric, "all": self.overall.summary(), "slices": [own.summary() for own in self.slices]}


@dataclass(frozen=True)
class SliceAudit:
    """Of one run, task and split."""

    card: Scorecard
    slicer: Slicer

    @property
    def notes(self) -> list[str]:
        return self.card.notes

    def scores(self, by: Sequence[str] = ()) -> SliceScores:
        """By accuracy, the one score that every slice has. Small slices come last, unless they are clearly weak."""
        result, slicer = self.card.result, self.slicer
        ways = [slicer.find(name) for name in by] or slicer.usual_ways()
        found = {(way, name): inside for own in ways for way, name, inside in slicer.slices(own) if inside.any()}
        slices = [Slice.of(*key, inside, result) for key, inside in found.items()]
        slices.sort(key=_rank)
        return SliceScores(
            result.task.metric, Slice.of("", "all rows", np.ones(len(result.gold), bool), result), slices
        )


def _rank(own: Slice) -> tuple[bool, float, int]:
    last = own.small and not own.weak
    return last, own.accuracy.high if last else own.accuracy.value, -own.rows  # one wrong row of one says little


def slice_audit(workspace: Workspace, run: Run, task: str, split: str, progress: Progress = silent) -> SliceAudit:
    card = scorecard(workspace, run.folder, task, split, progress)
    source = workspace.split("test" if split == "test" else "dev" if split == "dev" else "train")
    return workspace.remembered(
        ("slices", task),
        (run.folder, card.rows, source),
        lambda: SliceAudit(card, Slicer(run, card.result.task, source, card.result.rows)),
    )
