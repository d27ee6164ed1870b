"""The result of a comparison: several recipes' scores on the same rows."""

from datetime import datetime
from functools import reduce
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import BaseModel, ValidationError

from workbench.arrays import Ints
from workbench.evaluation.results import STACK, TaskResult
from workbench.evaluation.scores import Estimate, estimate, paired_difference, scores
from workbench.files import write_text
from workbench.workspace import CACHE_FOLDER

_LATEST = f"{CACHE_FOLDER}/comparison.json"


class Entrant(BaseModel, frozen=True):
    name: str
    run: str
    seconds: float
    """How long it trained."""
    reused: bool


class Standing(BaseModel, frozen=True):
    score: Estimate
    """In the task's metric."""
    gain: Estimate | None
    """Over the first recipe, paired."""
    metrics: dict[str, float]


class TaskStandings(BaseModel, frozen=True):
    metric: str
    rows: int
    scores: dict[str, Standing]

    @classmethod
    def of(cls, results: dict[str, TaskResult]) -> Self | None:
        """On the rows that all recipes were scored on, if there are any."""
        first = next(iter(results.values()))
        rows: Ints = reduce(np.intersect1d, (result.rows for result in results.values()))
        if not len(rows):
            return None
        metric, labels, gold = first.task.metric, len(first.task.labels), first.gold[np.isin(first.rows, rows)]
        answers = {name: result.predicted[STACK][np.isin(result.rows, rows)] for name, result in results.items()}
        baseline = next(iter(answers.values()))
        standings = {
            name: Standing(
                score=estimate(metric, gold, own, labels),
                gain=None if own is baseline else paired_difference(metric, gold, baseline, own, labels),
                metrics=scores(gold, own, labels),
            )
            for name, own in answers.items()
        }
        return cls(metric=metric, rows=len(rows), scores=standings)


class Standings(BaseModel, frozen=True):
    created: datetime
    split: str
    recipes: list[Entrant]
    tasks: dict[str, TaskStandings]
    notes: list[str]

    @classmethod
    def latest(cls, root: Path) -> Self | None:
        try:
            return cls.model_validate_json((root / _LATEST).read_bytes())
        except OSError, ValidationError:
            return None

    def save(self, root: Path) -> None:
        write_text(root / _LATEST, self.model_dump_json())

    def summary(self) -> dict[str, Any]:
        return self.model_dump(mode="json")
