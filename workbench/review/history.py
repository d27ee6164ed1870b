"""The committed versions of an LF, and the way back to one."""

import tomllib
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import PurePosixPath

from workbench.errors import WorkbenchError
from workbench.files import replacing
from workbench.labeling.base import FOLDER
from workbench.labeling.lexicons import lexicon_path
from workbench.review.changes import Change, on_disk, uncommitted
from workbench.review.git import Repository, literal
from workbench.wording import quoted


@dataclass(frozen=True)
class Version:
    commit: str
    author: str
    date: datetime
    message: str
    removes: bool = False

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]


def committed_files(repository: Repository, task: str) -> list[str]:
    """The files that have held a task's LFs, removed ones included."""
    if not repository.find("HEAD"):
        return []
    options = "-z", "--format=", "--name-only", "--no-renames", "--relative", "--no-show-signature"
    files = set(repository.names("log", *options, *literal([f"{FOLDER}/{task}"])))
    return sorted(file for file in files if file.lower().endswith((".toml", ".py")))


def history(repository: Repository, file: str) -> list[Version]:
    """The commits that changed an LF's file, or the lexicon that it used at the time. The newest comes first."""
    own = {version.commit for version in _log(repository, [file])}
    lexicons = {lexicon for commit in own for lexicon in _lexicon(repository, commit, file)}
    return [
        replace(version, removes=repository.read(version.commit, file) is None)
        for version in _log(repository, [file, *lexicons])
        if version.commit in own or _touches(repository, version.commit, _lexicon(repository, version.commit, file))
    ]


def restoration(repository: Repository, file: str, commit: str) -> list[Change]:
    """What would change if an LF and its lexicon went back to a commit."""
    place = PurePosixPath(file)
    if place.parts[:1] != (FOLDER,) or ".." in place.parts:
        raise WorkbenchError(f'"{file}" is no LF\'s file. Name one such as "{FOLDER}/toxic/shouting.toml".')
    commit = repository.resolve(commit)
    if repository.read(commit, file) is None:
        raise WorkbenchError(f"{file}: does not exist in the commit {commit[:7]}. Choose another version.")
    # Of a link, git keeps only where it points.
    paths = [path for path in (file, *_lexicon(repository, commit, file)) if not (repository.root / path).is_symlink()]
    changes = (Change(path, on_disk(repository.root, path), repository.read(commit, path)) for path in paths)
    return [change for change in changes if change.after not in (None, change.before)]


def endangered(repository: Repository, changes: list[Change]) -> list[str]:
    """The files among these whose present content no commit holds."""
    unsaved = {change.path for change in uncommitted(repository) if change.after is not None}
    return [change.path for change in changes if change.path in unsaved]


def restore(repository: Repository, file: str, commit: str, overwrite: bool) -> list[str]:
    changes = restoration(repository, file, commit)
    if not overwrite and (lost := endangered(repository, changes)):
        raise WorkbenchError(
            f"Restoring would lose the uncommitted edits of {quoted(lost, 'and')}. Commit them, or choose to overwrite."
        )
    for change in reversed(changes):  # the lexicon first, so that the LF never lacks it
        with replacing(repository.root / change.path) as partial:
            partial.write_bytes(change.after or b"")
    return [change.path for change in changes]


def _log(repository: Repository, paths: list[str]) -> list[Version]:
    if not repository.find("HEAD"):
        return []
    entries = repository.run("log", "-z", "--no-show-signature", "--format=%H%n%aN%n%aI%n%B", *literal(paths))
    fields = (entry.split("\n", 3) for entry in entries.decode(errors="replace").split("\0") if entry)
    return [
        Version(commit, author, datetime.fromisoformat(date), text.strip()) for commit, author, date, text in fields
    ]


def _touches(repository: Repository, commit: str, paths: list[str]) -> bool:
    return any(repository.read(commit, path) != repository.read(f"{commit}^", path) for path in paths)


def _lexicon(repository: Repository, commit: str, file: str) -> list[str]:
    """The path of the lexicon that the LF names in a commit, if it names one."""
    with suppress(ValueError, KeyError, TypeError, WorkbenchError):
        name = tomllib.loads((repository.read(commit, file) or b"").decode("utf-8-sig"))["lexicon"]
        return [lexicon_path(repository.root, name).relative_to(repository.root).as_posix()]
    return []
