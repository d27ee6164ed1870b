"""The files of a project that differ from the last commit."""

import codecs
import difflib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from workbench.config import SETTINGS_FILE
from workbench.data.gold import GOLD_FOLDER
from workbench.errors import WorkbenchError
from workbench.files import as_utf8
from workbench.labeling.base import FOLDER
from workbench.labeling.lexicons import LEXICON_FOLDER
from workbench.review.git import Repository, literal

WORKFLOW_FILE = ".github/workflows/labeling-functions.yml"
DEFINITIONS = (FOLDER, LEXICON_FOLDER)
"""The folders that decide the votes."""
_REVIEWED = (*DEFINITIONS, GOLD_FOLDER, SETTINGS_FILE, ".gitignore", ".gitattributes", WORKFLOW_FILE)


@dataclass(frozen=True)
class Change:
    """A file in two versions. None stands for no file."""

    path: str
    before: bytes | None
    after: bytes | None

    @property
    def status(self) -> str:
        return "added" if self.before is None else "removed" if self.after is None else "changed"

    @property
    def folder(self) -> str:
        return self.path.partition("/")[0]

    @property
    def short_path(self) -> str:
        """Without the folder that all LFs share."""
        return self.path.removeprefix(f"{FOLDER}/")

    @cached_property
    def texts(self) -> tuple[str, str]:
        """Before and after."""
        return _text(self.before, self.path), _text(self.after, self.path)

    @cached_property
    def new_lines(self) -> list[str]:
        before, after = (text.splitlines() for text in self.texts)
        known = set(before)
        return [line for line in after if line not in known]

    @cached_property
    def patch(self) -> list[str]:
        """The lines of a unified diff, without its header."""
        before, after = (text.splitlines() for text in self.texts)
        return list(difflib.unified_diff(before, after, lineterm=""))[2:]


def uncommitted(repository: Repository) -> list[Change]:
    """Staged or not. Data files are never among them."""
    head = repository.find("HEAD")
    entries = repository.names(
        "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", *literal(_REVIEWED)
    )
    paths = {entry[3:].removeprefix(repository.prefix) for entry in entries}
    committed = repository.names("ls-tree", "-r", "-z", "--name-only", head, *literal(_REVIEWED)) if head else []
    changes = (
        Change(
            path, repository.read(head, path) if head and path in committed else None, on_disk(repository.root, path)
        )
        for path in sorted(paths, key=lambda path: ([path.startswith(place) for place in reversed(_REVIEWED)], path))
        if "__pycache__" not in path and not path.endswith(".partial")
    )
    return [change for change in changes if change.before != change.after]


def on_disk(root: Path, path: str) -> bytes | None:
    try:
        return (root / path).read_bytes() if (root / path).is_file() else None
    except OSError as error:
        raise WorkbenchError(f"{path}: cannot be read ({error.strerror}).") from error


def _text(content: bytes | None, path: str) -> str:
    if content and b"\0" in content and not content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return f"(a binary file of {len(content):,} bytes)"
    return as_utf8(content or b"", path).decode()
