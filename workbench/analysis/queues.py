"""Which train rows to label next."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
lazy from scipy.special import softmax

from workbench.arrays import NO_LABEL, Floats, Ints, Mask
from workbench.config import Task
from workbench.workspace import Workspace
lazy from workbench.analysis.weak_labels import label_model
lazy from workbench.models.stack import Inputs, Stack
lazy from workbench.models.svc import Svc
lazy from workbench.models.targets import require_two_labels, soft_labels
lazy from workbench.runs.folds import folds_of, judged

_POOL = 4000  # rows that a model is fitted on and picks from, so that a batch takes seconds on any data


@dataclass(frozen=True)
class Pick:
    row: int
    hint: str = ""
    """Why it was picked, where knowing that cannot sway a first judgement."""


type Picker = Callable[[Workspace, Task, Mask], list[Pick]]
"""Given the rows that may be picked, ranks some of them, best first."""


def random_rows(workspace: Workspace, task: Task, allowed: Mask) -> list[Pick]:
    """Rows from targeted queues are drawn too: without them the sample would lack the hard cases."""
    split = workspace.split()
    return [
        Pick(int(row)) for row in _drawn(allowed & ((split.gold[task.name] == NO_LABEL) | split.targeted[task.name]))
    ]


def informative_rows(workspace: Workspace, task: Task, allowed: Mask) -> list[Pick]:
    """Rows without a gold label whose two likeliest labels are closest."""
    pool = _drawn(allowed & (workspace.split().gold[task.name] == NO_LABEL))
    second, first = np.sort(_probabilities(workspace, task, pool), axis=1)[:, -2:].T
    return [Pick(int(row)) for row in pool[np.argsort(first - second)]]


def mislabelled_rows(workspace: Workspace, task: Task, allowed: Mask) -> list[Pick]:
    """Rows whose gold label a model that has not seen them doubts most, unless they had a second look already."""
    split = workspace.split()
    checked = workspace.gold.origins(task.name, split.rows).eq_missing("targeted").to_numpy()
    pool = _drawn(allowed & (split.gold[task.name] != NO_LABEL) & ~checked)
    probabilities, gold = _probabilities(workspace, task, pool), split.gold[task.name][pool]
    guesses = probabilities.argmax(axis=1)
    return [
        Pick(int(pool[place]), f"the model says {task.labels[guesses[place]]} ({probabilities[place].max():.0%})")
        for place in np.argsort(probabilities[np.arange(len(pool)), gold])
        if guesses[place] != gold[place]
    ]


PICKERS: dict[str, Picker] = {"random": random_rows, "informative": informative_rows, "mislabelled": mislabelled_rows}


def _drawn(candidates: Mask) -> Ints:
    """Unseeded, so that two people seldom get the same rows."""
    rows = np.flatnonzero(candidates)
    return np.random.default_rng().choice(rows, min(len(rows), _POOL), replace=False)


def _probabilities(workspace: Workspace, task: Task, pool: Ints) -> Floats:
    """Of a fresh `quick` model on the pool and the gold rows, whose SVC answers out of fold."""
    if not len(pool):
        return np.empty((0, len(task.labels)))
    split, votes, name = workspace.split(), workspace.votes()[task.name], task.name
    gold, model = split.gold[name], label_model(workspace, votes)
    require_two_labels(votes, model, gold)
    rows = np.union1d(pool, _drawn(gold != NO_LABEL))
    votes, texts, seed = votes.take(rows), split.rows.texts.take(rows), workspace.settings.seed
    targets = {name: soft_labels(votes, model, gold[rows], texts, seed)}
    _, log_odds = Svc.fit(texts, targets, {name: folds_of(split)[rows]}, seed)
    inputs = Inputs(votes.matrix, {"svc": log_odds[name]})
    known = np.flatnonzero(np.isin(rows, judged(split, name)))
    stack = Stack.fit(task, model, inputs.take(known), gold[rows[known]])
    probabilities: Floats = softmax(stack.log_odds(inputs.take(np.searchsorted(rows, pool))), axis=1)
    return probabilities
