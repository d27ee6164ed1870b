"""The file of one task's gold labels. It only grows, a line at a time, so git can merge it by keeping both sides."""

import json
import os
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from workbench.errors import WorkbenchError
from workbench.files import read_text

FORMAT = 1

type Origin = Literal["random", "targeted", "import"]

_START = '{"format":'
_MERGE_MARKS = ("<<<<<<<", "|||||||", "=======", ">>>>>>>")


class Entry(BaseModel, frozen=True):
    """One line: it gives a label, withdraws one (no `label`), or takes back an earlier line (`undoes`)."""

    format: int = FORMAT
    line: str = Field(default_factory=lambda: uuid.uuid4().hex[:12])
    key: str
    label: str | None = None
    origin: Origin | None = None
    supersedes: tuple[str, ...] | None = None
    """The lines that its author saw and overruled. That tells a correction from a disagreement."""
    undoes: str | None = None


def read_entries(path: Path, key: str | None = None) -> list[Entry]:
    """All lines, or those about one row."""
    entries = []
    # Passing over the lines that cannot be about the row keeps a save quick in a long file.
    spelled = key if key and json.dumps(key) == f'"{key}"' else ""
    for number, raw in enumerate(read_text(path).split("\n") if path.exists() else (), start=1):
        if spelled not in raw:
            continue
        line = raw.strip("\0 \t")
        torn = _START.startswith(line[: len(_START)]) and not line.endswith("}")  # its save never reported success
        if torn or line.startswith(_MERGE_MARKS):
            continue
        try:
            entry = Entry.model_validate_json(line)
        except ValidationError:
            entry = None
        if entry is None or entry.format > FORMAT or "line" not in entry.model_fields_set:
            fault = "is from a newer release. Upgrade the workbench" if _is_newer(line) else "is damaged. Remove it"
            raise WorkbenchError(f"{path}: line {number} {fault}.")
        entries.append(entry)
    return [entry for entry in entries if key in (None, entry.key)]


def _is_newer(line: str) -> bool:
    try:
        return bool(json.loads(line)["format"] > FORMAT)
    except ValueError, LookupError, TypeError:
        return False


def append_entries(path: Path, entries: Sequence[Entry]) -> None:
    """On disk when it returns. The caller holds the lock."""
    lines = "".join(f"{_compact(entry)}\n" for entry in entries).encode()
    try:
        path.parent.mkdir(exist_ok=True)
        with path.open("a+b", buffering=0) as file:
            size = file.seek(0, os.SEEK_END)
            file.seek(max(size - 1, 0))
            rest = lines if file.read(1) in (b"", b"\n") else b"\n" + lines
            try:
                while rest:
                    rest = rest[file.write(rest) :]
                os.fsync(file.fileno())
            except OSError:
                file.truncate(size)
                raise
    except OSError as error:
        raise WorkbenchError(f"{path}: cannot be written ({error.strerror}). The label is not saved.") from error


def _compact(entry: Entry) -> str:
    # ASCII, so that a line cannot be torn inside a character.
    return json.dumps(entry.model_dump(exclude_none=True), separators=(",", ":"))
