"""The ways to cut a split into slices: by length, by LF and by column."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from workbench.arrays import NO_LABEL, Ints, Mask
from workbench.config import Task
from workbench.data.columns import find_column, guess_id
from workbench.data.rows import Rows, Split
from workbench.errors import WorkbenchError
from workbench.labeling.kinds.column import ColumnLF
from workbench.labeling.votes import Votes, label_names
from workbench.runs.run import Run
from workbench.wording import quoted

LENGTH, ALL_LFS, GOLD = "length", "lfs", "gold"
_MOST_VALUES = 20
_RANGES = 5
_ISO_DAY = r"\A(\d{4}-\d\d-\d\d)"

type Slices = Iterator[tuple[str, Mask]]


@dataclass(frozen=True)
class Slicer:
    """Of the rows at `positions` in the split. A way is `length`, `lfs`, `lf:NAME`, `gold:TASK` or `column:NAME`."""

    run: Run
    task: Task
    split: Split
    positions: Ints

    def ways(self) -> list[str]:
        lfs = (f"lf:{name}" for name in self._lf_votes)
        columns = (f"column:{name}" for name in self._cells.columns)
        return [LENGTH, ALL_LFS, *columns, *(f"{GOLD}:{task}" for task in self.split.gold), *lfs]

    def usual_ways(self) -> list[str]:
        """Leaves out the columns that `lfs` covers, and those whose values hardly recur, such as ids."""
        lfs, names = self._votes[self.task.name].lfs, self._cells.columns
        ids = [self.run.settings.data.id, guess_id(self._cells)]
        covered = [*ids, *(lf.column for lf in lfs if isinstance(lf, ColumnLF))]
        left_out = {find_column(names, name) for name in covered if name}
        columns = (cells.name for cells in self._cells if cells.name not in left_out and _tells_apart(cells))
        return [LENGTH, ALL_LFS, *(f"column:{name}" for name in columns)]

    def find(self, name: str) -> str:
        """The way that a user means, with or without its prefix."""
        gold = {task.column: f"{GOLD}:{task.name}" for task in self.run.settings.tasks.values()}
        ways = self.ways()
        for spelling in (name, f"column:{name}", gold.get(name, name), f"lf:{name}", f"{GOLD}:{name}"):
            if way := find_column(ways, spelling):
                return way
        raise WorkbenchError(f'The rows cannot be sliced by "{name}". Use {quoted(ways, most=20)}.')

    def slices(self, way: str) -> Iterator[tuple[str, str, Mask]]:
        """Each slice's way, name and rows."""
        kind, _, name = way.partition(":")
        if way == ALL_LFS:
            votes = self._votes[self.task.name]
            for lf, column in zip(votes.lfs, votes.matrix.T, strict=True):
                yield from ((f"lf:{lf.name}", *own) for own in _by_vote(self.task, column))
            if votes.lfs:
                yield from ((way, "no LF votes", votes.voters == 0), (way, "LFs disagree", votes.conflicted))
            return
        if way == LENGTH:
            found = _by_range(self._rows.texts.original.str.len_chars(), " characters")
        elif kind == "lf":
            task, column = self._lf_votes[name]
            found = iter([*_by_vote(task, column), ("abstains", column == NO_LABEL)])
        elif kind == GOLD:
            found = _by_value(label_names(self.run.settings.task(name), self.split.gold[name][self.positions]))
        else:
            found = _by_cell(self._cells[name])
        yield from ((way, *own) for own in found)

    @cached_property
    def _rows(self) -> Rows:
        return self.split.rows.take(self.positions)

    @cached_property
    def _cells(self) -> pl.DataFrame:
        return self._rows.columns.drop(self._rows.texts.original.name, strict=False)

    @cached_property
    def _votes(self) -> dict[str, Votes]:
        return self.run.votes(self._rows, allow_missing=True)

    @cached_property
    def _lf_votes(self) -> dict[str, tuple[Task, Ints]]:
        """Another task's LF goes by `<task>/<name>`."""
        return {
            lf.name if task == self.task.name else lf.key: (votes.task, column)
            for task, votes in self._votes.items()
            for lf, column in zip(votes.lfs, votes.matrix.T, strict=True)
        }


def _by_vote(task: Task, votes: Ints) -> Slices:
    for label in np.unique(votes[votes != NO_LABEL]):
        yield f"votes {task.labels[label]}", votes == label


def _by_cell(cells: pl.Series) -> Slices:
    filled = cells.str.strip_chars().replace("", None)
    ordered = _ordered(filled) if filled.n_unique() > _MOST_VALUES else None
    return _by_value(filled) if ordered is None else _by_range(ordered)


def _by_value(values: pl.Series) -> Slices:
    counts = values.drop_nulls().alias("value").value_counts().sort("count", "value", descending=[True, False])
    common = counts["value"].head(_MOST_VALUES).to_list()
    for value in common:
        yield value, values.eq_missing(value).to_numpy()
    yield "(other values)", (~values.is_in(common)).fill_null(False).to_numpy()
    yield "(blank)", values.is_null().to_numpy()


def _by_range(values: pl.Series, unit: str = "") -> Slices:
    """Ranges with about as many rows each. Equal values stay together."""
    parts = (values.rank("min").cast(pl.Int64) - 1) * _RANGES // values.count()
    for part in parts.drop_nulls().unique().sort():
        inside = parts.eq_missing(part)
        own = values.filter(inside).sort()
        ends = (str(end).removesuffix(".0") for end in dict.fromkeys([own[0], own[-1]]))
        yield " to ".join(ends) + unit, inside.to_numpy()
    yield "(blank)", values.is_null().to_numpy()


def _ordered(filled: pl.Series) -> pl.Series | None:
    """As numbers or as days, if all filled cells are."""
    readings = filled.cast(pl.Float64, strict=False).fill_nan(None), filled.str.extract(_ISO_DAY)
    return next((own for own in readings if own.count() == filled.count()), None)


def _tells_apart(cells: pl.Series) -> bool:
    filled = cells.str.strip_chars().replace("", None)
    return filled.n_unique() > 1 and (filled.n_unique() <= len(filled) / 2 or _ordered(filled) is not None)
