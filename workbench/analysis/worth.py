"""What each LF adds: to the other LFs, to the trained stack and to the score."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from workbench.analysis.flags import Flag
from workbench.analysis.predictions import current_run
from workbench.analysis.weak_labels import label_model
from workbench.arrays import NO_LABEL, Floats, Ints
from workbench.errors import WorkbenchError
from workbench.evaluation.results import STACK
from workbench.evaluation.scores import Estimate, paired_difference
from workbench.labeling.statistics import LFStatistics, lf_statistics
from workbench.labeling.votes import Votes
from workbench.progress import Progress, silent
from workbench.runs.cross_validation import cross_validate
from workbench.workspace import Workspace


@dataclass(frozen=True)
class Worth:
    statistics: LFStatistics
    weight: float | None
    """The log-odds that one of its votes carries in the label model. None if it never votes."""
    run_weight: float | None
    """The same in the current run's stack, which also learns from gold. None if the run lacks this version of it."""


@dataclass(frozen=True)
class Without:
    """The `quick` model's cross-validated score without one LF."""

    score: float
    gain: Estimate
    """The score with the LF, less that without it."""


@dataclass(frozen=True)
class Overlap:
    lf: str
    other: str
    agree: int
    conflict: int
    share: float
    """Of the rows that `lf` votes on, the share that `other` votes on too."""


def worths(workspace: Workspace, votes: Votes, weighed: bool = True) -> list[Worth]:
    task, run = votes.task, current_run(workspace, votes.task)
    weights = list(label_model(workspace, votes).weights) if weighed else [None] * len(votes.lfs)
    trained = {}
    if run:
        own = [(lf.name, lf.fingerprint) for lf in run.lfs if lf.task.name == task.name]
        trained = dict(zip(own, run.models[task.name].stack.lf_weights, strict=True))
    statistics = lf_statistics(votes, workspace.split().random_gold(task.name))
    return [
        Worth(row, _mean_weight(weight, column), _mean_weight(trained.get((lf.name, lf.fingerprint)), column))
        for lf, row, weight, column in zip(votes.lfs, statistics, weights, votes.matrix.T, strict=True)
    ]


def known_scores(workspace: Workspace, votes: Votes) -> dict[str, Without]:
    """What `scores_without` has worked out for these LFs and gold labels so far."""
    version = workspace.split(), [(lf.name, lf.fingerprint) for lf in votes.lfs]
    return workspace.remembered(("scores without", votes.task.name), version, dict)


def scores_without(workspace: Workspace, votes: Votes, progress: Progress = silent) -> dict[str, Without]:
    """Each score is kept as it arrives, so an interrupted call is taken up where it stopped."""
    task, stage, known = votes.task, "Scoring without each LF", known_scores(workspace, votes)
    progress(stage, 0, len(votes.lfs) + 1)
    whole = cross_validate(workspace, votes)
    if whole is None:
        raise WorkbenchError(
            f'The task "{task.name}" has too few gold labels in train to score. Label random rows first.'
        )
    for place, name in enumerate(votes.names):
        progress(stage, place + 1, len(votes.lfs) + 1)
        if name not in known:
            rest = Votes(task, votes.lfs[:place] + votes.lfs[place + 1 :], np.delete(votes.matrix, place, axis=1))
            # There is no result if this LF alone teaches one of the labels.
            if result := cross_validate(workspace, rest, "without"):
                before, after = result.predicted[STACK], whole.predicted[STACK]
                gain = paired_difference(task.metric, whole.gold, before, after, len(task.labels))
                known[name] = Without(result.score(), gain)
    progress(stage, len(votes.lfs) + 1, len(votes.lfs) + 1)
    return dict(known)


def harm_flags(scores: dict[str, Without]) -> Iterator[Flag]:
    for name, without in scores.items():
        if (gain := without.gain).high < 0:
            rise = f"{-100 * gain.value:.1f} points higher ({-100 * gain.high:.1f} to {-100 * gain.low:.1f})"
            yield Flag(name, "harmful", f"The cross-validated score is {rise} without it. Narrow it or disable it.")


def overlaps(votes: Votes, most: int | None = None) -> list[Overlap]:
    """Each pair of LFs that vote on a common row, both ways round. `most` keeps that many LFs, which overlap most."""
    both, agree, names = votes.shared, votes.agreements, votes.names
    kept = np.zeros(len(names), bool)
    kept[np.argsort(both.diagonal() - both.sum(axis=1), kind="stable")[:most]] = True
    return [
        Overlap(names[a], names[b], int(agree[a, b]), int(both[a, b] - agree[a, b]), float(both[a, b] / both[a, a]))
        for a, b in np.argwhere(both * np.outer(kept, kept)).tolist()
        if a != b
    ]


def _mean_weight(weights: Floats | None, column: Ints) -> float | None:
    cast = column[column != NO_LABEL]
    return float(weights[cast].mean()) if weights is not None and len(cast) else None
