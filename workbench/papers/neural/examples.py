"""The rows that a stage learns from. All come from `Source`, which knows no row that is held out."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import softmax

from workbench.arrays import NO_LABEL, Floats, Ints, Mask
from workbench.files import digest
from workbench.models.label_model import LabelModel
from workbench.models.member import Lesson, SoftLabels
from workbench.papers.choices import CHOICES_FILE
from workbench.papers.neural.generation import generated
from workbench.papers.neural.learner import Learner
from workbench.papers.neural.stages import Stage
from workbench.papers.related import Related
from workbench.progress import Progress


@dataclass(frozen=True)
class Examples:
    texts: list[str]
    targets: list[Floats]
    """Per task, each row's label probabilities times its weight."""

    def __len__(self) -> int:
        return len(self.texts)

    def __add__(self, other: Self) -> Examples:
        targets = [np.vstack(pair) for pair in zip(self.targets, other.targets, strict=True)]
        return Examples(self.texts + other.texts, targets)

    def take(self, rows: Ints) -> Examples:
        return Examples([self.texts[row] for row in rows], [target[rows] for target in self.targets])

    def labelled(self) -> Examples:
        return self.take(np.flatnonzero(np.hstack(self.targets).any(axis=1)))

    def hardened(self) -> Examples:
        """A tie has no likeliest label, and teaches nothing."""
        tops = [np.isclose(own, own.max(axis=1, keepdims=True)) for own in self.targets]
        weights = [own.sum(axis=1) * (top.sum(axis=1) == 1) for own, top in zip(self.targets, tops, strict=True)]
        return replace(self, targets=[top * own[:, None] for top, own in zip(tops, weights, strict=True)])

    def table(self, balance: bool = False) -> Floats:
        """The tasks side by side, each with a mean weight of one."""
        targets = [own / own.sum(axis=0).clip(min=1) if balance else own for own in self.targets]
        return np.hstack([own * len(self) / max(own.sum(), 1e-9) for own in targets]).astype(np.float32)


class Source:
    def __init__(self, lesson: Lesson, rows: Mask, learner: Learner, progress: Progress) -> None:
        """Of the project's rows it gives out only `rows`, and derives from no others."""
        self._lesson, self._rows, self._learner, self._progress = lesson, np.flatnonzero(rows), learner, progress
        self._shelf, self._tasks = learner.shelf, [task.name for task in learner.tasks]

    def own(self, stage: Stage) -> Examples:
        """A stage's rows, without derived ones. Where there are none, the run gets a note."""
        if stage.learn.startswith("related"):
            examples = self._related()
            lack = "The related set has no other texts with a task and labels of this project's names"
            if not self._shelf.choices.related:
                lack = f'There is no related set (related = "FOLDER" in {CHOICES_FILE})'
        elif stage.learn == "weak":
            weak = self._shelf.once("weak labels", _weak_labels, self._lesson)
            examples, lack = self._project(weak), "No LF of the project votes"
        else:
            examples, lack = self._project(self._lesson.targets), "No row is left to learn from"
        examples = examples.hardened() if stage.hard else examples
        examples = self._drawn(examples if stage.masks_words else examples.labelled(), stage.rows)
        if not examples:
            self._lesson.notes.append(f'{lack}, so the stage learn = "{stage.learn}" was left out.')
        return examples

    def with_derived(self, stage: Stage, own: Examples) -> Examples:
        add, language, derived = stage.add, self._lesson.settings.language, self._drawn(own, 0)
        pivot = "de" if language == "en" else "en"
        if add.translations:
            derived += self._translated(self._drawn(own, add.translations), language, pivot)
        if add.back_translations:
            there = self._translated(self._drawn(own, add.back_translations), language, pivot)
            derived += self._translated(there, pivot, language)
        if add.generated:
            derived += self._generated(own, add.generated)
        if add.pseudo_labels:
            derived += self._pseudo_labelled(add.pseudo_labels, stage.confidence)
        # By chance, a new text may spell a held-out one.
        barred = {"", *self._shelf.train} - {self._shelf.train[row] for row in self._rows}
        return own + derived.take(np.flatnonzero([text not in barred for text in derived.texts]))

    def _project(self, labels: dict[str, SoftLabels]) -> Examples:
        targets: list[Floats] = [labels[task].probabilities * labels[task].weights[:, None] for task in self._tasks]
        return Examples(self._shelf.train, targets).take(self._rows)

    def _related(self) -> Examples:
        if related := self._shelf.once("related", Related.read, self._shelf):
            return Examples(related.texts, [related.labels[task] for task in self._tasks])
        return Examples([], [np.empty((0, size)) for size in self._learner.sizes])

    def _drawn(self, examples: Examples, most: int | None) -> Examples:
        """The same texts tend to be drawn for all members and repeats, so that what is cached serves again."""
        if most is None or len(examples) <= most:
            return examples
        seed = str(self._lesson.settings.seed)
        return examples.take(np.sort(np.argsort([digest(seed, text) for text in examples.texts])[:most]))

    def _translated(self, examples: Examples, source: str, target: str) -> Examples:
        translator = self._shelf.passing_translator(source, target)
        return replace(examples, texts=translator.translate(examples.texts, self._progress))

    def _generated(self, own: Examples, count: int) -> Examples:
        """Each new text is written for the labels of a real row, and gets them."""
        names = [
            np.where(target.any(axis=1), np.array(task.labels)[target.argmax(axis=1)], "-")
            for task, target in zip(self._learner.tasks, own.targets, strict=True)
        ]
        prompts = [" ".join(labels) for labels in zip(*names, strict=True)]
        rows = np.random.default_rng(self._lesson.seed).permutation(len(own))[:count]
        texts = generated(own.texts, prompts, rows, self._shelf, self._lesson.seed, self._progress)
        return replace(own.take(rows), texts=texts)

    def _pseudo_labelled(self, count: int, confidence: float) -> Examples:
        """The learner's own confident labels, for rows here and in the related set that have none."""
        without_gold = np.all([self._lesson.gold[task][self._rows] == NO_LABEL for task in self._tasks], axis=0)
        related = self._related()
        pool = self._project(self._lesson.targets).take(np.flatnonzero(without_gold))
        pool = self._drawn(pool + related.take(np.flatnonzero(~np.hstack(related.targets).any(axis=1))), count)
        if not pool:
            self._lesson.notes.append("All rows have gold labels, so none got a pseudo-label.")
        probabilities = [
            softmax(own, axis=1) if pool else own for own in self._learner.log_odds(pool.texts, self._progress)
        ]
        sure = [own * (own.max(axis=1, keepdims=True) >= confidence) for own in probabilities]
        return Examples(pool.texts, sure).hardened().labelled()


def _weak_labels(lesson: Lesson) -> dict[str, SoftLabels]:
    """What the project's LFs say, without a look at the gold labels."""
    labels = {}
    for task, votes in lesson.project_votes().items():
        model = LabelModel.fit(votes)
        informed = (votes.voters > 0) | model.base.any()
        labels[task] = SoftLabels(softmax(model.log_odds(votes.matrix), axis=1), 1.0 * informed)
    return labels
