"""The stack: one task's prediction as a sum of log-odds."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import softmax

from workbench.arrays import Floats, Ints, Mask
from workbench.config import Task
from workbench.labeling.votes import tally
from workbench.metrics import METRICS, Counts
from workbench.models.label_model import LabelModel
from workbench.models.regression import Term, regress

FEWEST_TO_CALIBRATE = 20
_THRESHOLD_ROWS = 20_000
_FLAG_WEIGHT = 5.0  # enough for an entry that train never had, against an SVC that is sure of the rest
_DOUBT = 1.0


@dataclass(frozen=True)
class Inputs:
    """What the stack sees of some rows."""

    votes: Ints
    members: dict[str, Floats]
    """Each member's log-odds. In training they are NaN on the rows that the member learned from."""

    @property
    def unseen(self) -> Mask:
        """The rows that no member learned from."""
        unseen = np.ones(len(self.votes), bool)
        for log_odds in self.members.values():
            unseen &= np.isfinite(log_odds[:, 0])
        return unseen

    def take(self, rows: Ints) -> Inputs:
        return Inputs(self.votes[rows], {name: log_odds[rows] for name, log_odds in self.members.items()})


@dataclass(frozen=True)
class Stack:
    intercept: Floats
    lf_weights: Floats
    """Per LF and label: its share of the label model, plus what gold says about it."""
    member_weights: dict[str, float]
    offsets: Floats
    """Thresholds: added to the log-odds to pick the label, but not to the probabilities."""
    calibrated: bool

    @classmethod
    def fit(cls, task: Task, label_model: LabelModel, inputs: Inputs, gold: Ints) -> Self:
        """Learns from gold rows only; with none, the defaults are the stack."""
        if len(np.unique(gold)) < 2:  # no random sample has a single label
            inputs, gold = inputs.take(np.arange(0)), gold[:0]
        # Rare LFs need every gold row, so they are weighed first, beside the SVC.
        voters = [(label_model, 0.2, 0.2) if inputs.members else (label_model, 1.0, 0.5)]
        if inputs.members and label_model.flagged_share:
            # The fewer counter-examples the LFs give a member, the less its "no" counts against a flag.
            voters.append((_flags(label_model), label_model.flagged_share**2, 0.4))
        terms = [Term(voter.log_odds(inputs.votes), default, spread) for voter, default, spread in voters]
        terms += [Term(inputs.members["svc"], 1.0, 0.4)] if "svc" in inputs.members else []
        first = regress(terms, inputs.votes, gold, intercept_spread=1.0, vote_spread=0.4)
        weighed = [(voter, weight) for (voter, *_), weight in zip(voters, first.terms, strict=False)]
        stack = cls(
            intercept=first.intercept + sum(weight * voter.base for voter, weight in weighed),
            lf_weights=first.votes + sum(weight * voter.weights for voter, weight in weighed),
            member_weights=dict(zip(["svc"], first.terms[len(voters) :].tolist(), strict=False)),
            offsets=np.zeros(len(task.labels)),
            calibrated=False,
        )
        if others := [name for name in inputs.members if name != "svc"]:
            holdout = np.flatnonzero(inputs.unseen)
            inputs, gold = inputs.take(holdout), gold[holdout]
            stack = stack._joined_by(others, inputs, gold)
        if len(gold) < FEWEST_TO_CALIBRATE:
            return stack
        return replace(stack, calibrated=True, offsets=_offsets(stack.log_odds(inputs), task))

    def with_shares(self, task: Task, inputs: Inputs) -> Self:
        """Moves the intercept until the mean probabilities of these rows are the task's expected shares."""
        log_odds, shift = self.log_odds(inputs), np.zeros(len(task.labels))
        for _ in range(100):
            shift += np.log(np.divide(task.expected_shares or 1, softmax(log_odds + shift, axis=1).mean(axis=0)))
        return replace(self, intercept=self.intercept + shift, offsets=_offsets(log_odds + shift, task))

    def log_odds(self, inputs: Inputs) -> Floats:
        members = sum(weight * inputs.members[name] for name, weight in self.member_weights.items())
        return self.intercept + tally(inputs.votes, self.lf_weights) + members

    def labels(self, log_odds: Floats) -> Ints:
        labels: Ints = np.argmax(log_odds + self.offsets, axis=1)
        return labels

    def _joined_by(self, members: list[str], inputs: Inputs, gold: Ints) -> Self:
        """Weighs members that may have only a holdout against the stack so far."""
        terms = [Term(self.log_odds(inputs), 0.45, 0.2)]
        terms += [Term(inputs.members[name], 0.6 / len(members), 0.2) for name in members]
        second = regress(terms, inputs.votes[:, :0], gold, intercept_spread=0.15, vote_spread=0)
        kept, *added = second.terms.tolist()
        earlier = {name: kept * weight for name, weight in self.member_weights.items()}
        return replace(
            self,
            intercept=kept * self.intercept + second.intercept,
            lf_weights=kept * self.lf_weights,
            member_weights=earlier | dict(zip(members, added, strict=True)),
        )


def _flags(label_model: LabelModel) -> LabelModel:
    """A voter that hears only the votes for the flagged label, and doubts the label without one."""
    weights = np.outer(1 / np.array(label_model.copies), [0, _FLAG_WEIGHT])
    return replace(label_model, base=np.array([_DOUBT, 0]), weights=weights)


def _offsets(log_odds: Floats, task: Task) -> Floats:
    """The thresholds with the best expected score under the probabilities, which is steadier than the best seen."""
    log_odds = log_odds[:: len(log_odds) // _THRESHOLD_ROWS + 1]
    probabilities = softmax(log_odds, axis=1)
    labels, actual = len(task.labels), probabilities.sum(axis=0)
    # Two labels have one threshold. More are shifted together, by how rare each is.
    direction = np.array([0, 3]) if labels == 2 else -np.log(actual / actual.sum() + 1e-9)

    def expected(strength: float) -> float:
        chosen = np.argmax(log_odds + strength * direction, axis=1)
        right = np.bincount(chosen, probabilities[np.arange(len(chosen)), chosen], labels)
        return float(METRICS[task.metric](Counts(right, np.bincount(chosen, minlength=labels), actual)))

    strengths = sorted(np.linspace(-1, 1, 61), key=abs)  # of equals, the smallest wins
    offsets: Floats = max(strengths, key=expected) * direction
    return offsets
