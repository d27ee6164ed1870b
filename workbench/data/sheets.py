"""Reads a table from an Excel workbook."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator

import polars as pl
lazy from fastexcel import DType, ExcelReader, ExcelSheet, FastExcelError, read_excel

from workbench.config import Layout
from workbench.data.columns import find_column
from workbench.data.header import TOP_ROWS, filled_width, find_header, holds, note_title, with_names
from workbench.data.limits import MAX_SHEET_CELLS, check_packing, check_size
from workbench.data.notes import note
from workbench.data.source import Source, whole
from workbench.errors import WorkbenchError
from workbench.wording import quoted


def read_workbook(source: Source, layout: Layout, key: str | None) -> Iterator[pl.DataFrame]:
    content, where = whole(source.blocks()), str(source)
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            unpacked = sum(part.file_size for part in archive.infolist())
            check_packing(len(content), unpacked)
            check_size(unpacked)
            _check_extents(archive)
        book = read_excel(content)
        cells = _cells(book, _choose(book, layout.sheet, key), where)
    except (zipfile.BadZipFile, zlib.error, FastExcelError) as error:
        raise WorkbenchError(
            "is damaged, locked by a password or no workbook. Save it again as .xlsx, or give it its true extension."
        ) from error

    top = cells.head(TOP_ROWS).rows()
    index = find_header(top, key, layout.columns)
    if index is None:
        header = list(layout.columns or ())
        if (width := max(map(filled_width, top))) != len(header):
            raise WorkbenchError(
                f"has {width} columns, but no header with {quoted(header, 'and')}. Add one, or correct columns."
            )
        header += [""] * (cells.width - width)
    else:
        note_title(top[:index], where)
        header, cells = list(top[index]), cells[index + 1 :]
    yield with_names(cells.filter(pl.any_horizontal(pl.all().str.contains(r"\S"))), header)


def _check_extents(archive: zipfile.ZipFile) -> None:
    """One stray value in a far corner would make the reader run out of memory and end the process."""
    for part in archive.namelist():
        with archive.open(part) as file:
            stated = re.findall(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"', file.read(4096))
        if _area(stated) > MAX_SHEET_CELLS:  # which counts formatted cells too, so look at those with values
            filled = re.findall(rb'<c r="([A-Z]{1,3})(\d{1,7})"[^>/]*>', archive.read(part))
            if _area(filled) > MAX_SHEET_CELLS:
                raise WorkbenchError(
                    f"a sheet spans more than the limit of {MAX_SHEET_CELLS:,} cells, up to "
                    f"{b''.join(stated[0]).decode()}. Delete stray cells there, or save it as CSV."
                )


def _area(cells: list[tuple[bytes, bytes]]) -> int:
    columns = (sum((letter - 64) * 26**place for place, letter in enumerate(name[::-1])) for name, _ in cells)
    return max(columns, default=0) * max((int(row) for _, row in cells), default=0)


def _load(book: ExcelReader, name: str, dtype: DType, rows: int | None = None) -> ExcelSheet:
    return book.load_sheet(name, header_row=None, skip_rows=0, n_rows=rows, dtypes=dtype)


def _choose(book: ExcelReader, wanted: str | None, key: str | None) -> str:
    """The sheet that is asked for, or else the only one that holds a table."""
    if wanted and (name := find_column(book.sheet_names, wanted)):
        return name
    if len(book.sheet_names) == 1:
        return book.sheet_names[0]
    tops = {name: _load(book, name, "string", TOP_ROWS).to_polars().fill_null("").rows() for name in book.sheet_names}
    filled = [name for name, top in tops.items() if top]
    tables = [name for name in filled if not wanted and any(holds(row, key) for row in tops[name])] or filled
    if len(tables) > 1:
        raise WorkbenchError(
            f'has the sheets {quoted(tables, "and")}. Name one under [data]: sheet = "{tables[0]}" (for init, --sheet).'
        )
    return (tables or book.sheet_names)[0]


def _cells(book: ExcelReader, name: str, where: str) -> pl.DataFrame:
    """The sheet as text, with a note on what the spreadsheet has lost already."""
    sheet = _load(book, name, "string")
    if not sheet.width:
        return pl.DataFrame()
    batch, faults = sheet.to_arrow_with_errors()
    cells = pl.DataFrame(batch).fill_null("")
    if faults and faults.errors:
        row = min(fault.position[0] for fault in faults.errors) + 1
        note(f"{where}: cells that show an error such as #NAME? are read as empty, the first in row {row}.")
    if long := [column for column in cells.select(pl.all().str.contains(r"^\d{16,}$")) if column.any()]:
        truths = _load(book, name, "boolean").to_polars()  # a number reads as a truth value, and a text does not
        if rows := [row for column in long for row in (column & truths[column.name].is_not_null()).arg_true()[:1]]:
            note(
                f"{where}: row {min(rows) + 1} has a number of more than 15 digits, which a spreadsheet rounds. "
                "If it is an id, import the column into the spreadsheet as text."
            )
    return cells
