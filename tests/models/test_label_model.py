import logging
import random
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from workbench.arrays import NO_LABEL
from workbench.config import Task
from workbench.labeling.votes import Votes
from workbench.models.label_model import TIE, LabelModel


def fit(matrix, labels=2):
    matrix = np.array(matrix, np.int8)
    task = Task(name="t", labels=list("abcde"[:labels]))
    return LabelModel.fit(Votes(task, [SimpleNamespace(name=f"lf{n}") for n in range(matrix.shape[1])], matrix))


def planted(accuracies, coverage=0.7, labels=2, rows=4000):
    chance = np.random.default_rng(0)
    truth = chance.integers(labels, size=rows)
    shape = rows, len(accuracies)
    wrong = (truth[:, None] + chance.integers(1, labels, shape)) % labels
    votes = np.where(chance.random(shape) < accuracies, truth[:, None], wrong)
    return np.where(chance.random(shape) < coverage, votes, NO_LABEL), truth


def accuracy(model, matrix, truth):
    return (model.log_odds(matrix).argmax(axis=1) == truth).mean()


@pytest.mark.parametrize("labels", [2, 4])
def test_planted_accuracies_are_recovered_and_beat_a_majority(labels):
    matrix, truth = planted([0.92, 0.8, 0.7, 0.6, 0.55], labels=labels)
    model = fit(matrix, labels)
    assert model.method == "snorkel"
    assert np.argsort(-model.weights.mean(axis=1)).tolist() == [0, 1, 2, 3, 4]
    majority = np.argmax([(matrix == label).sum(axis=1) for label in range(labels)], axis=0)
    assert accuracy(model, matrix, truth) > (majority == truth).mean() + 0.02


def test_copies_of_a_weak_lf_count_once():
    matrix, _ = planted([0.9, 0.85, 0.8, 0.55])
    copied = np.hstack([matrix, *[matrix[:, 3:]] * 5])
    model = fit(copied)
    np.testing.assert_allclose(model.log_odds(copied), fit(matrix).log_odds(matrix), atol=1e-6)
    assert 'count as one LF: "lf3", "lf4"' in model.notes[0]


def test_a_dead_lf_changes_nothing_and_gets_no_top_weight():
    matrix, _ = planted([0.9, 0.8, 0.7])
    with_dead = np.hstack([matrix, np.full((len(matrix), 1), NO_LABEL)])
    model = fit(with_dead)
    np.testing.assert_allclose(model.log_odds(with_dead), fit(matrix).log_odds(matrix))
    assert model.weights[3].max() < model.weights[0].min()
    assert '"lf3"' in model.notes[0]


def test_with_two_lfs_a_vote_takes_over_and_says_why():
    model = fit([[0, -1], [-1, 1], [0, 1], [-1, -1]])
    assert model.method == "vote"
    assert "needs three different LFs" in model.notes[0]
    assert model.labels(np.array([[0, -1], [-1, 1], [0, 1], [-1, -1]])).tolist() == [0, 1, TIE, NO_LABEL]


def test_in_a_vote_the_rarer_lf_wins_a_conflict():
    assert fit([[0, -1]] * 20 + [[0, 1]]).labels(np.array([[0, 1]])).tolist() == [1]


def test_one_sided_lfs_leave_silent_rows_to_the_other_label():
    matrix = np.where(np.random.default_rng(0).random((200, 4)) < 0.1, 1, NO_LABEL)
    model = fit(matrix)
    assert model.log_odds(matrix).argmax(axis=1).tolist() == (matrix == 1).any(axis=1).tolist()
    assert 'No LF votes "a"' in model.notes[-1]


def test_two_hundred_lfs_that_always_vote_give_finite_weights():
    matrix, truth = planted([0.7] * 200, coverage=1, rows=500)
    model = fit(matrix)
    assert np.isfinite(model.weights).all()
    assert accuracy(model, matrix, truth) == 1


def test_no_vote_ever_counts_against_its_own_label():
    for accuracies in ([0.9, 0.9, 0.9, 0.9, 0.1], [0.9, 0.9, 0.9, 0.1, 0.1]):
        assert (fit(planted(accuracies)[0]).weights > 0).all()
    assert "inverted" in fit(planted(accuracies)[0]).notes[0]


def test_without_lfs_every_row_is_silent():
    assert fit(np.empty((3, 0))).labels(np.empty((3, 0), int)).tolist() == [NO_LABEL] * 3


def test_a_fit_neither_reads_nor_changes_global_state():
    matrix, _ = planted([0.9, 0.8, 0.7], coverage=0.1)

    def draws_after(seed, work):
        random.seed(seed), np.random.seed(seed), torch.manual_seed(seed)
        result = work()
        return result, (random.random(), np.random.random(), torch.rand(1).item())

    handlers = list(logging.root.handlers)
    (first, draws), (second, _) = draws_after(1, lambda: fit(matrix)), draws_after(2, lambda: fit(matrix))
    assert first.method == "snorkel"
    assert draws == draws_after(1, lambda: None)[1]
    assert (first.weights == second.weights).all()
    assert logging.root.handlers == handlers
