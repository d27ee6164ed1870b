import numpy as np
import pytest
from scipy.special import softmax

from workbench.config import Task
from workbench.labeling.base import LabelingFunction
from workbench.labeling.votes import Votes
from workbench.models.label_model import LabelModel
from workbench.models.stack import Inputs
from workbench.papers.combiners import combining
from workbench.papers.neural.kinds import NeuralKind


def fitted(rule, members, matrix=None, gold=None, tuned=False):
    """The model, and its probabilities and labels for the rows that it was fitted on. Members give probabilities."""
    rows, labels = np.shape(members[0])
    task = Task.parse({"name": "t", "labels": list("abc"[:labels])}, "")
    matrix = np.empty((rows, 0), int) if matrix is None else np.array(matrix)
    lfs = [LabelingFunction(task=task, name=f"lf{at}", language="en", kind="x") for at in range(matrix.shape[1])]
    votes, inputs = Votes(task, lfs, matrix), Inputs(matrix, {f"m{at}": np.log(own) for at, own in enumerate(members)})
    judged = np.arange(0 if gold is None else rows)
    fit = combining(rule, tuned, votes, inputs, lambda: inputs)
    model = fit(task, LabelModel.fit(votes), inputs.take(judged), judged if gold is None else np.array(gold))
    probabilities, answers = model.answers(inputs)
    return model, probabilities, answers["stack"].tolist()


def binary(*flagged):
    return np.column_stack([1 - np.array(flagged), flagged])


def test_vote_mean_and_or_decide_differently():
    members = [binary(0.99, 0.01, 0.4), binary(0.4, 0.6, 0.4), binary(0.4, 0.6, 0.4)]
    assert fitted("vote", members)[2] == [0, 1, 0]
    assert fitted("mean", members)[2] == [1, 0, 0]
    assert fitted("or", members)[2] == [1, 1, 0]
    assert fitted("mean", members)[1][:, 1] == pytest.approx([1.79 / 3, 1.21 / 3, 0.4])


def test_a_tied_vote_goes_to_the_surer_member_and_an_lf_is_one_vote():
    members = [binary(0.9, 0.6), binary(0.4, 0.1)]
    assert fitted("vote", members)[2] == [1, 0]
    assert fitted("vote", members, [[0], [1]])[2] == [0, 1]


def test_or_takes_any_label_but_the_first_and_an_lfs_before_a_members():
    member = np.array([[0.98, 0.01, 0.01], [0.1, 0.1, 0.8], [0.1, 0.1, 0.8], [0.5, 0.4, 0.1]])
    assert fitted("or", [member], [[1], [0], [1], [-1]])[2] == [1, 2, 1, 0]


def test_the_label_model_learns_which_member_to_believe():
    random = np.random.default_rng(0)
    gold = random.integers(2, size=4000)
    said = [np.where(random.random(4000) < accuracy, gold, 1 - gold) for accuracy in (0.95, 0.8, 0.6, 0.6)]
    model, _, labels = fitted("label_model", [binary(*(0.2 + 0.6 * own)) for own in said])
    best, good, *weak = model.combiner.voters.weights.mean(axis=1)
    assert model.combiner.voters.method == "snorkel"
    assert min(best, good) > max(weak)
    assert np.mean(labels == gold) > 0.85


def test_rare_lfs_of_one_label_overrule_a_member_that_they_never_agree_with():
    matrix = np.full((400, 3), -1)
    matrix[np.arange(30), np.arange(30) % 3] = 1
    labels = fitted("label_model", [binary(*[0.1] * 300, *[0.9] * 100)], matrix)[2]
    assert labels == [1] * 30 + [0] * 270 + [1] * 100


def test_calibration_moves_the_probabilities_and_only_a_tuned_threshold_the_labels():
    member, gold = binary(*[0.1] * 500, *[0.4] * 500), [0] * 450 + [1] * 450 + [0] * 100
    model, probabilities, labels = fitted("mean", [member], gold=gold)
    assert probabilities[[0, -1], 1] == pytest.approx([0.1, 0.8], abs=0.03)
    assert (set(labels), model.stack.calibrated) == ({0}, True)
    assert fitted("mean", [member], gold=gold, tuned=True)[2] == [0] * 500 + [1] * 500


def test_a_member_that_is_always_wrong_still_keeps_its_label():
    assert fitted("vote", [binary(*[0.1, 0.9] * 50)], gold=[1, 0] * 50)[2] == [0, 1] * 50


def test_repeats_are_averaged_or_vote():
    fits = np.log([binary(0.99, 0.3, np.nan), binary(0.4, np.nan, np.nan), binary(0.4, np.nan, np.nan)])
    mean, vote = (NeuralKind(kind="neural", join=join).joined(fits) for join in ("mean", "vote"))
    assert mean[0].argmax() == 1
    assert softmax(vote[:2], axis=1)[:, 1] == pytest.approx([0.4, 0.3])
    assert np.isnan(vote[2]).all()
