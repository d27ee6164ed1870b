"""Remembers each LF's votes by content, so that an edit recomputes only what it touches."""

import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

import numpy as np

from workbench.arrays import Ints
from workbench.data.rows import Rows
from workbench.errors import WorkbenchError
from workbench.files import digest, replacing
from workbench.labeling.base import LabelingFunction, TextLF


class VoteCache:
    """The votes on one set of rows. Only those that depend on nothing but the text go to disk."""

    def __init__(self, rows: Rows, folder: Path) -> None:
        self._rows, self._folder = rows, folder
        self._memory: dict[str, tuple[str, Ints]] = {}

    def get(self, lf: LabelingFunction) -> Ints | None:
        fingerprint, votes = self._memory.get(lf.key, ("", None))
        if fingerprint == lf.fingerprint:
            return votes
        # A missing or damaged file is a miss; the archive's checksum finds the damage.
        with suppress(OSError, ValueError, KeyError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error):
            if isinstance(lf, TextLF):
                with self._path(lf).open("rb") as file:
                    self._memory[lf.key] = lf.fingerprint, np.load(file)["votes"]
                return self._memory[lf.key][1]
        return None

    def put(self, lf: LabelingFunction, votes: Ints) -> None:
        self._memory[lf.key] = lf.fingerprint, votes
        if isinstance(lf, TextLF):
            with suppress(WorkbenchError), replacing(self._path(lf)) as partial, partial.open("wb") as file:
                np.savez_compressed(file, votes=votes)

    def _path(self, lf: LabelingFunction) -> Path:
        return self._folder / f"{digest(lf.fingerprint, self._rows.texts.key)}.npz"
