"""The votes of one task's LFs on some rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
lazy from scipy import sparse

from workbench.arrays import NO_LABEL, Floats, Ints, Mask
from workbench.config import Task
from workbench.labeling.base import LabelingFunction


@dataclass(frozen=True, eq=False)
class Votes:
    task: Task
    lfs: list[LabelingFunction]
    matrix: Ints
    """A row per text and a column per LF, as Snorkel's classes take it."""
    skipped: tuple[str, ...] = ()
    """The LFs that abstain throughout because a column is missing."""

    @cached_property
    def names(self) -> list[str]:
        return [lf.name for lf in self.lfs]

    @cached_property
    def voters(self) -> Ints:
        """How many LFs vote on each row."""
        voters: Ints = (self.matrix != NO_LABEL).sum(axis=1, dtype=np.int16)
        return voters

    @cached_property
    def conflicted(self) -> Mask:
        """The rows with votes for different labels."""
        highest = self.matrix.max(axis=1, initial=NO_LABEL, keepdims=True)
        conflicted: Mask = (self.matrix == highest).sum(axis=1, dtype=np.int16) < self.voters
        return conflicted

    @cached_property
    def shared(self) -> Ints:
        """For each pair of LFs, on how many rows both vote."""
        return self._pairs(by_label=False)

    @cached_property
    def agreements(self) -> Ints:
        """For each pair of LFs, on how many rows both vote the same label. The diagonal has each LF's votes."""
        return self._pairs(by_label=True)

    def _pairs(self, by_label: bool) -> Ints:
        cells = [np.flatnonzero(column != NO_LABEL) for column in self.matrix.T]
        if by_label:
            labels = len(self.task.labels)
            cells = [rows * labels + column[rows] for rows, column in zip(cells, self.matrix.T, strict=True)]
        flat, bounds = np.concatenate([np.empty(0, np.intp), *cells]), np.cumsum([0, *map(len, cells)])
        cast = sparse.csr_array((np.ones(len(flat), np.int32), flat, bounds), (len(cells), flat.max(initial=0) + 1))
        return np.asarray((cast @ cast.T).toarray())

    def take(self, rows: Ints | slice) -> Votes:
        return Votes(self.task, self.lfs, self.matrix[rows], self.skipped)

    def table(self) -> list[pl.Series]:
        """A column `<task>/<name>` per LF, with the label or nothing."""
        return [
            label_names(self.task, column).alias(lf.key) for lf, column in zip(self.lfs, self.matrix.T, strict=True)
        ]


def label_names(task: Task, labels: Ints) -> pl.Series:
    """Indices as names, and NO_LABEL as null."""
    return pl.Series([None, *task.labels], dtype=pl.String).gather(labels.astype(np.int32) + 1)


def tally(matrix: Ints, weights: Floats) -> Floats:
    """Per row and label, the sum of `weights[lf, label]` over the LFs that vote for it."""
    totals = np.zeros((len(matrix), weights.shape[1]))
    for column, weight in zip(matrix.T, weights, strict=True):
        rows = np.flatnonzero(column != NO_LABEL)
        totals[rows, column[rows]] += weight[column[rows]]
    return totals
