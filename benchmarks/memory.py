"""Watches the memory of a process and its children from outside, where no busy interpreter can delay a reading."""

import threading
from contextlib import suppress
from typing import Self

import psutil

_INTERVAL = 0.05  # seconds


class Peak:
    """Of resident memory. Libraries that several processes share count once for each."""

    def __init__(self, pid: int) -> None:
        self._process, self._bytes, self._over = psutil.Process(pid), 0, threading.Event()
        self._watcher = threading.Thread(target=self._watch)

    def __enter__(self) -> Self:
        self._watcher.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._over.set()
        self._watcher.join()

    def take(self) -> int:
        """The most bytes since the last call."""
        peak, self._bytes = self._bytes, 0
        return max(peak, self._now())

    def _watch(self) -> None:
        while not self._over.wait(_INTERVAL):
            now = self._now()
            self._bytes = max(self._bytes, now)

    def _now(self) -> int:
        total = 0
        with suppress(psutil.Error):  # a process may end at any moment
            for process in (self._process, *self._process.children(recursive=True)):
                with suppress(psutil.Error):
                    total += process.memory_info().rss
        return total
