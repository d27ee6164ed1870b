"""All that a run learns for one task beside its members: the label model and the stack."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
from scipy.special import softmax

from workbench.arrays import Floats, Ints
from workbench.config import Task
from workbench.labeling.votes import Votes, tally
from workbench.models.label_model import LabelModel
from workbench.models.member import Reading
from workbench.models.stack import Inputs, Stack


@dataclass(frozen=True)
class TaskModel:
    label_model: LabelModel
    stack: Stack
    stack_without_lfs: Stack | None
    """A baseline: the same members, stacked alone. It needs gold labels."""

    @classmethod
    def fit(cls, task: Task, label_model: LabelModel, inputs: Inputs, gold: Ints) -> Self:
        no_lfs = LabelModel(np.zeros(len(task.labels)), label_model.weights[:0], "vote", ())
        baseline = Stack.fit(task, no_lfs, _without_lfs(inputs), gold) if inputs.members and len(gold) else None
        return cls(label_model, Stack.fit(task, label_model, inputs, gold), baseline)

    @property
    def notes(self) -> list[str]:
        uncalibrated = "Its probabilities are uncalibrated: too few random rows have gold labels."
        return [*self.label_model.notes, *([] if self.stack.calibrated else [uncalibrated])]

    def parts(self, votes: Votes, readings: dict[str, Reading]) -> tuple[Votes, dict[str, Reading]]:
        """The votes and the readings that the stack adds up."""
        return votes, readings

    def answers(self, inputs: Inputs) -> tuple[Floats, dict[str, Ints]]:
        """The stack's probabilities, and the labels of the stack, each of its parts and the baselines."""
        log_odds = self.stack.log_odds(inputs)
        parts = {"label_model": self.label_model.log_odds(inputs.votes), **inputs.members}
        parts["vote"] = tally(inputs.votes, np.ones_like(self.label_model.weights))
        commoner = 1e-9 * self.stack.intercept  # wins ties, and rows without a vote
        labels = {"stack": self.stack.labels(log_odds)}
        labels |= {name: (part + commoner).argmax(axis=1) for name, part in parts.items()}
        if baseline := self.stack_without_lfs:
            labels["no_lfs"] = baseline.labels(baseline.log_odds(_without_lfs(inputs)))
        return softmax(log_odds, axis=1), labels

    def to_json(self) -> dict[str, Any]:
        def plain(fields: list[tuple[str, Any]]) -> dict[str, Any]:
            return {key: value.tolist() if isinstance(value, np.ndarray) else value for key, value in fields}

        return asdict(self, dict_factory=plain)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        labels = len(stored["stack"]["intercept"])

        def arrays(fields: dict[str, Any]) -> dict[str, Any]:
            vectors = {key: np.array(fields[key]) for key in fields.keys() & {"base", "intercept", "offsets"}}
            tables = {key: np.reshape(fields[key], (-1, labels)) for key in fields.keys() & {"weights", "lf_weights"}}
            return fields | vectors | tables

        baseline = stored["stack_without_lfs"] and Stack(**arrays(stored["stack_without_lfs"]))
        return cls(LabelModel(**arrays(stored["label_model"])), Stack(**arrays(stored["stack"])), baseline)


type FitTask = Callable[[Task, LabelModel, Inputs, Ints], TaskModel]
"""`TaskModel.fit`, or what a recipe puts in its place."""


def _without_lfs(inputs: Inputs) -> Inputs:
    return Inputs(inputs.votes[:, :0], inputs.members)
