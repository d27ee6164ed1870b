"""What the stack, its members and the baselines said on rows with gold labels."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from workbench.arrays import Floats, Ints
from workbench.config import Task
from workbench.evaluation.scores import estimate, paired_difference, scores
from workbench.wording import percent, sentence
lazy from workbench.evaluation.decisions import Decisions

type DecisionsByTask = dict[str, Decisions]  # a dataclass evaluates its annotations, but not an alias

STACK = "stack"


@dataclass(frozen=True)
class TaskResult:
    task: Task
    rows: Ints
    """Positions in the split."""
    gold: Ints
    probabilities: Floats
    """The stack's."""
    predicted: dict[str, Ints]
    """The labels of the stack, then of "label_model" and each member, then of the baselines "vote" and "no_lfs"."""

    def score(self) -> float:
        """The stack's, in the task's metric."""
        return scores(self.gold, self.predicted[STACK], len(self.task.labels))[self.task.metric]

    def calibration_error(self, bins: int = 10) -> float:
        """The mean gap between the likeliest label's probability and how often it is right."""
        confidence = self.probabilities.max(axis=1)
        gaps = confidence - (self.probabilities.argmax(axis=1) == self.gold)
        return float(np.abs(np.bincount((confidence * bins).astype(int).clip(max=bins - 1), gaps)).sum() / len(gaps))

    def by_label(self) -> dict[str, dict[str, Any]]:
        """The stack's scores for each label. One is None where no row has the label, or none gets it."""
        found = {}
        for index, label in enumerate(self.task.labels):
            has, gets = self.gold == index, self.predicted[STACK] == index
            rows, predicted, right = int(has.sum()), int(gets.sum()), int((has & gets).sum())
            found[label] = {
                "rows": rows,
                "predicted": predicted,
                "precision": right / predicted if predicted else None,
                "recall": right / rows if rows else None,
                "f1": 2 * right / (rows + predicted) if rows + predicted else None,
            }
        return found

    def label_table(self) -> list[dict[str, str]]:
        """`by_label`, for display."""
        return [
            {"Label": label, "Gold rows": f"{own['rows']:,}", "Predicted": f"{own['predicted']:,}"}
            | {name.capitalize(): percent(own[name]) for name in ("precision", "recall", "f1")}
            for label, own in self.by_label().items()
        ]

    def summary(self) -> dict[str, Any]:
        """Plain values. Intervals are of the task's metric, and `stack_gain` is paired."""
        metric, labels = self.task.metric, len(self.task.labels)
        systems: dict[str, dict[str, Any]] = {}
        for name, predicted in self.predicted.items():
            interval = estimate(metric, self.gold, predicted, labels)
            systems[name] = {**scores(self.gold, predicted, labels), "interval": [interval.low, interval.high]}
            if name != STACK:
                gain = paired_difference(metric, self.gold, predicted, self.predicted[STACK], labels)
                systems[name]["stack_gain"] = vars(gain)
        return {
            "rows": len(self.gold),
            "metric": metric,
            "calibration_error": self.calibration_error(),
            "scores": systems,
            "labels": self.by_label(),
        }


@dataclass(frozen=True)
class Evaluation:
    run: str
    split: str
    """Either "dev", "test" or "out-of-fold", which is on train."""
    tasks: dict[str, TaskResult]
    notes: list[str]
    bands: DecisionsByTask = field(default_factory=dict)
    """Of the tasks that have some."""
    baseline_notes: dict[str, str] = field(default_factory=dict)
    """By task, for reports that show the baseline without LFs."""

    @property
    def all_notes(self) -> list[str]:
        return self.notes + [f"{task}: {note}" for task, note in self.baseline_notes.items()]

    def summary(self) -> dict[str, Any]:
        tasks = {name: result.summary() for name, result in self.tasks.items()}
        for name, decisions in self.bands.items():
            tasks[name]["bands"] = decisions.summary()
        return {"run": self.run, "split": self.split, "tasks": tasks, "notes": self.all_notes}


def notes_for(task: str, tasks: Iterable[str], notes: Iterable[str]) -> list[str]:
    """Those on this task, without its name, and those on none. The name stands first, or after some recipes' names."""
    naming = re.compile(rf"(?:^|(?<=: ))({'|'.join(map(re.escape, tasks))}): ")
    kept = []
    for note in notes:
        if not (named := naming.search(note)):
            kept.append(note)
        elif named[1] == task:
            kept.append(note[: named.start()] + sentence(note[named.end() :]))
    return kept
