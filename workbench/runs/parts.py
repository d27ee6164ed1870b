"""Turns one chunk of the input into one part of the output, the same way in any process."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path

import polars as pl

from workbench.config import Settings
from workbench.data.cells import Traits, as_numbers, traits_of
from workbench.data.chunks import Chunk
from workbench.data.columns import find_column
from workbench.data.loading import stacked, table_rows
from workbench.data.writing import check_lengths, write_table
from workbench.labeling.engine import apply_lfs
from workbench.progress import Progress, part_of, silent
from workbench.runs.work import Work
from workbench.schema import located

_IS_ID = "is id"  # the trait of a column that the output has anyway


@dataclass(frozen=True)
class PartWriter:
    """Small and picklable, so that it can go to a worker with each chunk."""

    work: Callable[[], Work]
    settings: Settings
    text: str | None
    allow_missing: bool
    keep_columns: bool
    drafts: Path
    traits: Mapping[str, Traits] = field(default_factory=dict)
    """Of each column over the whole input, so that no type depends on where a chunk ends."""

    def write(self, part: tuple[Chunk, Path], progress: Progress = silent, *, excel: bool = False) -> None:
        chunk, path = part
        work = self.work()
        with work.turn if work.has_encoder else nullcontext():
            write_table(self._tables(work, chunk, progress), path, excel=excel, drafts=self.drafts)

    def ensure(self, part: tuple[Chunk, Path], *, excel: bool) -> None:
        """Dask repeats the tasks of a dead worker, even those that it had finished."""
        if not part[1].exists():
            self.write(part, excel=excel)

    def check(self, chunk: Chunk, *, for_sheet: bool) -> None:
        """Finds the faults that would otherwise stop the slow work midway."""
        work, table = self.work(), chunk.table()
        rows = replace(table_rows(table, self.settings, self.text), before=chunk.before_in_file)
        with located(str(chunk.source)):
            apply_lfs((), work.column_lfs, rows, allow_missing=self.allow_missing)
        if for_sheet and (work.writes_text or self.keep_columns):
            check_lengths(chunk.source, table if self.keep_columns else rows.texts.original.to_frame(), rows.before)

    def survey(self, columns: Sequence[str], chunk: Chunk) -> dict[str, Traits]:
        """The traits that these columns have in one chunk."""
        table = chunk.table()
        ids = table_rows(table, self.settings, self.text, chunk.before_in_all).ids
        return {
            cells.name: traits_of(cells) | ({_IS_ID} if cells.name == "id" and cells.equals(ids) else set())
            for cells in _with_columns(table, columns)
        }

    def _tables(self, work: Work, chunk: Chunk, progress: Progress) -> Iterator[pl.DataFrame]:
        table = chunk.table()
        kept = self._kept(table, with_text=not work.writes_text)
        names = list(self.traits)
        traits = {name: self.traits[known] for name in table.columns if (known := find_column(names, name))}
        for start in range(0, max(len(table), 1), work.rows_at_once):
            some, done = table.slice(start, work.rows_at_once), start
            rows = table_rows(some, self.settings, self.text, chunk.before_in_all + start)
            rows = replace(rows, before=chunk.before_in_file + start, traits=traits)
            within = part_of(progress, work.stage, start, len(some), len(table))
            with located(str(chunk.source)):
                for made in work.tables(rows, self.allow_missing, within):
                    yield _with_input(made, [cells.slice(done, len(made)) for cells in kept])
                    done += len(made)

    def _kept(self, table: pl.DataFrame, with_text: bool) -> list[pl.Series]:
        if not self.keep_columns:
            return []
        table = _with_columns(table, list(self.traits))
        text = find_column(table.columns, self.text or self.settings.data.text)
        return [
            cells if cells.name == text else as_numbers(cells, self.traits[cells.name])
            for cells in table
            if _IS_ID not in self.traits[cells.name] and (with_text or cells.name != text)
        ]


def all_columns(chunks: Sequence[Chunk]) -> list[str]:
    """Of several files, which may differ in order, letter case and number."""
    return stacked([_empty(columns) for columns in dict.fromkeys(chunk.columns for chunk in chunks)]).columns


def _empty(columns: Sequence[str]) -> pl.DataFrame:
    return pl.DataFrame(schema=dict.fromkeys(columns, pl.String))


def _with_columns(table: pl.DataFrame, columns: Sequence[str]) -> pl.DataFrame:
    return stacked([_empty(columns), table])


def _with_input(predictions: pl.DataFrame, columns: list[pl.Series]) -> pl.DataFrame:
    for column in columns:
        name = column.name
        while name in predictions.columns:
            name = f"input_{name}"
        predictions = predictions.with_columns(column.alias(name))
    return predictions
