"""The ways to combine LFs and members other than the stack. In their evidence, the members are one part."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, Self

import numpy as np
import polars as pl
from scipy.special import softmax

from workbench.arrays import NO_LABEL, Floats, Ints
from workbench.config import Task
from workbench.evaluation.scores import scores
from workbench.labeling.base import LabelingFunction
from workbench.labeling.votes import Votes, tally
from workbench.models.label_model import LabelModel
from workbench.models.member import Reading
from workbench.models.regression import Term, regress
from workbench.models.stack import FEWEST_TO_CALIBRATE, Inputs, Stack
from workbench.models.task_model import FitTask, TaskModel

COMBINED = "combined"
_FEWEST_FOR_SNORKEL = 100
_LEAST_SCALE = 0.05  # at zero the combiner's own label would be lost
_TIE_BREAK = 0.01
_OVERRULING_LEAD = 0.5

type Rule = Literal["vote", "mean", "or", "label_model"]


@dataclass(frozen=True)
class Combiner:
    rule: Rule
    voters: LabelModel
    """For "label_model", of the LFs and then the members. Else of the LFs alone."""

    def scores(self, inputs: Inputs) -> Floats:
        """Per row and label. The highest is the combiner's label."""
        members = np.array(list(inputs.members.values()), np.float64)
        probabilities = softmax(members, axis=2)
        labels = members.shape[2]
        if self.rule == "mean":
            lfs = [softmax(self.voters.log_odds(inputs.votes), axis=1)] if inputs.votes.shape[1] else []
            return np.asarray(np.log(np.mean([*probabilities, *lfs], axis=0) + 1e-9))
        if self.rule == "or":
            return _either(members, tally(inputs.votes, self.lf_weights(inputs.votes.shape[1])))
        ballots = _ballots(inputs)
        decided = (
            self.voters.log_odds(ballots)
            if self.rule == "label_model"
            else tally(ballots, np.ones((ballots.shape[1], labels)))
        )
        scores: Floats = decided + _TIE_BREAK * probabilities.mean(axis=0)
        return scores

    def lf_weights(self, lfs: int) -> Floats:
        """What each LF's vote adds to the score of its label. In a mean of probabilities, no vote adds on its own."""
        weights = self.voters.weights[:lfs]
        if self.rule == "label_model":
            return weights
        counted = np.full_like(weights, self.rule != "mean")
        if self.rule == "or":
            counted[:, 0] = 0
        return counted


@dataclass(frozen=True)
class Combined(TaskModel):
    """Its stack gives the combiner's scores a scale and an intercept, which the offsets undo to pick the label."""

    combiner: Combiner

    @property
    def notes(self) -> list[str]:
        joint = self.combiner.voters.notes if self.combiner.rule == "label_model" else ()
        return [*joint, *(note for note in super().notes if note not in self.label_model.notes)]

    def parts(self, votes: Votes, readings: dict[str, Reading]) -> tuple[Votes, dict[str, Reading]]:
        inputs = Inputs(votes.matrix, {name: reading.log_odds for name, reading in readings.items()})
        terms = np.mean([reading.terms for reading in readings.values()], axis=0)
        unread = pl.concat([reading.unread for reading in readings.values()]).unique("row", maintain_order=True)
        weighed = replace(votes, matrix=np.where(self.stack.lf_weights.any(axis=1), votes.matrix, NO_LABEL))
        return weighed, {COMBINED: Reading(self._beyond_lfs(inputs), terms, unread)}

    def answers(self, inputs: Inputs) -> tuple[Floats, dict[str, Ints]]:
        combined = Inputs(inputs.votes, inputs.members | {COMBINED: self._beyond_lfs(inputs)})
        probabilities, labels = super().answers(combined)
        del labels[COMBINED]
        return probabilities, labels

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        plain = TaskModel.from_json(stored)
        voters = TaskModel.from_json(stored | {"label_model": stored["combiner"]["voters"]}).label_model
        return cls(plain.label_model, plain.stack, None, Combiner(stored["combiner"]["rule"], voters))

    def _beyond_lfs(self, inputs: Inputs) -> Floats:
        """The combiner's scores without what the stack adds for each vote, so that a reason can name the LF."""
        by_lfs = tally(inputs.votes, self.stack.lf_weights) / self.stack.member_weights[COMBINED]
        return self.combiner.scores(inputs) - by_lfs


def combining(rule: Rule, tuned: bool, votes: Votes, inputs: Inputs, read_sample: Callable[[], Inputs]) -> FitTask:
    """What takes the place of `TaskModel.fit`. `inputs` are of all train rows."""
    joint = None
    if rule == "label_model":
        # Members look flawless on the rows that they learned from, so those are the last resort.
        unseen = np.flatnonzero(inputs.unseen)
        sample = inputs.take(unseen) if len(unseen) >= _FEWEST_FOR_SNORKEL else read_sample()
        members = [LabelingFunction(task=votes.task, name=name, language="", kind="member") for name in inputs.members]
        joint = LabelModel.fit(Votes(votes.task, [*votes.lfs, *members], _ballots(sample)))
        if len(np.unique(votes.matrix[votes.matrix != NO_LABEL])) == 1:
            joint = _overruling(joint, len(votes.lfs))
    return partial(_fit, rule, tuned, joint)


def _overruling(model: LabelModel, lfs: int) -> LabelModel:
    """LFs that all vote one way can be judged only by the members, so Snorkel doubts just those that correct them."""
    least = model.weights[lfs:].max(axis=1).sum() + np.ptp(model.base) + _OVERRULING_LEAD
    weights = np.vstack([model.weights[:lfs].clip(min=least), model.weights[lfs:]])
    note = "All LFs vote for one label, so each weighs at least enough to overrule the members."
    return replace(model, weights=weights, notes=(*model.notes, note))


def _fit(
    rule: Rule, tuned: bool, joint: LabelModel | None, task: Task, label_model: LabelModel, inputs: Inputs, gold: Ints
) -> Combined:
    combiner, rows = Combiner(rule, joint or label_model), np.flatnonzero(inputs.unseen)
    if len(np.unique(gold[rows])) < 2:
        rows = rows[:0]
    own, gold = combiner.scores(inputs.take(rows)), gold[rows]
    fitted = regress([Term(own, 1.0, 1.0)], inputs.votes[rows, :0], gold, intercept_spread=1.0, vote_spread=0)
    scale, calibrated = max(float(fitted.terms[0]), _LEAST_SCALE), len(gold) >= FEWEST_TO_CALIBRATE
    shift = _best_shift(own, gold, task) if tuned and calibrated else 0.0
    stack = Stack(
        intercept=fitted.intercept,
        lf_weights=scale * combiner.lf_weights(len(label_model.weights)),
        member_weights={COMBINED: scale},
        offsets=scale * shift - fitted.intercept,
        calibrated=calibrated,
    )
    return Combined(label_model, stack, None, combiner)


def _ballots(inputs: Inputs) -> Ints:
    """The LFs' votes, and the members' as LFs that never abstain."""
    return np.column_stack([inputs.votes, *(log_odds.argmax(axis=1) for log_odds in inputs.members.values())])


def _either(members: Floats, lf_votes: Floats) -> Floats:
    """The first label stands unless an LF or a member names another. Of several, an LF's comes first."""
    second, first = np.moveaxis(np.sort(members, axis=2)[..., -2:, None], 2, 0)
    leads = np.where(members == first, members - second, members - first).max(axis=0)
    leads[:, 0] = 0
    return np.asarray(np.where(lf_votes > 0, leads.max(axis=1, keepdims=True) + lf_votes, leads))


def _best_shift(own: Floats, gold: Ints, task: Task) -> Floats:
    """Moves the labels by how rare each is, as far as scores best. With two, that is a search for the threshold."""
    labels = len(task.labels)
    direction = np.array([0.0, 2.0]) if labels == 2 else -np.log((np.bincount(gold, minlength=labels) + 1) / len(gold))
    shifts: list[Floats] = [step * direction for step in sorted(np.linspace(-1, 1, 41), key=abs)]
    return max(shifts, key=lambda shift: scores(gold, (own + shift).argmax(axis=1), labels)[task.metric])
