"""What the `quick` recipe would score with other LFs, without storing a run."""

import numpy as np

from workbench.arrays import NO_LABEL
from workbench.evaluation.results import TaskResult
from workbench.files import digest
from workbench.labeling.votes import Votes
from workbench.models.label_model import LabelModel
from workbench.models.stack import Inputs
from workbench.models.svc import Svc
from workbench.models.targets import soft_labels
from workbench.runs.folds import folds_of, judged, out_of_fold
from workbench.workspace import Workspace

_WEAK_ROWS = 10_000


def cross_validate(workspace: Workspace, votes: Votes, slot: str = "current") -> TaskResult | None:
    """The out-of-fold answers on train that `train` would store, or None if too few rows have gold labels.

    Of many rows without gold labels the SVC gets a sample, so the answers are then an estimate that comes in seconds.
    Each `slot` remembers its last result. Where all rows have gold labels, no LF changes the SVC, so it is fitted once.
    """
    split, task, seed = workspace.split(), votes.task, workspace.settings.seed

    def compute() -> TaskResult | None:
        gold = split.gold[task.name]
        if len(np.unique(gold[judged(split, task.name)])) < 2:
            return None
        label_model = LabelModel.fit(votes)
        unlabelled = np.random.default_rng(seed).permutation(np.flatnonzero(gold == NO_LABEL))
        rows = np.union1d(np.flatnonzero(gold != NO_LABEL), unlabelled[:_WEAK_ROWS])
        texts = split.rows.texts if len(rows) == len(gold) else split.rows.texts.take(rows)
        targets = soft_labels(votes.take(rows), label_model, gold[rows], texts, seed)
        log_odds = np.full((len(gold), len(task.labels)), np.nan)
        log_odds[rows] = workspace.remembered(
            ("svc", task.name, slot if len(unlabelled) else ""),
            (split, digest(targets.probabilities.tobytes(), targets.weights.tobytes())),
            lambda: Svc.fit(texts, {task.name: targets}, {task.name: folds_of(split)[rows]}, seed)[1][task.name],
        )
        return out_of_fold(task, label_model, Inputs(votes.matrix, {"svc": log_odds}), split)

    version = split, [lf.fingerprint for lf in votes.lfs]
    return workspace.remembered(("cross-validation", task.name, slot), version, compute)
