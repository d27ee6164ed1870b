"""The runs of a project, and which one is current."""

import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from workbench.errors import WorkbenchError
from workbench.files import read_text, replacing, write_text
from workbench.runs.manifest import MANIFEST_FILE, Manifest
from workbench.wording import quoted

NEWEST = "newest"
_ID = re.compile(r"\d{8}-\d{6}-")


class RunStore:
    def __init__(self, root: Path) -> None:
        self.folder = root / "runs"
        self._pin = self.folder / "current.txt"

    def ids(self) -> list[str]:
        """Oldest first: an id starts with its time. Unfinished runs are hidden folders."""
        folders = (path for path in self.folder.glob("[!.]*") if path.is_dir())
        return sorted(path.name for path in folders if _ID.prefixmatch(path.name) or (path / MANIFEST_FILE).exists())

    def manifests(self) -> dict[str, Manifest | None]:
        """None for a run that cannot be opened."""
        manifests: dict[str, Manifest | None] = dict.fromkeys(self.ids())
        for name in manifests:
            with suppress(WorkbenchError):
                manifests[name] = Manifest.read(self.folder / name)
        return manifests

    def pinned(self) -> str | None:
        return read_text(self._pin).strip() if self._pin.is_file() else None

    def current(self) -> str | None:
        """The pinned run, or else the newest that was not trained for a comparison."""
        trained = {name: run for name, run in self.manifests().items() if not (run and run.comparison)}
        created = {name: manifest.created for name, manifest in trained.items() if manifest}
        unreadable = [name for name in list(trained)[-1:] if name not in created]  # refused by name, not passed over
        return self.pinned() or next(iter(unreadable), None) or max(created, key=created.__getitem__, default=None)

    def path(self, run: str | None = None) -> Path:
        """The folder of a run given by its id or its path, or of the current one."""
        name = run or self.current()
        if name is None and self.ids():
            raise WorkbenchError(
                "No run is current, since all were trained for comparisons. "
                f"Pin one, as in `workbench use {self.ids()[-1]}`, or train one with `workbench train`."
            )
        if name is None:
            raise WorkbenchError("There is no run yet. Train one with `workbench train --recipe quick`.")
        if name in self.ids():
            return self.folder / name
        if run and Path(run).is_dir():
            return Path(run).resolve()
        choices = f"Use {quoted(reversed(self.ids()), most=5)}" if self.ids() else "Train one"
        unpin = "" if run else f", or remove the pin with `workbench use {NEWEST}`"
        raise WorkbenchError(f'There is no run "{name}". {choices}{unpin}.')

    @contextmanager
    def drafting(self, name: str) -> Iterator[Path]:
        """Yields a hidden folder that becomes the run when complete."""
        self.clear_abandoned()
        lock = self.folder / f".{name}.lock"
        with ExitStack() as until_renamed, replacing(self.folder / name) as draft:
            until_renamed.callback(lock.unlink, missing_ok=True)
            until_renamed.enter_context(FileLock(lock))
            draft.mkdir()
            yield draft

    def clear_abandoned(self) -> None:
        """Removes the drafts of trainings that were killed. A live one holds its lock."""
        for lock in self.folder.glob(".*.lock"):
            with suppress(OSError), FileLock(lock, blocking=False):
                for abandoned in self.folder.glob(f"{lock.stem}.*.partial"):
                    shutil.rmtree(abandoned)
                lock.unlink()  # on Windows, releasing the lock removes it

    def pin(self, run: str) -> None:
        if run == NEWEST:
            self._pin.unlink(missing_ok=True)
        else:
            if self.path(run).parent != self.folder:
                raise WorkbenchError(f"Only the project's own runs can be pinned. Copy {run} into {self.folder}.")
            Manifest.read(self.path(run))
            write_text(self._pin, f"{self.path(run).name}\n")
