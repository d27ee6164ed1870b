"""Which rows are kept from which fit, and the stack's out-of-fold answers."""

import numpy as np

from workbench.arrays import NO_LABEL, Ints, Mask
from workbench.config import Task
from workbench.data.rows import Split
from workbench.evaluation.results import TaskResult
from workbench.models.label_model import LabelModel
from workbench.models.stack import Inputs
from workbench.models.task_model import FitTask, TaskModel

FOLDS = 5
_HOLDOUT_SHARE = 0.15
_LARGEST_HOLDOUT = 3000  # gold rows; more would not change BERT's one weight


def judged(split: Split, task: str) -> Ints:
    """The rows whose gold label may set weights and scores."""
    return np.flatnonzero(split.random_gold(task) != NO_LABEL)


def folds_of(split: Split) -> Ints:
    return (split.position * FOLDS).astype(np.int8)


def holdout(split: Split, turn: int = 0, turns: int = 1) -> Mask:
    """The rows that BERT does not train on: the same slice of every fold, and another on each turn of an ensemble."""
    most_gold = max(len(judged(split, task)) for task in split.gold)
    share = min(_HOLDOUT_SHARE, 1 / turns, _LARGEST_HOLDOUT / most_gold) if most_gold else 0
    place = split.position * FOLDS % 1
    return (place >= 1 - (turn + 1) * share) & (place < 1 - turn * share)


def out_of_fold(
    task: Task, label_model: LabelModel, inputs: Inputs, split: Split, fit: FitTask = TaskModel.fit
) -> TaskResult | None:
    """Answers for the gold rows that no member trained on, each from a stack fitted without its fold."""
    rows = judged(split, task.name)
    inputs, gold, folds = inputs.take(rows), split.gold[task.name][rows], folds_of(split)[rows]
    unseen = inputs.unseen
    if not unseen.any():
        return None

    probabilities = np.zeros((len(rows), len(task.labels)))
    predicted: dict[str, Ints] = {}
    for fold in np.unique(folds[unseen]):
        rest, scored = np.flatnonzero(folds != fold), np.flatnonzero(unseen & (folds == fold))
        model = fit(task, label_model, inputs.take(rest), gold[rest])
        probabilities[scored], answers = model.answers(inputs.take(scored))
        for name, labels in answers.items():
            predicted.setdefault(name, np.zeros(len(rows), np.int16))[scored] = labels
    predicted = {name: labels[unseen] for name, labels in predicted.items()}
    return TaskResult(task, rows[unseen], gold[unseen], probabilities[unseen], predicted)
