"""Drafts, previews and saves LFs and lexicons."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from workbench.analysis.emoji_counts import emoji_counts, emoji_rows
from workbench.analysis.preview import Preview
from workbench.analysis.score_change import ScoreChange, score_change
from workbench.arrays import Ints
from workbench.data.columns import find_column
from workbench.data.rows import Rows
from workbench.errors import WorkbenchError
from workbench.labeling.base import LabelingFunction
from workbench.labeling.draft import Draft
from workbench.labeling.editing import LFFiles
from workbench.labeling.engine import apply_lfs
from workbench.labeling.lexicons import with_entries
from workbench.labeling.loading import Loaded
from workbench.labeling.votes import Votes
from workbench.workspace import Workspace

SAMPLE_ROWS = {"tokens": 5000, "python": 20_000, "similar": 500, "model": 100}
"""For the slow kinds, how many rows make a preview that takes seconds."""
_BACKGROUND = ThreadPoolExecutor(1)  # one at a time, so that drafts that were given up can be skipped


class Editor:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.files = LFFiles(workspace.root, workspace.settings)

    def open(self, task: str, name: str, add_entries: Sequence[str] = ()) -> Draft:
        """A saved LF as a draft, optionally with more entries in its lexicon."""
        draft = self.files.open(task, name)
        return (
            replace(draft, lexicon_text=with_entries(draft.lexicon_text or "", add_entries)) if add_entries else draft
        )

    def save(
        self,
        task: str,
        name: str,
        values: Mapping[str, Any],
        lexicon_text: str | None = None,
        *,
        opened: Draft | None = None,
        shared: bool = False,
    ) -> Draft:
        """Writes a new LF, or the one that was `opened`. `shared` allows a change to a lexicon that others read."""
        draft = replace(opened or Draft(task), name=name, values=dict(values), lexicon_text=lexicon_text)
        return self.files.save(draft, shared)

    def rename(self, task: str, name: str, new_name: str) -> Draft:
        return self.files.save(replace(self.open(task, name), name=new_name))

    def set_enabled(self, task: str, name: str, enabled: bool) -> Draft:
        draft = self.open(task, name)
        return self.files.save(replace(draft, values=draft.values | {"enabled": enabled}))

    def delete(self, task: str, name: str) -> None:
        self.files.delete(self.open(task, name))

    def loaded(self, task: str) -> Loaded:
        """The task's LFs that load, disabled ones included, and the faults of all files that don't."""
        loaded = self.workspace.loaded()
        return Loaded([lf for lf in loaded.lfs if lf.task.name == task], loaded.faults)

    def preview(self, draft: Draft | LabelingFunction, rows: int | None = None) -> Preview:
        """On train, or on that many random rows of it. The draft's votes are not cached on disk."""
        lf, name = (self.files.build(draft), draft.replaces) if isinstance(draft, Draft) else (draft, draft.name)
        split, task, remembered = self.workspace.split(), lf.task, self.workspace.remembered
        sample, shown = self._sample(split.rows, rows)
        # A slot per kind and size, so that a slow draft that was given up holds back no fast one.
        votes = remembered(
            ("draft", task.name, lf.kind, rows),
            (shown, lf.fingerprint),
            lambda: apply_lfs([task], [lf], shown)[task.name].matrix[:, 0],
        )
        others = self._others(task.name, name)
        version = split, others, shown, lf
        return remembered(("preview", task.name), version, lambda: Preview(lf, split, others, sample, shown, votes))

    def score_change(self, preview: Preview) -> Future[ScoreChange | None]:
        """Starts to cross-validate, and returns at once. Cancel it once it is no longer wanted."""
        return _BACKGROUND.submit(score_change, self.workspace, preview)

    def emoji(self, task: str, label: str) -> pl.DataFrame:
        """The emoji in train, the commonest first, with their precision as votes for a label."""
        split = self.workspace.split()
        pairs = self.workspace.remembered("emoji rows", split.rows, lambda: emoji_rows(split.rows.texts))
        return emoji_counts(pairs, split.random_gold(task), self.workspace.settings.task(task).index(label))

    def columns(self) -> list[str]:
        """The columns of train that may hold votes."""
        data, names = self.workspace.settings.data, self.workspace.split().rows.columns.columns
        taken = {find_column(names, name) for name in (data.text, data.id, data.time, data.group) if name}
        return [name for name in names if name not in taken]

    def _sample(self, rows: Rows, size: int | None) -> tuple[Ints | None, Rows]:
        if size is None or size >= len(rows):
            return None, rows

        def draw() -> tuple[Ints, Rows]:
            # A larger sample holds the smaller ones, whose scores are cached.
            positions = np.sort(np.random.default_rng(0).permutation(len(rows))[:size])
            return positions, rows.take(positions)

        return self.workspace.remembered("preview sample", (rows, size), draw)

    def _others(self, task: str, name: str | None) -> Votes:
        """An LF that fails is named in `skipped`, so that it does not stop the work on another."""
        lfs = [lf for lf in self.loaded(task).lfs if lf.enabled and lf.name != name]

        def fails(lf: LabelingFunction) -> bool:
            try:
                self.workspace.votes(lfs=[lf])
            except WorkbenchError:
                return True
            return False

        def vote() -> Votes:
            try:
                return self.workspace.votes(lfs=lfs)[task]
            except WorkbenchError:
                failed = tuple(lf.name for lf in lfs if fails(lf))
                return replace(
                    self.workspace.votes(lfs=[lf for lf in lfs if lf.name not in failed])[task], skipped=failed
                )

        version = self.workspace.split().rows, [(lf.name, lf.fingerprint) for lf in lfs]
        return self.workspace.remembered(("other LFs", task), version, vote)
