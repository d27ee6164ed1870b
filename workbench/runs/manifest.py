"""`run.json`: what a run was made from, and a checksum of each of its files."""

import json
import platform
import subprocess
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from workbench.data.rows import Split
from workbench.errors import WorkbenchError
from workbench.files import digest, file_digest
from workbench.labeling.base import FOLDER

MANIFEST_FILE = "run.json"
FORMAT = 1
_LIBRARIES = ("labeling-workbench", "numpy", "polars", "scikit-learn", "snorkel", "torch", "transformers")


class Manifest(BaseModel, frozen=True):
    format: int = FORMAT
    id: str
    created: datetime
    seconds: float
    recipe: str
    members: list[str]
    encoder: str | None
    device: str | None
    seed: int
    rows: int
    gold_rows: dict[str, int]
    data_hash: str
    git_commit: str | None
    versions: dict[str, str]
    label_models: dict[str, str]
    """Per task, "snorkel" or "vote"."""
    calibrated: dict[str, bool]
    notes: list[str]
    files: dict[str, str]
    comparison: bool = False
    """Trained for a comparison, so it is current only when pinned."""

    @classmethod
    def read(cls, folder: Path) -> Self:
        try:
            stored = json.loads((folder / MANIFEST_FILE).read_bytes())
            if stored["format"] > FORMAT:
                raise WorkbenchError(f'The run "{folder.name}" is from a newer release. Upgrade the workbench.')
            return cls.model_validate(stored)
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise _damaged(folder, MANIFEST_FILE) from error

    def write(self, folder: Path) -> None:
        (folder / MANIFEST_FILE).write_text(self.model_dump_json(indent=2), encoding="utf-8")

    def verify(self, folder: Path) -> None:
        for name, checksum in self.files.items():
            path = folder / name
            inside = path.is_relative_to(folder) and ".." not in Path(name).parts
            if not (inside and path.is_file() and file_digest(path) == checksum):
                raise _damaged(folder, name)
        for added in folder.glob(f"{FOLDER}/*/[!._]*.*"):  # it would vote, and a Python file would run
            if (name := added.relative_to(folder).as_posix()) not in self.files:
                raise _damaged(folder, name)


def checksums(folder: Path) -> dict[str, str]:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): file_digest(path) for path in files}


def data_hash(split: Split) -> str:
    """Of the texts, their gold labels however the files spell them, and the columns that LFs and folds may read."""
    others = split.rows.columns.drop(split.rows.texts.original.name, strict=False)
    return digest(
        split.rows.hashes.astype("<u8").tobytes(),
        *(gold.astype("<i2").tobytes() + split.targeted[task].tobytes() for task, gold in split.gold.items()),
        *(column.to_frame().write_csv() for column in others),
    )


def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES}


def git_commit(root: Path) -> str | None:
    try:
        return subprocess.run(
            ["git", "rev-parse", "HEAD"], cwd=root, capture_output=True, text=True, check=True
        ).stdout.strip()
    except OSError, subprocess.CalledProcessError:
        return None


def _damaged(folder: Path, file: str) -> WorkbenchError:
    return WorkbenchError(
        f'The run "{folder.name}" is damaged: its {file} is missing, changed or new. '
        "Restore it from a copy, choose another run, or train again."
    )
