"""Training in a process of its own, which outlives the tab and the app that started it."""

import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress

from workbench.errors import WorkbenchError
from workbench.files import locked
from workbench.runs.job_status import JobFiles, JobStatus
from workbench.runs.recipe import find_recipe
from workbench.runs.store import RunStore
from workbench.workspace import Workspace
lazy from workbench.runs.comparing import checked_recipes

_KILLED = (
    "The training process was stopped from outside, most likely because memory ran out. "
    "Close other programs, use fewer rows, or use the recipe quick."
)


class Jobs:
    """A project has one job at a time."""

    def __init__(self, workspace: Workspace) -> None:
        self.root = workspace.root
        self._files = JobFiles(self.root)

    def start(self, recipe: str) -> None:
        """Returns as soon as the process runs."""
        self._launch("", find_recipe(self.root, recipe).name)

    def compare(self, recipes: Sequence[str], split: str | None = None) -> None:
        """Starts a comparison. `Standings.latest` has its result."""
        self._launch(split or "", *(recipe.name for recipe in checked_recipes(self.root, recipes)))

    def _launch(self, *arguments: str) -> None:
        command = [sys.executable, "-P", "-m", "workbench.runs.job_process", str(self.root), *arguments]
        with locked(self.root, "jobs"):
            if self.running():
                raise WorkbenchError("A run is being trained already. Wait for it, or cancel it.")
            try:
                self._files.folder.mkdir(exist_ok=True)
                self._files.cancel.unlink(missing_ok=True)
                with self._files.log.open("wb") as log:
                    process = subprocess.Popen(
                        command,
                        stdin=subprocess.DEVNULL,
                        stdout=subprocess.PIPE,
                        stderr=log,
                        start_new_session=True,  # spares it the app's Ctrl+C, as the flag does on Windows
                        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
                    )
            except OSError as error:
                raise WorkbenchError(f"Training cannot start ({error}). Check the disk and the memory.") from error
            assert process.stdout
            with process.stdout:
                started = process.stdout.readline()
            threading.Thread(target=process.wait, daemon=True).start()
        if not started:
            raise WorkbenchError(f"Training cannot start. The cause is in {self._files.log}.")

    def status(self) -> JobStatus | None:
        """Of the latest job, if there was one."""
        status = self._files.read()
        if status and status.state == "running":
            with suppress(TimeoutError), self._files.lock().acquire(blocking=False):
                return self._wind_up()
        return status

    def running(self) -> bool:
        return (status := self.status()) is not None and status.state == "running"

    def cancel(self) -> None:
        if self.running():
            self._files.cancel.touch()

    def wait(self) -> JobStatus | None:
        while self.running():
            time.sleep(0.1)
        return self.status()

    def _wind_up(self) -> JobStatus | None:
        """Finishes the record of a process that is gone, and removes its unfinished run."""
        status = self._files.read()
        if status and status.state == "running":
            RunStore(self.root).clear_abandoned()
            end = {"state": "cancelled"} if self._files.cancel.exists() else {"state": "failed", "error": _KILLED}
            self._files.write(status := status.model_copy(update=end))
        return status
