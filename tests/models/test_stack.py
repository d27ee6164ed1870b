import numpy as np
import pytest
from scipy.special import expit, softmax

from workbench.config import Task
from workbench.models.label_model import LabelModel
from workbench.models.stack import Inputs, Stack

TASK = Task(name="t", labels=["ok", "bad"])
LABEL_MODEL = LabelModel(np.zeros(2), np.ones((2, 2)), "vote", ())


def world(rows=20_000):
    """True log-odds: -1, plus half the SVC's, plus 2 for the first LF. The second LF is noise."""
    chance = np.random.default_rng(0)
    margin, votes = chance.normal(0, 2, rows), np.where(chance.random((rows, 2)) < 0.1, 1, -1)
    truth = -1 + margin / 2 + 2 * (votes[:, 0] == 1)
    return Inputs(votes, {"svc": np.c_[0 * margin, margin]}), (chance.random(rows) < expit(truth)).astype(int), truth


def test_planted_weights_are_recovered():
    inputs, gold, _ = world()
    stack = Stack.fit(TASK, LABEL_MODEL, inputs, gold)
    assert stack.calibrated
    assert np.diff(stack.intercept)[0] == pytest.approx(-1, abs=0.05)
    assert stack.member_weights["svc"] == pytest.approx(0.5, abs=0.03)
    assert stack.lf_weights[:, 1] == pytest.approx([2, 0], abs=0.15)


@pytest.mark.parametrize("gold", [[], [1] * 30])
def test_without_a_usable_sample_the_defaults_are_the_stack(gold):
    stack = Stack.fit(TASK, LABEL_MODEL, world()[0].take(np.arange(len(gold))), np.array(gold, int))
    assert (stack.calibrated, stack.member_weights, stack.intercept.tolist()) == (False, {"svc": 1}, [0, 0])


def test_bert_is_weighed_on_its_holdout_alone():
    inputs, gold, truth = world()
    noise = np.random.default_rng(1).normal(0, 2, len(gold))
    weights = []
    for margin in (noise, truth + 3 * (gold - 0.5) + noise):
        bert = np.c_[0 * margin, margin]
        bert[3000:] = np.nan
        stack = Stack.fit(TASK, LABEL_MODEL, Inputs(inputs.votes, inputs.members | {"bert": bert}), gold)
        weights.append(stack.member_weights["bert"])
    assert weights[0] < 0.06 < 0.5 < weights[1]


def test_the_metric_moves_the_threshold_but_not_the_probabilities():
    inputs, gold, _ = world()
    stacks = [
        Stack.fit(Task(name="t", labels=["ok", "bad"], metric=m), LABEL_MODEL, inputs, gold) for m in ("accuracy", "f1")
    ]
    np.testing.assert_allclose(*(stack.log_odds(inputs) for stack in stacks))
    thresholds = [expit(-stack.offsets[1]) for stack in stacks]
    # The best threshold for F1 is half the F1 that it reaches.
    flagged = stacks[1].labels(stacks[1].log_odds(inputs))
    assert thresholds == pytest.approx([0.5, (flagged & gold).sum() / (flagged.sum() + gold.sum())], abs=0.025)


def test_expected_shares_set_the_intercept():
    task, inputs = Task(name="t", labels=["ok", "bad"], share={"bad": 0.1}), world()[0]
    stack = Stack.fit(task, LABEL_MODEL, inputs.take(np.arange(0)), np.array([], int)).with_shares(task, inputs)
    assert softmax(stack.log_odds(inputs), axis=1)[:, 1].mean() == pytest.approx(0.1, abs=1e-3)
