"""The hidden folder beside an output, in which an export keeps what it has done until it is complete."""

import logging
import os
import re
import shutil
import uuid
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from workbench.data.writing import EXTENSIONS, refuse_input
from workbench.errors import WorkbenchError

_PART = re.compile(rf"part-\d{{6,}}({'|'.join(map(re.escape, EXTENSIONS))})", re.IGNORECASE)
_LOCK_SECONDS = 3  # in the app, the click before may still be winding up

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Unfinished:
    folder: Path

    @property
    def drafts(self) -> Path:
        """For all that is still being written."""
        return self.folder / "drafts"

    @property
    def parts(self) -> Path:
        return self.folder / "parts"

    def chunks(self, file: int) -> Path:
        return self.folder / f"input-{file}"

    def part(self, number: int, extension: str) -> Path:
        return self.parts / f"part-{number:06}{extension}"

    def publish(self, target: Path) -> None:
        """The parts become the folder `target`, all at once."""
        if target.exists():
            check_folder(target, ())
            target.rename(self.folder / uuid.uuid4().hex)
        self.parts.rename(target)


def check_folder(target: Path, inputs: Sequence[Path]) -> None:
    """A folder of parts replaces only another one."""
    if os.path.lexists(target) and not target.is_dir():
        raise WorkbenchError(
            f"{target}: is a file, where a folder of parts should go. Remove it, or choose another name."
        )
    for path in target.iterdir() if os.path.lexists(target) else ():
        refuse_input(path, inputs)
        if not (_PART.fullmatch(path.name) and path.is_file()):
            raise WorkbenchError(f'{target}: holds "{path.name}", which the output would remove. Choose another name.')


@contextmanager
def unfinished(target: Path, key: str) -> Iterator[Unfinished]:
    """Holds what an earlier export with this key left. It outlives a failure only if it has finished parts."""
    home = target.with_name(f".{target.name}.unfinished")
    lock, own = home / "lock", Unfinished(home / key)
    try:
        home.mkdir(parents=True, exist_ok=True)
        with ExitStack() as after_release, FileLock(lock, timeout=_LOCK_SECONDS):
            after_release.callback(_remove_if_done, lock)
            for other in {*home.iterdir(), own.drafts} - {lock, own.folder}:
                _discard(other)
            for folder in (own.drafts, own.parts):
                folder.mkdir(parents=True, exist_ok=True)
            try:
                yield own
            except BaseException as error:
                _stopped(own, error)
                raise
            _discard(own.folder)
    except Timeout as error:
        raise WorkbenchError(
            f"{target}: another export is writing it. Wait for that, or choose another name."
        ) from error
    except OSError as error:
        raise WorkbenchError(f"{target}: cannot be written ({error.strerror or error}).") from error


def _stopped(own: Unfinished, error: BaseException) -> None:
    if not any(own.parts.glob("*")):
        return _discard(own.folder)
    advice = f"The finished parts are kept in {own.folder.parent}: the same command resumes, or you can delete it."
    if isinstance(error, WorkbenchError):
        raise type(error)(f"{error} {advice}") from error
    return log.warning("%s", advice)


def _discard(folder: Path) -> None:
    """Renames it first, so that a kill never leaves half of it under its key."""
    with suppress(OSError):
        shutil.rmtree(folder.rename(folder.with_name(f"discarded-{uuid.uuid4().hex}")))


def _remove_if_done(lock: Path) -> None:
    with suppress(OSError):
        if set(lock.parent.iterdir()) <= {lock}:
            lock.unlink(missing_ok=True)
            lock.parent.rmdir()
