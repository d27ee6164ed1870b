"""A run's scores on one task, with the way back to the rows behind them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from workbench.arrays import NO_LABEL, Ints
from workbench.data.rows import Rows
from workbench.errors import WorkbenchError
from workbench.evaluation.comparison import Comparison
from workbench.evaluation.results import STACK, Evaluation, TaskResult, notes_for
from workbench.progress import Progress, silent
from workbench.runs.evaluating import OUT_OF_FOLD, evaluate
from workbench.runs.run import Run
from workbench.wording import sentence
from workbench.workspace import Workspace


@dataclass(frozen=True)
class Scorecard:
    run: str
    result: TaskResult
    notes: list[str]
    source: Rows | None
    """The split's rows, or None if they are no longer those that the run was trained on."""
    baseline_note: str = ""

    @cached_property
    def summary(self) -> dict[str, Any]:
        return self.result.summary()

    @property
    def rows(self) -> Rows:
        if self.source is None:
            raise WorkbenchError(f'The train files have changed since the run "{self.run}". Train again to see rows.')
        return self.source

    def cell(self, gold: int, predicted: int) -> Ints:
        """The places in `result` of one cell of the confusion matrix, the surest predictions first."""
        places = np.flatnonzero((self.result.gold == gold) & (self.result.predicted[STACK] == predicted))
        return places[np.argsort(-self.result.probabilities[places, predicted], kind="stable")]

    def votes(self, run: Run, rows: Ints) -> list[dict[str, str]]:
        """For each of these rows, the label by LF. The LFs are the run's, which may no longer be the project's."""
        votes = run.votes(self.rows.take(rows), allow_missing=True)[self.result.task.name]
        return [
            {name: votes.task.labels[vote] for name, vote in zip(votes.names, row, strict=True) if vote != NO_LABEL}
            for row in votes.matrix.tolist()
        ]

    def against(self, before: Scorecard) -> Comparison:
        if before.rows is not self.rows:
            raise WorkbenchError("The runs were scored on different splits. Choose the same for both.")
        return Comparison.of(before.result, self.result)


def scorecard(workspace: Workspace, folder: Path, task: str, split: str, progress: Progress = silent) -> Scorecard:
    """Of the run in `folder`."""
    source = workspace.split("test" if split == "test" else "dev" if split == "dev" else "train")

    def compute() -> dict[str, Scorecard]:
        run = Run(folder, bands={})
        evaluation = with_sampling_notes(workspace, run, evaluate(workspace, run, split, progress))
        rows = None if split == OUT_OF_FOLD and not _same_rows(workspace, run, evaluation) else source.rows
        cards = {}
        for name, result in evaluation.tasks.items():
            notes = notes_for(name, run.settings.tasks, evaluation.notes)
            cards[name] = Scorecard(run.id, result, notes, rows, sentence(evaluation.baseline_notes.get(name, "")))
        return cards

    cards = workspace.remembered(("scorecards", folder, split), source, compute)
    if task not in cards:
        raise WorkbenchError(
            f'The run "{folder.name}" has no gold labels of "{task}" to score. Label random rows and train again.'
        )
    return cards[task]


def with_sampling_notes(workspace: Workspace, run: Run, evaluation: Evaluation) -> Evaluation:
    """Says so where scores on train rest on gold labels that were not drawn at random."""
    if evaluation.split != OUT_OF_FOLD or not workspace.gold.files() or not _same_rows(workspace, run, evaluation):
        return evaluation
    notes = [f"{name}: {note}" for name, own in evaluation.tasks.items() for note in _sampling_notes(workspace, own)]
    return replace(evaluation, notes=evaluation.notes + notes)


def _sampling_notes(workspace: Workspace, result: TaskResult) -> Iterator[str]:
    split, task = workspace.split(), result.task.name
    known = result.rows[split.gold[task][result.rows] == result.gold]  # and not corrected after the run
    origins = workspace.gold.origins(task, split.rows).gather(known)
    if imported := (origins == "import").sum():
        yield f"{imported:,} of the scored labels were imported, not drawn at random, so scores may not hold elsewhere."
    if checked := (origins == "targeted").sum():
        yield f"{checked:,} of the scored labels were picked for a second look, not at random, which flatters scores."
    if aimed := split.targeted[task].sum():
        yield f"{aimed:,} of the gold labels came from targeted queues, not at random, so they are not scored."


def _same_rows(workspace: Workspace, run: Run, evaluation: Evaluation) -> bool:
    """A run keeps positions and gold labels but no texts. So the labels must agree, save those given in the project."""
    split = workspace.split()
    if run.manifest.rows != len(split.rows) or not evaluation.tasks.keys() <= split.gold.keys():
        return False
    for task, result in evaluation.tasks.items():
        differing = result.rows[split.gold[task][result.rows] != result.gold]
        if len(differing) and workspace.gold.origins(task, split.rows).gather(differing).has_nulls():
            return False
    return True
