"""A project's files, read once and again whenever they change."""

import functools
import threading
from collections.abc import Callable, Hashable, Iterable, Sequence
from pathlib import Path
from typing import Any, cast

from workbench.config import SETTINGS_FILE, Settings, SplitName
from workbench.data.gold import GoldLabels
from workbench.data.loading import load_split, split_files
from workbench.data.rows import Split
from workbench.labeling.base import LabelingFunction
from workbench.labeling.cache import VoteCache
from workbench.labeling.engine import apply_lfs
from workbench.labeling.loading import Loaded, definitions, load_lfs
from workbench.labeling.votes import Votes

CACHE_FOLDER = ".workbench"


class Workspace:
    """One object may serve all of an app's tabs for days: it never hands out anything stale."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._memory: dict[Hashable, tuple[Any, Any]] = {}
        self._locks: dict[Hashable, threading.Lock] = {}

    @property
    def settings(self) -> Settings:
        return self.remembered("settings", _stamps([self.root / SETTINGS_FILE]), lambda: Settings.load(self.root))

    @property
    def gold(self) -> GoldLabels:
        return GoldLabels(self.root, self.settings)

    def split(self, name: SplitName = "train") -> Split:
        """The rows and their gold labels; on train, with those given in the project."""
        settings, gold = self.settings, self.gold
        version = settings, _stamps(split_files(self.root, settings, name))
        source = self.remembered(name, version, lambda: load_split(self.root, settings, name))
        if name != "train":
            return source
        return self.remembered("labelled", (source, _stamps(gold.files())), lambda: gold.apply(source))

    def loaded(self) -> Loaded:
        """The LFs of all tasks that load, and the faults of those that don't."""
        load = functools.cache(functools.partial(load_lfs, self.root, settings := self.settings))
        known = self.remembered("LFs", (settings, definitions(self.root)), load)
        return known if known.is_settled else load()

    def lfs(self) -> list[LabelingFunction]:
        """The enabled LFs of all tasks."""
        return self.loaded().enabled()

    def votes(self, name: SplitName = "train", lfs: Sequence[LabelingFunction] | None = None) -> dict[str, Votes]:
        """Each task's votes on a split: of the project's LFs, or of others, such as drafts or earlier versions."""
        rows, tasks = self.split(name).rows, self.settings.tasks.values()
        cache = self.remembered((name, "cache"), rows, lambda: VoteCache(rows, self.root / CACHE_FOLDER / "votes"))
        if lfs is not None:
            return apply_lfs(tasks, lfs, rows, cache=cache)
        own = self.lfs()
        return self.remembered((name, "votes"), (rows, own), lambda: apply_lfs(tasks, own, rows, cache=cache))

    def remembered[T](self, slot: Hashable, version: object, compute: Callable[[], T]) -> T:
        """Keeps one value per slot, and computes it anew when `version` differs."""
        with self._locks.setdefault(slot, threading.Lock()):
            if slot not in self._memory or self._memory[slot][0] != version:
                self._memory.pop(slot, None)  # frees the old value first
                self._memory[slot] = version, compute()
            return cast(T, self._memory[slot][1])


def _stamps(paths: Iterable[Path]) -> list[tuple[Path, int, int, int]]:
    found = ((path, path.stat()) for path in paths if path.exists())
    return [(path, stat.st_mtime_ns, stat.st_size, stat.st_ino) for path, stat in found]
