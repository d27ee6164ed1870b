"""Finds the header among the top rows of a sheet or a text file, and names the columns below it."""

from collections.abc import Iterable, Sequence

import polars as pl

from workbench.data.columns import folded, is_usual_name
from workbench.data.limits import check_width
from workbench.data.notes import note
from workbench.errors import WorkbenchError

TOP_ROWS = 50


def holds(row: Iterable[str], key: str | None) -> bool:
    """Whether a row has a cell that names the key column or, if none is known, one that is named as columns are."""
    return any(folded(cell) == folded(key) if key else is_usual_name(cell) for cell in row)


def find_header(top: Sequence[Sequence[str]], key: str | None, columns: Sequence[str] | None) -> int | None:
    """The index of the header, below any title. None if there is none, and `columns` stands in for it."""
    widths = {index: width for index, row in enumerate(top) if (width := filled_width(row))}
    if not widths:
        raise WorkbenchError("is empty. Export it again.")
    named = [index for index in widths if key and holds(top[index], key)]
    first = top[min(widths)]
    if columns and not named and sum(map(is_usual_name, first)) * 2 <= filled_width(first):
        return None
    if named := named or [index for index in widths if holds(top[index], None)]:
        # A title may hold the same word, but fewer names. So may a comment, but that comes later.
        return max(named, key=lambda index: len({cell for cell in top[index] if _is_name(cell, key)}))
    first_wide = next((index for index in widths if widths[index] > 1), 0)
    is_table = all(width > 1 for index, width in widths.items() if index >= first_wide)
    is_prose = any(cell.startswith(" ") for cell in top[first_wide])  # a sentence that was cut at its commas
    return first_wide if is_table and not is_prose else min(widths)


def _is_name(cell: str, key: str | None) -> bool:
    return holds([cell], key) or is_usual_name(cell)


def note_title(above: Sequence[Sequence[str]], where: str) -> None:
    if any(filled_width(row) for row in above):
        note(f"{where}: the header is row {len(above) + 1}. What stands above it is skipped as a title.")


def filled_width(row: Sequence[str]) -> int:
    return max((index + 1 for index, cell in enumerate(row) if cell.strip()), default=0)


def with_names(cells: pl.DataFrame, header: Sequence[str]) -> pl.DataFrame:
    """Names the columns. One without a name is `column_3`, or has the type Null if empty. A repeat gains `_2`."""
    check_width(len(header))
    given = {cell.strip() for cell in header}
    copies: dict[str, int] = {}
    columns: dict[str, pl.Series] = {}
    for number, (column, cell) in enumerate(zip(cells, header, strict=True), start=1):
        name = stem = cell.strip() or f"column_{number}"
        if name.startswith("^") and name.endswith("$"):  # polars would take it for a pattern
            name = stem = f"{name}_"
        while name in columns or (name != cell.strip() and name in given):
            copies[stem] = copies.get(stem, 1) + 1
            name = f"{stem}_{copies[stem]}"
        is_used = cell.strip() or column.str.contains(r"\S").any()
        columns[name] = column if is_used else pl.Series(dtype=pl.Null).extend_constant(None, len(column))
    return pl.DataFrame(columns)


def joined(batches: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """One table of a file's batches. A column without a name is left out if it is empty in all of them."""
    table = pl.concat(batches, how="diagonal_relaxed", rechunk=True)
    return pl.DataFrame([cells.fill_null("") for cells in table if cells.dtype != pl.Null])
