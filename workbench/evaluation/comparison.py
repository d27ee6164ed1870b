"""Two runs on the rows that both were scored on."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from workbench.arrays import Ints
from workbench.errors import WorkbenchError
from workbench.evaluation.results import STACK, TaskResult
from workbench.evaluation.scores import Estimate, estimate, paired_difference


@dataclass(frozen=True)
class Comparison:
    """In the metric of `after`'s task, and against its gold labels."""

    rows: Ints
    gold: Ints
    before: Ints
    after: Ints
    before_score: Estimate
    after_score: Estimate
    gain: Estimate

    @classmethod
    def of(cls, before: TaskResult, after: TaskResult) -> Self:
        if before.task.labels != after.task.labels:
            raise WorkbenchError(f'The runs give the task "{after.task.name}" different labels. Choose another run.')
        rows, earlier, later = np.intersect1d(before.rows, after.rows, assume_unique=True, return_indices=True)
        if not len(rows):
            raise WorkbenchError("The runs were scored on different rows. Choose another run, or compare them on dev.")
        gold, old, new = after.gold[later], before.predicted[STACK][earlier], after.predicted[STACK][later]
        metric, labels = after.task.metric, len(after.task.labels)
        scores = estimate(metric, gold, old, labels), estimate(metric, gold, new, labels)
        return cls(rows, gold, old, new, *scores, paired_difference(metric, gold, old, new, labels))

    def changes(self) -> dict[str, Ints]:
        """The places in `rows` whose label changed, by what that did."""
        changed, was_right, is_right = self.before != self.after, self.before == self.gold, self.after == self.gold
        kinds = {"fixed": is_right, "broken": was_right, "still wrong": ~was_right & ~is_right}
        return {kind: np.flatnonzero(changed & mask) for kind, mask in kinds.items()}
