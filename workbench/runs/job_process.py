"""The training process: `python -m workbench.runs.job_process ROOT SPLIT RECIPE...`. Several are compared."""

import multiprocessing
import os
import sys
import threading
import time
import traceback
from contextlib import suppress
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.runs.job_status import JobFiles, JobStatus
from workbench.runs.recipe import find_recipe
from workbench.workspace import Workspace
lazy from workbench.runs.comparing import compare
lazy from workbench.runs.training import train

_TICK_SECONDS = 0.25


class Job:
    """One thread trains. The main one reports, and can end the process even in the middle of a long step."""

    def __init__(self, root: Path, recipes: list[str], split: str | None = None) -> None:
        self.root, self.files, self.split = root, JobFiles(root), split
        self.status = JobStatus(recipes=recipes, pid=os.getpid(), began=time.time())
        self._stage_began = time.time(), 0

    def run(self) -> None:
        self.files.write(written := self.status)
        print("started", flush=True)
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # the app stops listening here
        training = threading.Thread(target=self._train, daemon=True)
        training.start()
        while training.is_alive():
            if self.status is not written:
                with suppress(WorkbenchError):  # Windows refuses while the app reads the file
                    self.files.write(written := self.status)
            if self.files.cancel.exists():
                for worker in multiprocessing.active_children():  # those of Python LFs
                    worker.terminate()
                os._exit(0)  # whoever next asks for the status removes the draft
            training.join(_TICK_SECONDS)
        self.files.write(self.status)

    def _train(self) -> None:
        try:
            self._update(state="finished", run=self._work())
        except WorkbenchError as error:
            self._update(state="failed", error=str(error))
        except MemoryError:
            self._update(state="failed", error="Memory ran out. Close other programs, or use the recipe quick.")
        except Exception as error:
            traceback.print_exc()
            self._update(state="failed", error=f"{type(error).__name__}: {error}. Details are in {self.files.log}.")

    def _work(self) -> str | None:
        """The id of the run, unless recipes were compared."""
        workspace, names = Workspace(self.root), self.status.recipes
        if self.status.compares:
            compare(workspace, names, self.split, self.progress)
            return None
        return train(workspace, find_recipe(self.root, names[0]), self.progress).name

    def progress(self, stage: str, done: int, total: int) -> None:
        now = time.time()
        if stage != self.status.stage or done < self.status.done:
            self._stage_began = now, done
        began, first = self._stage_began
        ends = now + (now - began) * (total - done) / (done - first) if first < done < total else None
        self._update(stage=stage, done=done, total=total, stage_ends=ends)

    def _update(self, **changes: object) -> None:
        self.status = self.status.model_copy(update=changes)


if __name__ == "__main__":
    job = Job(Path(sys.argv[1]), sys.argv[3:], sys.argv[2] or None)
    with job.files.lock():
        job.run()
