"""What a training process tells the app, through files in `.workbench/`."""

import time
from pathlib import Path
from typing import Literal

from filelock import BaseFileLock, FileLock
from pydantic import BaseModel, ValidationError

from workbench.files import write_text
from workbench.workspace import CACHE_FOLDER


class JobStatus(BaseModel, frozen=True):
    recipes: list[str]
    """One to train, or several to compare."""
    pid: int
    began: float
    state: Literal["running", "finished", "failed", "cancelled"] = "running"
    stage: str = "Reading the data"
    done: int = 0
    total: int = 1
    stage_ends: float | None = None
    """When the stage will end, at its pace so far."""
    run: str | None = None
    error: str | None = None

    @property
    def compares(self) -> bool:
        return len(self.recipes) > 1

    @property
    def seconds_left(self) -> float | None:
        """Of the stage."""
        return None if self.stage_ends is None else max(self.stage_ends - time.time(), 0)


class JobFiles:
    def __init__(self, root: Path) -> None:
        self.folder = root / CACHE_FOLDER / "job"
        self.cancel = self.folder / "cancel"
        self.log = self.folder / "log.txt"
        self._status = self.folder / "status.json"

    def lock(self) -> BaseFileLock:
        """Held by the process while it lives. The system frees it however that ends, and no pid is mistaken."""
        return FileLock(self.folder / "alive.lock")

    def read(self) -> JobStatus | None:
        try:
            return JobStatus.model_validate_json(self._status.read_bytes())
        except OSError, ValidationError:
            return None

    def write(self, status: JobStatus) -> None:
        write_text(self._status, status.model_dump_json())
