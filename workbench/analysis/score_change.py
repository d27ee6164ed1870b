"""What a draft does to the `quick` model's cross-validated score."""

from dataclasses import dataclass

import numpy as np

from workbench.analysis.preview import Preview
from workbench.evaluation.results import STACK
from workbench.evaluation.scores import Estimate, paired_difference
from workbench.labeling.votes import Votes
from workbench.runs.cross_validation import cross_validate
from workbench.workspace import Workspace


@dataclass(frozen=True)
class ScoreChange:
    """It is optimistic, since the LF's author has seen the rows that are scored."""

    without: float
    with_it: float
    gain: Estimate


def score_change(workspace: Workspace, preview: Preview) -> ScoreChange | None:
    """Against the task's other LFs alone. None for a preview on a sample, or if too few rows have gold labels."""
    others, task = preview.others, preview.lf.task
    if preview.sample is not None or preview.split is not workspace.split():
        return None
    matrix = np.column_stack([others.matrix, preview.votes.astype(others.matrix.dtype)])
    before = cross_validate(workspace, others, "before draft")
    after = before and cross_validate(workspace, Votes(task, [*others.lfs, preview.lf], matrix), "draft")
    if not (before and after) or not np.array_equal(before.rows, after.rows):
        return None
    gain = paired_difference(task.metric, after.gold, before.predicted[STACK], after.predicted[STACK], len(task.labels))
    return ScoreChange(before.score(), after.score(), gain)
