"""Scores a run on a project's gold labels."""

from collections.abc import Iterator
from typing import Final, Literal

from workbench.config import SETTINGS_FILE
from workbench.errors import WorkbenchError
from workbench.evaluation.decisions import Decisions
from workbench.evaluation.results import STACK, Evaluation, TaskResult
from workbench.progress import Progress, silent
from workbench.runs.run import Run
from workbench.wording import quoted
from workbench.workspace import Workspace

OUT_OF_FOLD: Final = "out-of-fold"


def scored_split(workspace: Workspace, split: str | None) -> Literal["dev", "test", "out-of-fold"]:
    """Dev if the project has one, else out of fold. The test split is scored only when it is named."""
    if split == "dev" or (not split and workspace.settings.data.dev):
        return "dev"
    if split == "test":
        return "test"
    if split and split != OUT_OF_FOLD:
        raise WorkbenchError(f'"{split}" cannot be scored. Use {quoted(["dev", "test", OUT_OF_FOLD])}.')
    return OUT_OF_FOLD


def evaluate(workspace: Workspace, run: Run, split: str | None = None, progress: Progress = silent) -> Evaluation:
    split = scored_split(workspace, split)
    if split == OUT_OF_FOLD:
        results = run.out_of_fold
        notes = ["The LFs' authors saw these rows, so what the LFs gain here is optimistic."] if run.lfs else []
        if not all(kind.cross_fitted for kind in run.recipe.members.values()):
            if not results and any(run.manifest.gold_rows.values()):
                raise WorkbenchError(
                    "Too few rows have gold labels: none of them was held out from training. "
                    "Label more random rows, name a dev split, or score a run of `--recipe quick`."
                )
            notes.append("Only the held-out rows are scored, since a member trained on the others.")
    else:
        _require_same_tasks(workspace, run)
        results, notes = run.results(workspace.split(split), progress), []
    if not results:
        raise WorkbenchError(
            f"There are no gold labels to score {'out of fold' if split == OUT_OF_FOLD else f'in the {split} split'}. "
            f"Name a dev split with gold labels in {SETTINGS_FILE}, or label random rows and train again."
        )
    notes += [f"{task}: {note}" for task in run.settings.tasks for note in _task_notes(results.get(task))]
    baseline_notes = {task: note for task, result in results.items() if (note := _baseline_note(run, task, result))}
    bands = {
        task: Decisions(cutoffs, results[task], split == OUT_OF_FOLD)
        for task, cutoffs in run.cutoffs().items()
        if task in results
    }
    return Evaluation(run.id, split, results, notes, bands, baseline_notes)


def _task_notes(result: TaskResult | None) -> Iterator[str]:
    if result is None:
        yield "there are no gold labels to score."
    elif len(set(result.predicted[STACK].tolist())) == 1:
        yield "the stack gives every row the same label."


def _baseline_note(run: Run, task: str, result: TaskResult) -> str | None:
    if not run.manifest.members or not any(lf.task.name == task for lf in run.lfs):
        return None
    if not run.manifest.gold_rows[task]:
        return "there is no baseline without LFs, since train has no gold labels to learn from instead."
    if "no_lfs" in result.predicted and run.manifest.gold_rows[task] < run.manifest.rows:
        return "the members learned from the LFs where gold labels are missing, so the gain over no LFs is understated."
    return None


def _require_same_tasks(workspace: Workspace, run: Run) -> None:
    for name, task in run.settings.tasks.items():
        if name not in workspace.settings.tasks or workspace.settings.tasks[name].labels != task.labels:
            raise WorkbenchError(
                f'The run "{run.id}" has a task "{name}" with the labels {quoted(task.labels, "and")}, '
                f"and {SETTINGS_FILE} no longer does. Train again."
            )
