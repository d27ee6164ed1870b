"""The scikit-learn member: a classifier per task, on the features and with the parameters that a search chose."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np

from workbench.arrays import Floats, Ints, Mask
from workbench.config import Settings, Task
from workbench.metrics import METRICS, Counts
from workbench.models.member import Lesson, Reading
from workbench.papers.estimators import Classifier
from workbench.papers.features import Features, Matrix
from workbench.papers.readings import wordless
from workbench.papers.shelf import Shelf
from workbench.progress import Progress, silent
from workbench.text.texts import Texts
lazy from workbench.papers.kinds import SklearnKind, Trial

_SEARCH_FOLDS = 5
_CHOSEN = "chosen.json"


@dataclass(frozen=True)
class TaskClassifier:
    trial: Trial
    features: Features
    classifier: Classifier


@dataclass(frozen=True)
class Classical:
    shelf: Shelf
    tasks: dict[str, TaskClassifier]

    @classmethod
    def fit(cls, kind: SklearnKind, lesson: Lesson, progress: Progress) -> tuple[Self, dict[str, Floats]]:
        """Alone it is cross-fitted, search included. As one of several repeats it keeps to its holdout."""
        shelf, trials = Shelf.for_lesson(lesson), kind.drawn_trials(lesson.seed)
        variants = [kind.tried(trial) for trial in trials]
        fits = [Features.fit(variant.features, shelf, progress) for variant in variants]
        held_out = lesson.held_out & (not kind.cross_fitted)
        tasks, log_odds = {}, {}
        for name, task in lesson.settings.tasks.items():
            search = _Search(task, lesson, variants, [matrix for _, matrix in fits], ~held_out, progress)
            best = search.best(frozenset())
            tasks[name] = TaskClassifier(trials[best], fits[best][0], search.fitted(best, frozenset()))
            log_odds[name] = own = np.full((len(held_out), len(task.labels)), np.nan)
            if held_out.any():
                own[held_out] = tasks[name].classifier.log_odds(fits[best][1][held_out], len(task.labels))
            elif name in lesson.folds:
                for fold in np.unique(search.folds).tolist():
                    rows, without = search.folds == fold, frozenset([fold])
                    own[rows] = search.answers(search.best(without), without)[rows]
        return cls(shelf, tasks), dict(log_odds)

    @classmethod
    def load(cls, kind: SklearnKind, folder: Path, settings: Settings) -> Self:
        shelf, tasks = Shelf.for_member(folder, settings), {}
        for at, (task, trial) in enumerate(json.loads((folder / _CHOSEN).read_bytes()).items()):
            features = Features.load(kind.tried(trial).features, shelf, folder / str(at))
            tasks[task] = TaskClassifier(trial, features, Classifier.load(folder / f"{at}.skops"))
        return cls(shelf, tasks)

    def save(self, folder: Path) -> None:
        folder.mkdir()
        chosen = {task: own.trial for task, own in self.tasks.items()}
        (folder / _CHOSEN).write_text(json.dumps(chosen, indent=1), encoding="utf-8")
        for at, own in enumerate(self.tasks.values()):
            own.features.save(folder / str(at))
            own.classifier.save(folder / f"{at}.skops")
        self.shelf.save(folder)

    def read(self, texts: Texts, progress: Progress = silent) -> dict[str, Reading]:
        normal, log_odds = texts.normal.to_list(), {}
        matrices: dict[str, Matrix] = {}
        for task, own in self.tasks.items():
            labels, key = len(self.shelf.settings.tasks[task].labels), repr([b.block for b in own.features.blocks])
            if normal and key not in matrices:
                matrices[key] = own.features.transform(normal, progress)
            log_odds[task] = own.classifier.log_odds(matrices[key], labels) if normal else np.empty((0, labels))
        return wordless(log_odds, texts)


class _Search:
    """Cross-validation for one task. The fit without two folds serves the search for each of them."""

    def __init__(
        self,
        task: Task,
        lesson: Lesson,
        variants: list[SklearnKind],
        matrices: list[Matrix],
        allowed: Mask,
        progress: Progress,
    ) -> None:
        self._task, self._variants, self._matrices, self._seed = task, variants, matrices, lesson.seed
        self._progress = progress
        self._labels, weights = lesson.targets[task.name].hardened()
        self._weights = weights * allowed
        self.folds: Ints = lesson.folds.get(task.name, (lesson.position * _SEARCH_FOLDS).astype(int))
        self.answers = cache(self._answers)

    def best(self, without: frozenset[int]) -> int:
        """The variant that scores best with no look at these folds."""
        if len(self._variants) == 1:
            return 0
        scores = []
        for variant in range(len(self._variants)):
            self._progress(f"Searching parameters for {self._task.name}", variant + 1, len(self._variants))
            chosen = np.zeros(len(self.folds), int)
            for fold in set(self.folds.tolist()) - without:
                rows = self.folds == fold
                chosen[rows] = self.answers(variant, without | {fold})[rows].argmax(axis=1)
            scores.append(self._score(chosen, self._weights * ~np.isin(self.folds, list(without))))
        return int(np.argmax(scores))

    def fitted(self, variant: int, without: frozenset[int]) -> Classifier:
        kind = self._variants[variant]
        rows = np.flatnonzero((self._weights > 1e-9) & ~np.isin(self.folds, list(without)))
        if kind.rows and len(rows) > kind.rows:
            rows = np.random.default_rng(self._seed).permutation(rows)
            rows = rows[np.argsort(self._weights[rows] < 1, kind="stable")][: kind.rows]  # gold first
        lesson = self._matrices[variant][rows], self._labels[rows], self._weights[rows]
        return Classifier.fit(kind.classifier, kind.parameters, *lesson, self._seed)

    def _answers(self, variant: int, without: frozenset[int]) -> Floats:
        """Log-odds for the rows of these folds, from a fit on the others."""
        rows, labels = np.isin(self.folds, list(without)), len(self._task.labels)
        log_odds = np.full((len(rows), labels), np.nan, np.float32)
        log_odds[rows] = self.fitted(variant, without).log_odds(self._matrices[variant][rows], labels)
        return log_odds

    def _score(self, chosen: Ints, weights: Floats) -> float:
        sides = (chosen, weights * (chosen == self._labels)), (chosen, weights), (self._labels, weights)
        counts = (np.bincount(labels, own, len(self._task.labels)) for labels, own in sides)
        return float(METRICS[self._task.metric](Counts(*counts)))
