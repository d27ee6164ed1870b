"""Trains several recipes on the same folds, and scores them on the same rows."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from workbench.arrays import NO_LABEL
from workbench.config import SETTINGS_FILE
from workbench.errors import WorkbenchError
from workbench.evaluation.results import Evaluation
from workbench.progress import Progress, silent
from workbench.runs.evaluating import OUT_OF_FOLD, evaluate, scored_split
from workbench.runs.manifest import Manifest
from workbench.runs.recipe import Recipe, find_recipe
from workbench.runs.reuse import project_state, reusable_run
from workbench.runs.run import Run
from workbench.runs.standings import Entrant, Standings, TaskStandings
from workbench.runs.store import RunStore
from workbench.runs.training import train
from workbench.wording import quoted
from workbench.workspace import Workspace


def compare(
    workspace: Workspace,
    names: Sequence[str],
    split: str | None = None,
    progress: Progress = silent,
    *,
    retrain: bool = False,
) -> Standings:
    """On dev if the project has one, else out of fold. New runs are kept, and none of them becomes current."""
    recipes, split = checked_recipes(workspace.root, names), _checked_split(workspace, split)
    for recipe in recipes:  # a missing extra is named now, and not after hours
        recipe.in_project(workspace.root, workspace.settings)
    rows, state = workspace.split().rows.hashes, project_state(workspace)
    entrants, faults, later = [], {}, []
    for place, recipe in enumerate(recipes, 1):
        try:
            if project_state(workspace) != state:
                later.append(recipe.name)
            within = _prefixed(progress, f"{recipe.name} ({place} of {len(recipes)})")
            entrants.append(_entrant(workspace, recipe, retrain, within))
        except WorkbenchError as fault:  # the others may still train for hours, with nobody watching
            faults[recipe.name] = fault
    if faults:
        kept = " The other runs are kept, and the next comparison reuses them." if entrants else ""
        raise WorkbenchError(f"{quoted(faults, 'and')} failed. {next(iter(faults.values()))}{kept}")

    runs = {entrant.name: Run(RunStore(workspace.root).path(entrant.run)) for entrant in entrants}
    labels = {repr({name: task.labels for name, task in run.settings.tasks.items()}) for run in runs.values()}
    if later and (len(labels) > 1 or not np.array_equal(rows, workspace.split().rows.hashes)):
        raise WorkbenchError("The rows or the tasks changed during the comparison. Start it again.")
    tasks, notes = _scored(
        {name: evaluate(workspace, run, split, _prefixed(progress, name)) for name, run in runs.items()}
    )
    if later:
        notes.append(f"The gold labels, LFs or settings changed before {quoted(later, 'and')} trained. Compare again.")
    standings = Standings(created=datetime.now(UTC), split=split, recipes=entrants, tasks=tasks, notes=notes)
    standings.save(workspace.root)
    return standings


def checked_recipes(root: Path, names: Sequence[str]) -> list[Recipe]:
    recipes = [find_recipe(root, name) for name in dict.fromkeys(names)]
    if len(recipes) < 2:
        raise WorkbenchError("A comparison needs two different recipes or more, as in `workbench compare quick full`.")
    return recipes


def _checked_split(workspace: Workspace, split: str | None) -> str:
    """Refuses before any training what could not be scored after it."""
    split = scored_split(workspace, split)
    if split == OUT_OF_FOLD:
        gold = [workspace.split().random_gold(task) for task in workspace.settings.tasks]
    else:
        gold = list(workspace.split(split).gold.values())
    if all((labels == NO_LABEL).all() for labels in gold):
        raise WorkbenchError(
            f"There are no gold labels to compare on ({split}). "
            f"Name a dev split with gold labels in {SETTINGS_FILE}, or label random rows."
        )
    return split


def _entrant(workspace: Workspace, recipe: Recipe, retrain: bool, progress: Progress) -> Entrant:
    reused = None if retrain else reusable_run(workspace, recipe)
    run = reused or Manifest.read(train(workspace, recipe, progress, comparison=True))
    return Entrant(name=recipe.name, run=run.id, seconds=run.seconds, reused=reused is not None)


def _scored(evaluations: dict[str, Evaluation]) -> tuple[dict[str, TaskStandings], list[str]]:
    tasks, notes = {}, []
    for task in dict.fromkeys(task for evaluation in evaluations.values() for task in evaluation.tasks):
        results = {name: own.tasks[task] for name, own in evaluations.items() if task in own.tasks}
        if len(results) < len(evaluations) or not (standings := TaskStandings.of(results)):
            notes.append(f"{task}: no row with a gold label can be scored for all recipes.")
            continue
        tasks[task] = standings
        if standings.rows < (most := max(len(result.rows) for result in results.values())):
            notes.append(
                f"{task}: only {standings.rows:,} of {most:,} rows were held out from all recipes. "
                "A dev split would give narrower intervals."
            )
    if not tasks:
        raise WorkbenchError(f"No row can be scored for all recipes. Name a dev split in {SETTINGS_FILE}.")
    for note in dict.fromkeys(note for own in evaluations.values() for note in own.notes):
        owners = [name for name, evaluation in evaluations.items() if note in evaluation.notes]
        notes.append(note if len(owners) == len(evaluations) else f"{', '.join(owners)}: {note}")
    return tasks, notes


def _prefixed(progress: Progress, prefix: str) -> Progress:
    return lambda stage, done, total: progress(f"{prefix}: {stage}", done, total)
