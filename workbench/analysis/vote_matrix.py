"""One task's votes, for Snorkel's own classes."""

from dataclasses import dataclass
from typing import Self, get_args

import numpy as np
lazy import pandas as pd

from workbench.arrays import Ints
from workbench.config import SplitName
from workbench.data.loading import frame_rows
from workbench.errors import WorkbenchError
from workbench.labeling.base import LabelingFunction
from workbench.labeling.engine import apply_lfs
from workbench.wording import quoted
from workbench.workspace import Workspace


@dataclass(frozen=True, eq=False)
class VoteMatrix:
    matrix: Ints
    """Snorkel's `L`: a row per text and a column per LF, with the index of a label or -1."""
    lfs: list[LabelingFunction]
    labels: list[str]
    gold: Ints | None
    """Snorkel's `Y`, with -1 where a row has no gold label. None for a frame."""

    @classmethod
    def of(cls, workspace: Workspace, task: str, rows: SplitName | pd.DataFrame = "train") -> Self:
        """The votes on a split, or on a frame. The arrays are the caller's own, and as wide as Snorkel's."""
        own = workspace.settings.task(task)
        lfs = [lf for lf in workspace.lfs() if lf.task.name == task]
        if not isinstance(rows, str):
            votes, gold = apply_lfs([own], lfs, frame_rows(rows, workspace.settings))[task], None
        elif rows in get_args(SplitName):
            votes, gold = workspace.votes(rows, lfs)[task], workspace.split(rows).gold[task].astype(np.int64)
        else:
            raise WorkbenchError(f'"{rows}" is not a split. Use {quoted(get_args(SplitName))}, or pass a data frame.')
        return cls(votes.matrix.astype(np.int64), lfs, own.labels, gold)
