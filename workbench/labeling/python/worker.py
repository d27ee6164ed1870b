"""What a worker process does: call a task's LFs row by row, under a time limit."""

import faulthandler
import io
import os
import sys
import time
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from functools import lru_cache
from numbers import Real
from pathlib import Path
from typing import Any

from workbench.arrays import NO_LABEL
from workbench.data.rows import PandasFrame
from workbench.errors import WorkbenchError
from workbench.labeling.python.importing import Found, Imported, Source, cause, import_lfs
from workbench.labeling.python.row import MissingCellError, Row
from workbench.wording import quoted

IMPORT_SECONDS = 120
ROW_SECONDS = 20


@dataclass(frozen=True)
class Chunk:
    ids: list[str]
    table: PandasFrame
    first_row: int


class Watchdog:
    """Ends the process when one step takes too long, and leaves the step's name in a file."""

    def __init__(self, file: io.FileIO) -> None:
        self._file = file
        self.armed_at = 0.0

    def arm(self, step: str, seconds: int) -> None:
        self._file.truncate(0)
        self._file.write(f"{step} crashed, or was stopped after {seconds} seconds without an answer.\n".encode())
        # This timer needs no interpreter lock, so it also ends a runaway `re` search.
        faulthandler.dump_traceback_later(seconds, file=self._file, exit=True)
        self.armed_at = time.monotonic()


def describe(source: Source, notes: Path) -> list[Found | WorkbenchError]:
    with _guarded(source, notes) as (_, imported):
        return [*(found for found, _ in imported.functions.values()), *imported.faults]


def apply(source: Source, notes: Path, names: list[str], labels: int, chunk: Chunk) -> dict[str, list[int] | str]:
    """Each LF's votes or, if it reads a column that is missing, that column's name."""
    rows = list(zip(chunk.table.index, chunk.table.to_dict("records"), strict=True))
    with _guarded(source, notes) as (watchdog, imported):
        if gone := set(names) - imported.functions.keys():  # what the files import has changed meanwhile
            raise next(iter(imported.faults), WorkbenchError(f"The LF {quoted(gone)} is gone. Start again."))
        votes = {name: _votes(*imported.functions[name], rows, labels, chunk, watchdog) for name in names}
        for _, lf in imported.functions.values():
            _forget_memoised(lf)
        return votes


def _votes(found: Found, lf: Any, rows: list[Any], labels: int, chunk: Chunk, watchdog: Watchdog) -> list[int] | str:
    votes, allowed = [], range(NO_LABEL, labels)
    who = f'{found.file}: the LF "{found.name}"'
    for number, (label, cells) in enumerate(rows):
        if number == 0 or time.monotonic() > watchdog.armed_at + 1:
            watchdog.arm(who, ROW_SECONDS)
        try:
            vote = lf(Row(label, cells))  # a row of its own, so that no LF's votes depend on which others run
            if vote not in allowed:
                if not isinstance(vote, Real) or float(vote) >= 0:
                    raise ValueError(f"it returned {vote!r}, not -1 to abstain or a label's index, 0 to {labels - 1}")
                vote = NO_LABEL  # as Snorkel reads NaN and any negative number
        except MissingCellError as missing:
            return str(missing.args[0])
        except (Exception, SystemExit) as error:
            place = f"row {chunk.first_row + number + 1} (id {chunk.ids[number]})"
            raise WorkbenchError(f"{who} failed on {place}{cause(error, found.file)}. Correct the LF.") from None
        votes.append(int(vote))
    return votes


def _forget_memoised(owner: Any) -> None:
    """Snorkel's preprocessors would keep every row of a large file, spaCy documents included."""
    for preprocessor in getattr(owner, "_pre", ()):
        _forget_memoised(preprocessor)
        if hasattr(preprocessor, "reset_cache"):  # a plain function serves as well
            preprocessor.reset_cache()


@contextmanager
def _guarded(source: Source, notes: Path) -> Iterator[tuple[Watchdog, Imported]]:
    os.dup2(2, 1)  # what an LF prints must stay out of --json output
    with io.FileIO(notes / str(os.getpid()), "a") as file, chdir(source.root):
        watchdog = Watchdog(file)
        watchdog.arm(f"{source.folder.relative_to(source.root).as_posix()}: importing the Python LFs", IMPORT_SECONDS)
        sys.path.append(str(source.folder))  # last, so that a file named emoji.py hides no library
        try:
            yield watchdog, _imported(source, notes)
        finally:
            faulthandler.cancel_dump_traceback_later()
            sys.path.remove(str(source.folder))


@lru_cache(maxsize=1)
def _imported(source: Source, call: Path) -> Imported:
    """Imports the files anew for each `call`, but not for each of its chunks."""
    return import_lfs(source)
