"""How each LF behaves on a split. The shares are those of Snorkel's `LFAnalysis`."""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import NO_LABEL, Ints
from workbench.labeling.votes import Votes


@dataclass(frozen=True)
class LFStatistics:
    task: str
    name: str
    kind: str
    label: str | None
    """None for an LF that may vote several labels."""
    coverage: float
    overlap: float
    conflict: float
    precision: float | None
    """Among the votes on rows with a gold label; None if there are none."""
    votes: int
    overlaps: int
    conflicts: int
    right: int
    wrong: int


def lf_statistics(votes: Votes, gold: Ints) -> list[LFStatistics]:
    rows = max(len(gold), 1)
    statistics = []
    for lf, column in zip(votes.lfs, votes.matrix.T, strict=True):
        voted = np.flatnonzero(column != NO_LABEL)
        overlaps, conflicts = int((votes.voters[voted] > 1).sum()), int(votes.conflicted[voted].sum())
        right, judged = int((column[voted] == gold[voted]).sum()), int((gold[voted] != NO_LABEL).sum())
        statistics.append(
            LFStatistics(
                task=votes.task.name,
                name=lf.name,
                kind=lf.kind,
                label=getattr(lf, "label", None),
                coverage=len(voted) / rows,
                overlap=overlaps / rows,
                conflict=conflicts / rows,
                precision=right / judged if judged else None,
                votes=len(voted),
                overlaps=overlaps,
                conflicts=conflicts,
                right=right,
                wrong=judged - right,
            )
        )
    return statistics
