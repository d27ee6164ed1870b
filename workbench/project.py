"""The facade that the app, the command line and scripts all call."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Unpack, get_args

import numpy as np
lazy import pandas as pd

from workbench.config import Settings, SplitName, edit_settings
from workbench.data.loading import frame_rows, split_files
from workbench.data.reconfiguring import reconfigure
from workbench.data.writing import write_table
from workbench.errors import WorkbenchError
from workbench.labeling.statistics import LFStatistics, lf_statistics
from workbench.progress import Progress, silent
from workbench.runs.recipe import DEFAULT_RECIPE, find_recipe
from workbench.runs.store import RunStore
from workbench.wording import quoted
from workbench.workspace import Workspace
lazy from workbench.analysis.audit.report import Audit, audit
lazy from workbench.analysis.editor import Editor
lazy from workbench.analysis.inspector import Inspector
lazy from workbench.analysis.labeler import Labeler
lazy from workbench.analysis.overview import Overview, overview
lazy from workbench.analysis.scorecard import Scorecard, scorecard, with_sampling_notes
lazy from workbench.analysis.vote_matrix import VoteMatrix
lazy from workbench.analysis.weak_labels import weak_labels
lazy from workbench.evaluation.results import Evaluation
lazy from workbench.explain.explanation import Explanation
lazy from workbench.review.review import Review
lazy from workbench.runs.comparing import compare
lazy from workbench.runs.evaluating import evaluate
lazy from workbench.runs.export import ExportOptions, export_predictions, export_votes
lazy from workbench.runs.jobs import Jobs
lazy from workbench.runs.run import Run
lazy from workbench.runs.standings import Standings
lazy from workbench.runs.training import train
lazy from workbench.runs.work import vote_table


class Project:
    """A project folder. Its files are the truth, so every call sees them as they are now."""

    def __init__(self, root: str | Path = ".") -> None:
        self.root = Path(root).expanduser().resolve()
        self.workspace = Workspace(self.root)
        self.runs = RunStore(self.root)
        Settings.load(self.root)  # a folder that is no project fails here, not at first use

    def __repr__(self) -> str:
        return f"Project({str(self.root)!r})"

    @property
    def settings(self) -> Settings:
        return self.workspace.settings

    @property
    def editor(self) -> Editor:
        """Drafts, previews and saves LFs and lexicons."""
        return Editor(self.workspace)

    @property
    def inspector(self) -> Inspector:
        """Searches the rows, judges the LFs and suggests new ones."""
        return Inspector(self.workspace)

    @property
    def labeler(self) -> Labeler:
        """Queues rows for gold labels, and stores them."""
        return Labeler(self.workspace)

    @property
    def review(self) -> Review:
        """Checks, compares and commits LFs."""
        return Review(self.workspace)

    @property
    def jobs(self) -> Jobs:
        """Training in a process of its own."""
        return Jobs(self.workspace)

    def configure(self, changes: Mapping[tuple[str, ...], object]) -> None:
        """Changes settings such as `("tasks", "toxic", "metric")`, unless train would no longer load."""
        reconfigure(self.root, changes)

    def set_bands(self, task: str, **targets: Any) -> None:
        """Takes `precision`, `recall`, `review` and `flagged`. With none, it removes the task's bands."""
        given = {key: value for key, value in targets.items() if value is not None}
        edit_settings(self.root, {("tasks", self.settings.task(task).name, "bands"): given or None})

    def overview(self, task: str) -> Overview:
        """Label balance, lengths, duplicates and overlap between splits."""
        return overview(self.workspace, self.settings.task(task))

    def statistics(self) -> list[LFStatistics]:
        """Of each enabled LF, on train."""
        gold = self.workspace.split().random_gold
        return [row for task, votes in self.workspace.votes().items() for row in lf_statistics(votes, gold(task))]

    def votes(self, frame: pd.DataFrame, *, text: str | None = None, allow_missing: bool = False) -> pd.DataFrame:
        """`id`, and a column `<task>/<name>` per LF with the label or nothing, under the frame's own index."""
        table = vote_table(self.settings, self.workspace.lfs(), frame_rows(frame, self.settings, text), allow_missing)
        return table.to_pandas().set_axis(frame.index)

    def vote_matrix(self, task: str, rows: SplitName | pd.DataFrame = "train") -> VoteMatrix:
        """One task's votes on a split or a frame, as Snorkel's classes take them."""
        return VoteMatrix.of(self.workspace, task, rows)

    def votes_file(self, source: str | Path, target: str | Path, **options: Unpack[ExportOptions]) -> int:
        """Writes the votes in the format of the target's extension, and returns the number of rows."""
        return export_votes(self.workspace, Path(source), Path(target), protected=self.data_files(), **options)

    def predict_file(
        self, source: str | Path, target: str | Path, run: str | None = None, **options: Unpack[ExportOptions]
    ) -> int:
        """Writes explained predictions in the format of the target's extension, and returns their number."""
        return export_predictions(self.run(run), Path(source), Path(target), protected=self.data_files(), **options)

    def weak_labels(self) -> pd.DataFrame:
        """The label model's labels and probabilities for the train rows, beside their gold labels."""
        return weak_labels(self.workspace).to_pandas()

    def weak_labels_file(self, target: str | Path, *, excel: bool = False) -> int:
        return write_table([weak_labels(self.workspace)], Path(target), excel=excel, inputs=self.data_files())

    def train(self, recipe: str = DEFAULT_RECIPE, progress: Progress = silent) -> Run:
        return self.run(train(self.workspace, find_recipe(self.root, recipe), progress).name)

    def run(self, run: str | None = None) -> Run:
        """A run by its id or folder. By default the pinned one, or else the newest. It has the project's bands."""
        folder = self.runs.path(run)
        chosen = self.workspace.remembered("run", folder, lambda: Run(folder))
        chosen.bands = self.settings.bands  # not a new Run, which would load its members again
        return chosen

    def evaluate(self, split: str | None = None, run: str | None = None, progress: Progress = silent) -> Evaluation:
        """Scores on "dev", "test" or "out-of-fold". By default on dev, else out of fold, and never on test."""
        chosen = self.run(run)
        return with_sampling_notes(self.workspace, chosen, evaluate(self.workspace, chosen, split, progress))

    def compare(
        self, recipes: Sequence[str], split: str | None = None, progress: Progress = silent, *, retrain: bool = False
    ) -> Standings:
        """Trains the recipes on the same folds, and scores them on the same rows. The current run stays."""
        return compare(self.workspace, recipes, split, progress, retrain=retrain)

    def audit(self, split: str | None = None, run: str | None = None, **options: Any) -> Audit:
        """Scores by slice, and on HateCheck. Takes `task`, `by`, `hatecheck`, `source`, `harmless` and `progress`."""
        return audit(self.workspace, self.run(run), split, **options)

    def scorecard(self, task: str, split: str, run: str | None = None, progress: Progress = silent) -> Scorecard:
        """One task's evaluation, with the rows behind it. `after.against(before)` compares two runs."""
        return scorecard(self.workspace, self.runs.path(run), task, split, progress)

    def explain_row(self, row_id: str, run: str | None = None, **options: Any) -> list[Explanation]:
        """A train row's prediction per task. Unlike a bare text, it has the columns that LFs read."""
        rows = self.workspace.split().rows
        return self.run(run).explain_row(rows.take(np.array([rows.position(row_id)])), **options)

    def predict_train(
        self, target: str | Path, run: str | None = None, *, excel: bool = False, progress: Progress = silent
    ) -> int:
        """Writes explained predictions for the project's own train rows, and returns their number."""
        tables = self.run(run).predictions(self.workspace.split().rows, progress=progress)
        return write_table(tables, Path(target), excel=excel, inputs=self.data_files())

    def changed_since(self, run: Run) -> list[str]:
        """The LFs that were added, removed or changed after the run was trained."""
        now, then = (
            {(lf.key, lf.fingerprint) for lf in lfs if lf.enabled and run.recipe.uses_project_lfs(lf.task.name)}
            for lfs in (self.workspace.loaded().lfs, run.lfs)
        )
        return sorted({key for key, _ in now ^ then})

    def cautions(self, run: Run, *, bands: bool = True) -> list[str]:
        """What a reader of the run's predictions should know, and with `bands`, of their bands."""
        notes = []
        if changed := self.changed_since(run):
            notes.append(f"LFs have changed since this run, which uses its own copy: {quoted(changed, 'and')}.")
        if rough := [task for task, calibrated in run.manifest.calibrated.items() if not calibrated]:
            notes.append(f"The probabilities of {quoted(rough, 'and')} are uncalibrated, for want of gold labels.")
        if bands:
            notes += [f"{task}: {note}" for task, cutoffs in run.cutoffs().items() for note in cutoffs.notes]
        return notes

    def data_files(self) -> list[Path]:
        """Those of all splits, which no export may replace."""
        files = []
        for name in get_args(SplitName):
            with suppress(WorkbenchError):  # a split that is missing has nothing to lose
                files += split_files(self.root, self.settings, name)
        return files
