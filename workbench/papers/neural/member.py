"""The neural members: a network for all tasks or one for each, taught in stages."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self, cast

import numpy as np
import torch
from safetensors import SafetensorError

from workbench.arrays import Ints, Mask
from workbench.config import Settings, Task
from workbench.models.encoder.tuning import Plan
from workbench.models.member import Lesson, Reading
from workbench.papers.neural.classifier import Classifier
from workbench.papers.neural.descent import Stopping, descend, seeded, staged
from workbench.papers.neural.examples import Examples, Source
from workbench.papers.neural.kinds import ConcatKind, NetworkKind, NeuralKind, TextToTextKind
from workbench.papers.neural.learner import Learner
from workbench.papers.neural.masking import adapt
from workbench.papers.neural.stages import Stage
from workbench.papers.neural.text_to_text import TextToText
from workbench.papers.readings import wordless
from workbench.papers.shelf import Shelf
from workbench.papers.steps import cleaned
from workbench.progress import Progress, silent
from workbench.text.hub import model_source
from workbench.text.texts import Texts

_WATCHED_SHARE = 0.1
_WATCHED_SLICES = 37  # a prime, so that the slices fall anywhere in the folds and holdouts
_FEWEST_WATCHED = 10


@dataclass(frozen=True)
class Neural:
    learners: list[Learner]

    @classmethod
    def fit(cls, kind: NetworkKind, lesson: Lesson, progress: Progress) -> Self:
        with seeded(lesson.seed):
            groups = _task_groups(kind, lesson.settings)
            return cls([_taught(kind, tasks, lesson, ~lesson.held_out, progress) for tasks in groups])

    @classmethod
    def load(cls, kind: NetworkKind, folder: Path, settings: Settings) -> Self:
        shelf = Shelf.for_member(folder, settings)
        return cls(
            [
                TextToText(kind, tasks, shelf, str(folder / str(at)))
                if isinstance(kind, TextToTextKind)
                else Classifier.load(cast(NeuralKind | ConcatKind, kind), tasks, shelf, folder / str(at))
                for at, tasks in enumerate(_task_groups(kind, settings))
            ]
        )

    def save(self, folder: Path) -> None:
        folder.mkdir()
        try:
            for at, learner in enumerate(self.learners):
                learner.save(folder / str(at))
            self.learners[0].shelf.save(folder)
        except SafetensorError as error:  # how its writer reports a full disk
            raise OSError(str(error)) from error

    def read(self, texts: Texts, progress: Progress = silent) -> dict[str, Reading]:
        log_odds = {
            task.name: own
            for learner in self.learners
            for task, own in zip(learner.tasks, learner.log_odds(texts.normal.to_list(), progress), strict=True)
        }
        return wordless(log_odds, texts)


def _task_groups(kind: NetworkKind, settings: Settings) -> list[list[Task]]:
    tasks = list(settings.tasks.values())
    return [tasks] if kind.tasks == "joint" else [[task] for task in tasks]


def _taught(kind: NetworkKind, tasks: list[Task], lesson: Lesson, rows: Mask, progress: Progress) -> Learner:
    """A new learner that has been through its stages, on these rows at most."""
    shelf, watched = Shelf.for_lesson(lesson), _watched(kind, tasks, lesson) & rows
    learner: Learner
    if isinstance(kind, TextToTextKind):
        learner = TextToText(kind, tasks, shelf, model_source(kind.encoders(lesson.settings)[0], lesson.root))
    else:
        kinds = kind.parts.values() if isinstance(kind, ConcatKind) else []
        parts = [cast(Classifier, _taught(part, tasks, lesson, rows & ~watched, progress)) for part in kinds]
        learner = Classifier.new(cast(NeuralKind | ConcatKind, kind), tasks, shelf, parts, progress)

    source = Source(lesson, rows & ~watched, learner, progress)
    for number, stage in enumerate(kind.stages, 1):
        if not (own := source.own(stage)):
            continue
        examples = source.with_derived(stage, own)
        plan = _plan(kind, stage, learner, len(examples), lesson)
        if isinstance(learner, Classifier) and isinstance(kind, NeuralKind) and learner.network and stage.masks_words:
            pretrained = model_source(lesson.settings.encoder(kind.encoder), lesson.root)
            adapt(learner.network, pretrained, cleaned(examples.texts, kind.text, shelf), plan, progress)
            continue
        stopping = None
        if kind.patience and watched.any() and number == len(kind.stages):
            stopping = _stopping(kind.patience, learner, Source(lesson, watched, learner, progress).own(Stage()), stage)
        _learn(learner, examples, stage, plan, stopping, progress)
    return learner


def _watched(kind: NetworkKind, tasks: list[Task], lesson: Lesson) -> Mask:
    """The rows that decide when to stop. They are not the holdout, which would then flatter the member."""
    shift = np.random.default_rng(lesson.seed).random()
    labelled = np.any([lesson.targets[task.name].weights > 0 for task in tasks], axis=0)
    watched: Mask = ((lesson.position * _WATCHED_SLICES + shift) % 1 < _WATCHED_SHARE) & ~lesson.held_out
    return watched & bool(kind.patience and (watched & labelled).sum() >= _FEWEST_WATCHED)


def _plan(kind: NetworkKind, stage: Stage, learner: Learner, rows: int, lesson: Lesson) -> Plan:
    bert = lesson.settings.bert
    return Plan(
        epochs=stage.epochs or (1 if stage.masks_words else bert.epochs_for(rows)),
        learning_rate=stage.learning_rate or kind.learning_rate or learner.learning_rate,
        batch_size=kind.batch_size or bert.batch_size,
        seed=lesson.seed,
    )


def _stopping(patience: int, learner: Learner, watched: Examples, stage: Stage) -> Stopping | None:
    if not watched:
        return None
    prepared, table = learner.prepare(watched.texts), torch.from_numpy(watched.table(stage.balance))
    return Stopping(patience, lambda: float(learner.loss(torch.from_numpy(learner.apply_to(prepared, learner)), table)))


def _learn(
    learner: Learner, examples: Examples, stage: Stage, plan: Plan, stopping: Stopping | None, progress: Progress
) -> None:
    prepared, table, device = learner.prepare(examples.texts, progress), examples.table(stage.balance), learner.device

    def loss(rows: Ints) -> torch.Tensor:
        return learner.loss(learner(prepared, rows), device.tensor(table[rows]))

    report = staged(progress, f"Learning {len(examples):,} {stage.learn} labels", device)
    descend(learner, learner.groups(), prepared.stream.sequences, loss, plan, device, report, stopping)
