"""Fits a recipe to a split: the label models, then the members, then each task's stack."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from workbench.arrays import Floats
from workbench.config import Settings
from workbench.data.rows import Split
from workbench.evaluation.results import TaskResult
from workbench.labeling.votes import Votes
from workbench.models.ensemble import fit_repeated
from workbench.models.label_model import LabelModel
from workbench.models.member import Lesson, Member, MemberKind
from workbench.models.stack import Inputs
from workbench.models.targets import require_two_labels, soft_labels
from workbench.models.task_model import TaskModel
from workbench.progress import Progress
from workbench.runs.folds import folds_of, holdout, judged, out_of_fold
from workbench.runs.recipe import Recipe
from workbench.workspace import Workspace

_SAMPLE_ROWS = 2000  # enough to match a task's expected shares


@dataclass(frozen=True)
class Fitted:
    members: dict[str, Member]
    models: dict[str, TaskModel]
    results: dict[str, TaskResult]
    notes: list[str]


def fit(
    workspace: Workspace, settings: Settings, split: Split, votes: dict[str, Votes], recipe: Recipe, progress: Progress
) -> Fitted:
    label_models, targets, notes = {}, {}, recipe.notes
    for done, (name, gold) in enumerate(split.gold.items()):
        progress("Fitting the label model", done, len(votes))
        label_models[name] = LabelModel.fit(votes[name])
        teachers = votes[name], label_models[name]
        if recipe.borrows_lfs(name, gold) and (borrowed := workspace.votes()[name]).lfs:
            notes.append(f"{name}: too few rows have gold labels, so the members learn from the project's LFs too.")
            teachers = borrowed, LabelModel.fit(borrowed)
        require_two_labels(*teachers, gold)
        if recipe.members:
            targets[name] = soft_labels(*teachers, gold, split.rows.texts, settings.seed)
    progress("Fitting the label model", len(votes), len(votes))

    lesson = Lesson(
        root=workspace.root,
        settings=settings,
        texts=split.rows.texts,
        gold=split.gold,
        targets=targets,
        project_votes=workspace.votes,
        position=split.position,
        folds={task: folds_of(split) for task in targets if len(judged(split, task))},
        held_out=holdout(split),
        seed=settings.seed,
        notes=notes,
    )
    members: dict[str, Member] = {}
    log_odds: dict[str, dict[str, Floats]] = {}
    for name, kind in recipe.members.items():
        with recipe.locating(name):
            members[name], log_odds[name] = fit_repeated(kind, _turns(lesson, split, kind), progress)

    models, results, sample = {}, {}, _sampler(members, votes, split, settings.seed)
    for name, task in settings.tasks.items():
        inputs = Inputs(votes[name].matrix, {member: own[name] for member, own in log_odds.items()})
        fit_task, rows = recipe.task_fit(votes[name], inputs, sample), judged(split, name)
        models[name] = model = fit_task(task, label_models[name], inputs.take(rows), split.gold[name][rows])
        if task.share and not model.stack.calibrated and recipe.combine == "stack":
            models[name] = replace(model, stack=model.stack.with_shares(task, sample(name)))
        if result := out_of_fold(task, label_models[name], inputs, split, fit_task):
            results[name] = result
        notes += [f"{name}: {note}" for note in model.notes]
    return Fitted(members, models, results, list(dict.fromkeys(notes)))


def _turns(lesson: Lesson, split: Split, kind: MemberKind) -> list[Lesson]:
    """A lesson for each of a member's repeats."""
    return [
        replace(
            lesson,
            seed=(lesson.seed + turn) % 2**32,
            turn=turn,
            held_out=holdout(split, turn, kind.repeat) if kind.repeat_over == "folds" else lesson.held_out,
        )
        for turn in range(kind.repeat)
    ]


def _sampler(members: dict[str, Member], votes: dict[str, Votes], split: Split, seed: int) -> Callable[[str], Inputs]:
    """Gives a task's inputs on random rows. Few runs need them, so the members read only when it is called."""

    @cache
    def by_task() -> dict[str, Inputs]:
        rows = np.random.default_rng(seed).permutation(len(split.rows))[:_SAMPLE_ROWS]
        read = {name: member.read(split.rows.texts.take(rows)) for name, member in members.items()}
        return {
            task: Inputs(own.matrix[rows], {name: read[name][task].log_odds for name in read})
            for task, own in votes.items()
        }

    return lambda task: by_task()[task]
