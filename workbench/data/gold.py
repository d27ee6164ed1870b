"""The gold labels that are given in the workbench. They live in `gold/` and override those of the train files."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from workbench.arrays import NO_LABEL, Ints
from workbench.config import Layout, Settings
from workbench.data.columns import require_column
from workbench.data.gold_file import Entry, Origin, append_entries, read_entries
from workbench.data.labels import parse_labels
from workbench.data.reading import read_table
from workbench.data.rows import Rows, Split
from workbench.files import locked
from workbench.schema import located

GOLD_FOLDER = "gold"


@dataclass(frozen=True)
class Conflict:
    """Merged branches label one row differently. It has no stored label until one is set."""

    task: str
    key: str
    labels: list[str]


@dataclass(frozen=True)
class Imported:
    changed: int
    unchanged: int
    unknown_ids: list[str]


@dataclass(frozen=True)
class _History:
    """The lines about one row."""

    live: list[Entry]
    """Those that were not undone."""
    current: list[Entry]
    """Those of them that nothing has superseded."""

    @classmethod
    def of(cls, entries: list[Entry]) -> _History:
        undone = {entry.undoes for entry in entries}
        live = [entry for entry in entries if not entry.undoes and entry.line not in undone]
        earlier = {entry.line: entry.supersedes or () for entry in entries}
        superseded, pending = set(), [line for entry in live for line in earlier[entry.line]]
        while pending:  # through undone lines too: what they overruled stays overruled by their successors
            superseded.add(line := pending.pop())
            pending += earlier.pop(line, ())
        return cls(live, [entry for entry in live if entry.line not in superseded])

    @property
    def labels(self) -> list[str]:
        return sorted({entry.label for entry in self.current if entry.label is not None})

    def successor(self, key: str, label: str | None, origin: Origin) -> Entry:
        return Entry(key=key, label=label, origin=origin, supersedes=tuple(e.line for e in self.current) or None)


class GoldLabels:
    def __init__(self, root: Path, settings: Settings) -> None:
        self.root = root
        self.settings = settings

    def files(self) -> list[Path]:
        return [path for task in self.settings.tasks if (path := self._path(task)).exists()]

    def key(self, rows: Rows, row: int) -> str:
        """What a row's label is stored under: its id, or without an id column the hash of its text."""
        return f"id:{rows.ids[int(row)]}" if self.settings.data.id else f"text:{int(rows.hashes[row]):016x}"

    def set(self, task: str, key: str, label: str | None, origin: Origin = "random") -> str:
        """Stores a label, or with None withdraws the stored one. Returns the name of its line, for `undo`."""
        if label is not None:
            self.settings.task(task).index(label)
        with locked(self.root, GOLD_FOLDER):
            entry = _History.of(read_entries(self._path(task), key)).successor(key, label, origin)
            append_entries(self._path(task), [entry])
        return entry.line

    def undo(self, task: str, line: str | None = None) -> str | None:
        """Takes back that line, or else the last one still in force. Returns its key, or None if there is none."""
        with locked(self.root, GOLD_FOLDER):
            entries = read_entries(self._path(task))
            undone = {entry.undoes for entry in entries}
            for entry in reversed(entries):
                if not entry.undoes and entry.line not in undone and line in (None, entry.line):
                    append_entries(self._path(task), [Entry(key=entry.key, undoes=entry.line)])
                    return entry.key
        return None

    def import_file(self, task: str, path: Path, rows: Rows, column: str | None = None) -> Imported:
        """Stores a file's labels for the train rows with the same ids. Of two for one id, the later counts."""
        spec = self.settings.task(task)
        id_name, column = self.settings.data.id or "id", column or spec.column or task
        table = read_table(path, Layout(columns=(id_name, column)), id_name)
        with located(str(path)):
            ids = table[require_column(table.columns, id_name, "Rename its id column.")].str.strip_chars()
            cells = table[require_column(table.columns, column, "Name the column that holds the labels.")]
        labels, targets = parse_labels(cells, spec, str(path)), rows.find(ids)
        usable = np.flatnonzero((targets >= 0) & (labels != NO_LABEL))
        wanted = {self.key(rows, targets[index]): spec.labels[labels[index]] for index in usable}
        with locked(self.root, GOLD_FOLDER):
            histories, blank = self._histories(task), _History([], [])
            entries = [
                history.successor(key, label, "import")
                for key, label in wanted.items()
                if (history := histories.get(key, blank)).labels != [label]
            ]
            append_entries(self._path(task), entries)
        return Imported(len(entries), len(wanted) - len(entries), ids.filter(targets < 0).to_list())

    def conflicts(self) -> list[Conflict]:
        return [
            Conflict(task, key, history.labels)
            for task in self.settings.tasks
            for key, history in self._histories(task).items()
            if len(history.labels) > 1
        ]

    def origins(self, task: str, rows: Rows) -> pl.Series:
        """Where each row's stored label came from: "" if it has none any more, and null if it never had one."""
        histories = self._histories(task)
        last = [
            (history.current[-1].origin if len(history.labels) == 1 else None) or "" for history in histories.values()
        ]
        return pl.Series([None, *last], dtype=pl.String).gather(_match(rows, histories) + 1)

    def apply(self, split: Split) -> Split:
        """The train split with the stored labels. Ids may recur in other splits, so it is for no other."""
        gold, targeted = dict(split.gold), dict(split.targeted)
        for name, task in self.settings.tasks.items():
            settled = {key: history for key, history in self._histories(name).items() if len(history.labels) == 1}
            if not settled:
                continue
            with located(str(self._path(name))):
                labels = np.array([task.index(history.labels[0]) for history in settled.values()])
            aimed = np.array([all(entry.origin == "targeted" for entry in h.live) for h in settled.values()])
            which = _match(split.rows, settled)
            stored = which >= 0
            targeted[name] = stored & aimed[which] & (gold[name] == NO_LABEL)
            gold[name] = np.where(stored, labels[which], gold[name]).astype(np.int16)
        return replace(split, gold=gold, targeted=targeted) if self.files() else split

    def _path(self, task: str) -> Path:
        return self.root / GOLD_FOLDER / f"{self.settings.task(task).name}.jsonl"

    def _histories(self, task: str) -> dict[str, _History]:
        by_key = defaultdict(list)
        for entry in read_entries(self._path(task)):
            by_key[entry.key].append(entry)
        return {key: _History.of(entries) for key, entries in by_key.items()}


def _match(rows: Rows, keys: Iterable[str]) -> Ints:
    """For each row, the index of its key or -1. Labels from before the project had an id column still count."""
    stored = pl.DataFrame({"key": list(keys)}, {"key": pl.String}).with_row_index()
    which = np.full(len(rows), -1)
    if len(by_text := stored.filter(pl.col("key").str.contains("^text:[0-9a-f]{16}$"))):
        hashes = by_text["key"].str.strip_prefix("text:").str.to_integer(base=16, dtype=pl.UInt64)
        which = (
            pl.Series(rows.hashes)
            .replace_strict(hashes, by_text["index"], default=-1, return_dtype=pl.Int64)
            .to_numpy(writable=True)
        )
    if len(by_id := stored.filter(pl.col("key").str.starts_with("id:"))):
        targets = rows.find(by_id["key"].str.strip_prefix("id:"))
        which[targets[targets >= 0]] = by_id["index"].to_numpy()[targets >= 0]
    return which
