"""Tells the user what was skipped or assumed in a file that could still be read."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache

_held: ContextVar[dict[str, None] | None] = ContextVar("held", default=None)


def note(message: str) -> None:
    """Logs a warning, but not again each time that the file is read."""
    if (notes := _held.get()) is None:
        _log_once(message)
    else:
        notes[message] = None


@lru_cache
def _log_once(message: str) -> None:
    logging.getLogger("workbench.data").warning("%s", message)


@contextmanager
def held_back() -> Iterator[dict[str, None]]:
    """Gathers this thread's notes as keys, even those that were given before, and logs none."""
    notes: dict[str, None] = {}
    token = _held.set(notes)
    try:
        yield notes
    finally:
        _held.reset(token)


class _Collector(logging.Handler):
    def __init__(self, notes: list[str]) -> None:
        super().__init__(logging.WARNING)
        self.notes, self.thread = notes, threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self.thread and record.getMessage() not in self.notes:
            self.notes.append(record.getMessage())


@contextmanager
def collected(notes: list[str]) -> Iterator[list[str]]:
    """Adds the workbench's warnings in this thread to `notes`, for a face that has no standard error."""
    log, collector = logging.getLogger("workbench"), _Collector(notes)
    log.addHandler(collector)
    try:
        yield notes
    finally:
        log.removeHandler(collector)
