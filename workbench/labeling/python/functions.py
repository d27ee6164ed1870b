"""Python LFs as the rest of the library sees them."""

import math
import tempfile
import threading
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import Field
lazy import loky
lazy import pandas as pd

from workbench.arrays import Ints
from workbench.config import Settings, Task
from workbench.data.cells import typed_column
from workbench.data.rows import Rows
from workbench.errors import WorkbenchError
from workbench.files import digest, file_digest
from workbench.labeling.base import FOLDER, LabelingFunction, MissingColumnError
from workbench.labeling.lexicons import LEXICON_FOLDER
from workbench.labeling.python import worker
from workbench.labeling.python.importing import Found, Source

_FEWEST_ROWS, _MOST_ROWS = 4_000, 10_000  # of a chunk. A further worker takes seconds to start
_ONE_AT_A_TIME = threading.Lock()  # a stopped worker takes its pool down, and with it other callers' work
_WORKER_ENVIRONMENT = {
    "PYTHONUTF8": "1",  # An LF that opens a word list reads the same text on every machine.
    # loky restarts a worker that grows by 300 MB after its first task, and importing spaCy or torch takes more.
    "LOKY_MAX_MEMORY_LEAK_SIZE": str(4 * 10**9),
}
_worker_count = 1


class PythonLF(LabelingFunction):
    """One of Snorkel's `LabelingFunction` objects, found in a file of the task's folder."""

    kind: Literal["python"] = "python"
    source: str
    path: str
    text_column: str = Field(exclude=True, repr=False)
    origin: Source = Field(exclude=True, repr=False)

    @property
    def file(self) -> str:
        return self.path

    def _outside_content(self) -> str:
        return self.name + self.origin.version


def find_python_lfs(root: Path, task: Task, settings: Settings) -> list[PythonLF | WorkbenchError]:
    """The LFs, and a fault for each file that does not load."""
    folder = root.resolve() / FOLDER / task.name
    if not any(folder.glob("[!_.]*.py")):
        return []
    # Code may read whatever lies beside it, and the lexicons.
    files = sorted([*folder.rglob("*"), *(root.resolve() / LEXICON_FOLDER).rglob("*")])
    readable = (path for path in files if path.is_file() and path.suffix not in (".toml", ".pyc"))
    origin = Source(root.resolve(), folder, digest(*(path.name + file_digest(path) for path in readable)))
    return [
        found
        if isinstance(found, WorkbenchError)
        else PythonLF(
            task=task,
            name=found.name,
            language=settings.language,
            text_column=settings.data.text,
            description=found.description,
            source=found.source,
            path=found.file,
            origin=origin,
        )
        for found in _described(origin)
    ]


def python_votes(lfs: Sequence[PythonLF], rows: Rows) -> list[Ints | MissingColumnError]:
    """The votes of LFs from one folder."""
    columns = _typed(rows, lfs[0].text_column)
    size = min(max(math.ceil(len(rows) / loky.cpu_count()), _FEWEST_ROWS), _MOST_ROWS)
    chunks = [
        worker.Chunk(rows.ids.slice(start, size).to_list(), columns.iloc[start : start + size], rows.before + start)
        for start in range(0, len(rows), size)
    ]
    names, labels = [lf.name for lf in lfs], len(lfs[0].task.labels)
    answers = _in_workers(worker.apply, lfs[0].origin, [(names, labels, chunk) for chunk in chunks])
    results: list[Ints | MissingColumnError] = []
    for name in names:
        parts = [answer[name] for answer in answers]
        missing = next((part for part in parts if isinstance(part, str)), None)
        results.append(MissingColumnError.of(missing) if missing else np.concatenate([[], *parts]).astype(np.int16))
    return results


def _typed(rows: Rows, text_column: str) -> pd.DataFrame:
    """The columns as LFs written for `pd.read_csv` expect them, with the NFC text under each of its names."""
    name = rows.texts.original.name
    if rows.frame is None:
        cells = {
            own.name: "" if own.name == name else typed_column(own.replace("", None), rows.traits.get(own.name))
            for own in rows.columns
        }
        frame = pd.DataFrame(cells, range(len(rows))).set_axis(pd.RangeIndex(rows.before, rows.before + len(rows)))
    else:
        frame = rows.frame
    return frame.assign(**dict.fromkeys([name, text_column, "text"], rows.texts.normal.to_pandas().array))


@lru_cache(maxsize=64)
def _described(origin: Source) -> list[Found | WorkbenchError]:
    return _in_workers(worker.describe, origin, [()])[0]


def _in_workers[T](work: Callable[..., T], origin: Source, calls: list[tuple[Any, ...]]) -> list[T]:
    global _worker_count
    with _ONE_AT_A_TIME, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        # The pool never shrinks, or each edit of an LF would stop workers and then wait seconds for new ones.
        _worker_count = max(min(len(calls), loky.cpu_count()), _worker_count)
        pool = loky.get_reusable_executor(_worker_count, timeout=300, env=_WORKER_ENVIRONMENT)
        futures = [pool.submit(work, origin, Path(folder), *call) for call in calls]
        try:
            return [future.result() for future in futures]
        except loky.BrokenProcessPool:
            # The worker that was stopped has added a traceback to its note.
            notes = [note.read_text("utf-8") for note in Path(folder).iterdir()]
            culprit = max(notes, key=len, default="A worker for Python LFs crashed.").partition("\n")[0]
            raise WorkbenchError(f"{culprit} Make sure that it always returns.") from None
        finally:
            for future in futures:
                future.cancel()
