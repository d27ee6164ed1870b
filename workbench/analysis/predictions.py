"""What the current run says about the rows of train."""

import numpy as np

from workbench.arrays import NO_LABEL, Ints, Mask
from workbench.config import Task
from workbench.errors import WorkbenchError
from workbench.evaluation.results import STACK, TaskResult
from workbench.progress import Progress, part_of, silent
from workbench.runs import storage
from workbench.runs.manifest import data_hash
from workbench.runs.run import Run
from workbench.runs.store import RunStore
from workbench.workspace import Workspace

_BATCH = 20_000
_BATCH_WITH_BERT = 500


def current_run(workspace: Workspace, task: Task) -> Run | None:
    """None if there is no run, or if it was trained before the task had its labels."""
    store = RunStore(workspace.root)
    if store.current() is None:
        return None
    folder = store.path()
    run = workspace.remembered("run", folder, lambda: Run(folder))
    known = run.settings.tasks.get(task.name)
    return run if known and known.labels == task.labels else None


def stored_result(workspace: Workspace, run: Run, task: Task) -> TaskResult | None:
    """The run's out-of-fold answers, if train and its gold labels are still what it was trained on."""
    split = workspace.split()

    def load() -> dict[str, TaskResult]:
        return storage.load_results(run.folder, run.settings) if run.manifest.data_hash == data_hash(split) else {}

    return workspace.remembered("stored results", (run, split), load).get(task.name)


def predicted(workspace: Workspace, task: Task, needed: Mask, progress: Progress = silent) -> Ints:
    """The current run's labels, at least for the needed rows. Out of fold where it can: a model recalls its gold.

    Batches are kept as they finish, so an interrupted call is taken up where it stopped.
    """
    run, split = current_run(workspace, task), workspace.split()
    if run is None:
        raise WorkbenchError(
            f'No run predicts the task "{task.name}". Train one with `workbench train --recipe quick`.'
        )

    def known() -> Ints:
        labels = np.full(len(split.rows), NO_LABEL, np.int16)
        if result := stored_result(workspace, run, task):
            labels[result.rows] = result.predicted[STACK]
        return labels

    labels = workspace.remembered(("predicted", task.name), (run, split), known)
    missing = np.flatnonzero(needed & (labels == NO_LABEL))
    size = _BATCH_WITH_BERT if run.manifest.encoder else _BATCH
    for start in range(0, len(missing), size):
        rows = missing[start : start + size]
        inputs = run.inputs(split.rows.take(rows), part_of(progress, "Predicting", start, len(rows), len(missing)))
        labels[rows] = run.models[task.name].answers(inputs[task.name])[1][STACK]
    return labels
