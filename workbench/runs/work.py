"""What an export does to its rows, predicting or voting, and how another process comes to do the same."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from importlib.metadata import version
from pathlib import Path

import polars as pl

from workbench.config import Bands, Settings
from workbench.data.rows import Rows
from workbench.errors import WorkbenchError
from workbench.files import digest
from workbench.labeling.base import LabelingFunction
from workbench.labeling.engine import apply_lfs
from workbench.labeling.kinds.column import ColumnLF
from workbench.labeling.kinds.scored import ScoredLF
from workbench.progress import Progress
from workbench.runs.run import Run
from workbench.workspace import Workspace

CHUNK_ROWS = 25_000
"""With an encoder a tenth of it, so that an interruption costs a minute or less."""
_CHUNK_CELLS = 2_500_000  # rows times LFs and labels, which the votes and the output grow with

_reopened: dict[str, Work] = {}
_REOPENING = threading.Lock()


class Work(ABC):
    stage: str
    writes_text: bool

    def __init__(self, folder: Path, settings: Settings, lfs: list[LabelingFunction]) -> None:
        self.folder, self.settings, self.lfs = folder, settings, lfs
        self.turn = threading.Lock()  # an encoder takes all cores, and its tokenizer serves one thread at a time

    @abstractmethod
    def tables(self, rows: Rows, allow_missing: bool, progress: Progress) -> Iterable[pl.DataFrame]: ...

    @abstractmethod
    def opener(self) -> Callable[[], Work]:
        """Small and picklable. It opens the same work from its folder."""

    @cached_property
    def key(self) -> str:
        """Changes with whatever the output depends on, apart from the input and the options."""
        lfs = (f"{lf.key} {lf.fingerprint}" for lf in self.lfs)
        return digest(version("labeling-workbench"), self.stage, self.settings.model_dump_json(), *lfs)

    @property
    def has_encoder(self) -> bool:
        return any(isinstance(lf, ScoredLF) for lf in self.lfs)

    @property
    def column_lfs(self) -> list[ColumnLF]:
        return [lf for lf in self.lfs if isinstance(lf, ColumnLF)]

    @property
    def chunk_rows(self) -> int:
        width = len(self.lfs) + sum(len(task.labels) for task in self.settings.tasks.values())
        return max(min(CHUNK_ROWS // (10 if self.has_encoder else 1), _CHUNK_CELLS // width), 1)

    @property
    def rows_at_once(self) -> int:
        return self.chunk_rows


class Voting(Work):
    stage, writes_text = "Voting", False

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.root, workspace.settings, workspace.lfs())

    def tables(self, rows: Rows, allow_missing: bool, progress: Progress) -> Iterable[pl.DataFrame]:
        return [vote_table(self.settings, self.lfs, rows, allow_missing)]

    def opener(self) -> Callable[[], Work]:
        return partial(_open_voting, self.folder)


class Predicting(Work):
    stage, writes_text = "Predicting", True

    def __init__(self, run: Run) -> None:
        super().__init__(run.folder, run.settings, run.lfs)
        self._run, self._bands = run, dict(run.bands)

    def tables(self, rows: Rows, allow_missing: bool, progress: Progress) -> Iterator[pl.DataFrame]:
        yield from self._run.predictions(rows, allow_missing=allow_missing, progress=progress)
        if self._run.bands != self._bands:  # the app's tabs share a run
            raise WorkbenchError("The bands were changed during the export. Start it again.")

    def opener(self) -> Callable[[], Work]:
        return partial(_open_predicting, self.folder, self._bands)

    @cached_property
    def key(self) -> str:
        return digest(super().key, self._run.manifest.model_dump_json(), repr(sorted(self._bands.items())))

    @property
    def has_encoder(self) -> bool:
        return bool(self._run.manifest.encoder) or super().has_encoder

    @property
    def rows_at_once(self) -> int:
        """No more than a run takes in one batch, so that LFs and members share the tokens."""
        return max(2 * CHUNK_ROWS // max(len(task.labels) for task in self.settings.tasks.values()), 1)


def vote_table(settings: Settings, lfs: list[LabelingFunction], rows: Rows, allow_missing: bool) -> pl.DataFrame:
    votes = apply_lfs(settings.tasks.values(), lfs, rows, allow_missing=allow_missing)
    return pl.DataFrame([rows.ids, *(column for own in votes.values() for column in own.table())])


def reopened(key: str, opener: Callable[[], Work]) -> Work:
    """A worker's own copy of the work, which it keeps for the next chunk."""
    with _REOPENING:
        if key not in _reopened:
            _reopened.clear()
            if (work := opener()).key != key:
                raise WorkbenchError(
                    f"{work.folder}: a worker finds other LFs, settings or models here than this command did. "
                    "Give all workers the same files and the same release of the workbench, and start again."
                )
            _reopened[key] = work
        return _reopened[key]


def _open_voting(root: Path) -> Work:
    return Voting(Workspace(root))


def _open_predicting(folder: Path, bands: dict[str, Bands]) -> Work:
    return Predicting(Run(folder, bands))
