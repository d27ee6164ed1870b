"""A stored run, which predicts from its own folder alone."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl
lazy import pandas as pd

from workbench.arrays import NO_LABEL
from workbench.config import Bands, Settings
from workbench.data.loading import frame_rows
from workbench.data.rows import Rows, Split
from workbench.evaluation.cutoffs import BANDS, Cutoffs
from workbench.evaluation.results import TaskResult
from workbench.explain.columns import task_columns
from workbench.explain.evidence import Evidence, gather_evidence
from workbench.explain.explanation import Explanation
from workbench.explain.occlusion import deletions, occluded
from workbench.explain.words import Words
from workbench.labeling.base import LabelingFunction
from workbench.labeling.engine import apply_lfs
from workbench.labeling.loading import load_lfs
from workbench.labeling.votes import Votes
from workbench.models.member import Member, Reading
from workbench.models.stack import Inputs
from workbench.models.task_model import TaskModel
from workbench.progress import Progress, part_of, silent
from workbench.runs import storage
from workbench.runs.manifest import Manifest
from workbench.runs.recipe import Recipe
from workbench.text.texts import Texts

_BATCH_CELLS = 50_000  # rows times labels, which the members' per-token terms grow with

type Readings = dict[str, dict[str, Reading]]  # by task, then by member


class Run:
    def __init__(self, folder: str | Path, bands: Mapping[str, Bands] | None = None) -> None:
        """`bands` are by task, and by default those that the project had when the run was trained."""
        self.folder = Path(folder).resolve()
        self.manifest = Manifest.read(self.folder)
        self.manifest.verify(self.folder)
        self.settings = Settings.load(self.folder)
        self.bands = dict(self.settings.bands if bands is None else bands)

    def __repr__(self) -> str:
        return f"Run({self.id!r})"

    @property
    def id(self) -> str:
        return self.manifest.id

    @cached_property
    def recipe(self) -> Recipe:
        return storage.load_recipe(self.folder).model_copy(update={"name": self.manifest.recipe})

    @cached_property
    def lfs(self) -> list[LabelingFunction]:
        return load_lfs(self.folder, self.settings).enabled()

    @cached_property
    def models(self) -> dict[str, TaskModel]:
        return storage.load_models(self.folder)

    @cached_property
    def members(self) -> dict[str, Member]:
        return storage.load_members(self.folder, self.settings)

    @cached_property
    def out_of_fold(self) -> dict[str, TaskResult]:
        """The answers on random gold rows of train, from models that had not learned from them."""
        return storage.load_results(self.folder, self.settings)

    def predict(self, frame: pd.DataFrame, *, text: str | None = None, allow_missing: bool = False) -> pd.DataFrame:
        """Explained predictions, under the frame's own index."""
        rows = frame_rows(frame, self.settings, text)
        return pl.concat(self.predictions(rows, allow_missing=allow_missing)).to_pandas().set_axis(frame.index)

    def explain(self, text: str, *, occlusion: bool = False, progress: Progress = silent) -> list[Explanation]:
        """One comment's prediction per task. With `occlusion`, spans are measured by deleting each word in turn."""
        return self.explain_row(Rows.of_texts([text]), occlusion=occlusion, progress=progress)

    def explain_row(self, row: Rows, *, occlusion: bool = False, progress: Progress = silent) -> list[Explanation]:
        """LFs that need columns which the row lacks abstain."""
        votes, words, cutoffs = self.votes(row, allow_missing=True), Words(row.texts), self.cutoffs()
        evidence = self._evidence(votes, self._readings(row.texts, silent), words)
        if occlusion:
            shorter = deletions(row, words)
            new_votes, readings = self.votes(shorter, allow_missing=True), self._readings(shorter.texts, progress)
            for name, model in self.models.items():
                evidence[name] = occluded(evidence[name], model.stack, *model.parts(new_votes[name], readings[name]))
        cells = self._table(row.ids, row.texts, evidence, cutoffs).row(0, named=True)
        bands = {name: cells[f"{name}_band"] for name in cutoffs}
        return [
            Explanation.of(cells, own.task, own.skipped, band=bands.get(name), occlusion=occlusion)
            for name, own in votes.items()
        ]

    def cutoffs(self, bands: Mapping[str, Bands] | None = None) -> dict[str, Cutoffs]:
        """Where the run's bands, or others on trial, begin and end. Only its out-of-fold answers decide that."""
        return {
            name: Cutoffs.choose(self.settings.tasks[name], targets, self.out_of_fold.get(name))
            for name, targets in (self.bands if bands is None else bands).items()
            if name in self.settings.tasks
        }

    def votes(self, rows: Rows, *, allow_missing: bool = False) -> dict[str, Votes]:
        """Of the run's own LFs."""
        return apply_lfs(self.settings.tasks.values(), self.lfs, rows, allow_missing=allow_missing)

    def predictions(
        self, rows: Rows, *, allow_missing: bool = False, progress: Progress = silent
    ) -> Iterator[pl.DataFrame]:
        """The exported table, batch by batch."""
        return self._tables(rows, self.votes(rows, allow_missing=allow_missing), progress)

    def inputs(self, rows: Rows, progress: Progress = silent) -> dict[str, Inputs]:
        """What each task's stack sees of the rows. `TaskModel.answers` turns it into labels without evidence."""
        votes = self.votes(rows)
        batches = [
            {(name, task): reading.log_odds for task, own in readings.items() for name, reading in own.items()}
            for _, _, readings in self._read(rows.texts, progress)
        ]
        return {
            task: Inputs(
                own.matrix, {name: np.vstack([batch[name, task] for batch in batches]) for name in self.members}
            )
            for task, own in votes.items()
        }

    def results(self, split: Split, progress: Progress = silent) -> dict[str, TaskResult]:
        """Answers on the gold rows of a split that the run has not trained on."""
        results = {}
        for name, inputs in self.inputs(split.rows, progress).items():
            rows = np.flatnonzero(split.gold[name] != NO_LABEL)
            if len(rows):
                answers = self.models[name].answers(inputs.take(rows))
                results[name] = TaskResult(self.settings.tasks[name], rows, split.gold[name][rows], *answers)
        return results

    def _read(self, texts: Texts, progress: Progress) -> Iterator[tuple[slice, Texts, Readings]]:
        """Batches of texts, with each task's readings by member."""
        size = _BATCH_CELLS // max(len(task.labels) for task in self.settings.tasks.values())
        for start in range(0, max(len(texts), 1), size):
            batch = texts if len(texts) <= size else Texts(texts.original.slice(start, size))
            within = part_of(progress, "Predicting", start, len(batch), len(texts))
            within("", 0, 1)
            yield slice(start, start + size), batch, self._readings(batch, within)
            within("", 1, 1)

    def _readings(self, texts: Texts, progress: Progress) -> Readings:
        read = {name: member.read(texts, progress) for name, member in self.members.items()}
        return {task: {name: read[name][task] for name in read} for task in self.models}

    def _tables(self, rows: Rows, votes: dict[str, Votes], progress: Progress) -> Iterator[pl.DataFrame]:
        cutoffs = self.cutoffs()
        for span, texts, readings in self._read(rows.texts, progress):
            evidence = self._evidence({name: own.take(span) for name, own in votes.items()}, readings, Words(texts))
            yield self._table(rows.ids[span], texts, evidence, cutoffs)

    def _evidence(self, votes: dict[str, Votes], readings: Readings, words: Words) -> dict[str, Evidence]:
        return {
            name: gather_evidence(model.stack, *model.parts(votes[name], readings[name]), words)
            for name, model in self.models.items()
        }

    def _table(
        self, ids: pl.Series, texts: Texts, evidence: dict[str, Evidence], cutoffs: dict[str, Cutoffs]
    ) -> pl.DataFrame:
        columns = {"id": ids, "text": texts.original, "run": pl.repeat(self.id, len(ids), eager=True)}
        for name, task in self.settings.tasks.items():
            own = evidence[name]
            bands = pl.Series(BANDS).gather(cutoffs[name].bands(own.probabilities)) if name in cutoffs else None
            columns |= task_columns(task, own, self.settings.language, bands)
        return pl.DataFrame(columns)
