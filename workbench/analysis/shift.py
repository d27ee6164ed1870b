"""Finds LFs whose coverage in another file is not what it is in train. No gold label is read."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.special import bdtr, bdtrc

from workbench.analysis.flags import Flag
from workbench.arrays import NO_LABEL, Ints
from workbench.config import SplitName
from workbench.data.loading import read_rows, split_files
from workbench.errors import WorkbenchError
from workbench.labeling.cache import VoteCache
from workbench.labeling.engine import apply_lfs
from workbench.labeling.votes import Votes
from workbench.workspace import CACHE_FOLDER, Workspace

_FACTOR = 2  # a smaller change is no concern, however sure
_CHANCE = 0.001  # so small because every LF is tested in every file


@dataclass(frozen=True)
class Shift:
    lf: str
    file: str
    coverage: float
    train_coverage: float
    """For one of train's own files, the coverage in the others."""
    flagged: bool


def split_shifts(workspace: Workspace, votes: Votes, name: SplitName) -> list[Shift]:
    """Each file of dev or test against train, or each file of train against the rest of it."""
    settings = workspace.settings
    texts_only = settings.model_copy(update={"data": settings.data.model_copy(update={f"{name}_labels": ()})})
    paths = split_files(workspace.root, texts_only, name)
    if name != "train":
        return [shift for path in paths for shift in file_shifts(workspace, votes, path)]
    if len(paths) < 2:
        return []
    rows = workspace.split().rows
    sizes = workspace.remembered("file sizes", rows, lambda: [len(read_rows(path, settings)) for path in paths])
    parts = np.split(votes.matrix, np.cumsum(sizes)[:-1])
    everywhere = _cast(votes.matrix)
    return [
        shift
        for path, part in zip(paths, parts, strict=True)
        for shift in _compared(votes, _name(workspace, path), part, everywhere - _cast(part), len(rows) - len(part))
    ]


def file_shifts(workspace: Workspace, votes: Votes, path: Path) -> list[Shift]:
    """Any table of texts against train. LFs whose column it lacks are left out."""
    settings, path = workspace.settings, workspace.root / path.expanduser()
    if not path.is_file():
        raise WorkbenchError(f"{path} is not a file. Give a whole path, or one from the project's folder.")
    version = settings, path.stat().st_mtime_ns, path.stat().st_size
    rows = workspace.remembered(("compared", path), version, lambda: read_rows(path, settings))
    folder = workspace.root / CACHE_FOLDER / "votes"
    cache = workspace.remembered(("compared", path, "cache"), rows, lambda: VoteCache(rows, folder))
    there = apply_lfs([votes.task], votes.lfs, rows, cache=cache, allow_missing=True)[votes.task.name]
    shifts = _compared(votes, _name(workspace, path), there.matrix, _cast(votes.matrix), len(votes.matrix))
    return [shift for shift in shifts if shift.lf not in there.skipped]


def shift_flags(shifts: list[Shift]) -> Iterator[Flag]:
    for shift in shifts:
        if shift.flagged:
            found = f"It votes on {shift.coverage:.1%} of {shift.file}, against {shift.train_coverage:.1%} in train."
            yield Flag(shift.lf, "shifted", f"{found} It may depend on one source or period.")


def _compared(votes: Votes, file: str, matrix: Ints, train_cast: Ints, train_rows: int) -> Iterator[Shift]:
    rows = len(matrix)
    if not rows or not train_rows:
        return
    for name, here, there in zip(votes.names, _cast(matrix).tolist(), train_cast.tolist(), strict=True):
        coverage, train_coverage = here / rows, there / train_rows
        # With equal coverage, each vote falls into the file as often as a row does.
        trials = here + there, rows / (rows + train_rows)
        chance = min(bdtr(here, *trials), bdtrc(here - 1, *trials))
        large = max(coverage, train_coverage) >= _FACTOR * min(coverage, train_coverage)
        yield Shift(name, file, coverage, train_coverage, bool(large and chance < _CHANCE))


def _cast(matrix: Ints) -> Ints:
    return np.asarray(np.count_nonzero(matrix != NO_LABEL, axis=0))


def _name(workspace: Workspace, path: Path) -> str:
    return (path.relative_to(workspace.root) if path.is_relative_to(workspace.root) else path).as_posix()
