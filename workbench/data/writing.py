"""Writes a table in the format of its extension, such that no spreadsheet runs a user's text."""

import codecs
import glob
import os
import tempfile
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from io import TextIOWrapper
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO
from zipfile import ZipFile

import polars as pl
lazy from pyarrow.parquet import ParquetWriter
lazy from xlsxwriter import Workbook
lazy from xlsxwriter.exceptions import FileCreateError
lazy from xlsxwriter.xmlwriter import XMLwriter

from workbench.errors import WorkbenchError
from workbench.files import replacing
from workbench.schema import located
from workbench.wording import quoted

EXTENSIONS = (".csv", ".tsv", ".xlsx", ".jsonl", ".json", ".parquet")
XLSX_ROWS = 1_048_576
XLSX_COLUMNS = 16_384
XLSX_CELL_LENGTH = 32_767

_FORMULA_START = r"^[=+\-@'\t\r]"
_NO_SHEET = "Export to .csv or .parquet instead."

type Batches = Iterable[pl.DataFrame]


def write_table(
    batches: Batches, path: Path, *, excel: bool = False, inputs: Sequence[Path] = (), drafts: Path | None = None
) -> int:
    """Returns the number of rows. `excel` asks for the CSV that a German Excel opens with a double click.

    With the folder `drafts`, a kill leaves nothing anywhere else.
    """
    refuse_input(path, inputs)
    check_target(path, excel)
    rows = 0

    def counted() -> Iterator[pl.DataFrame]:
        nonlocal rows
        for batch in batches:
            rows += len(batch)
            yield batch

    for abandoned in () if drafts else path.parent.glob(f".{glob.escape(path.name)}.*.partial"):  # after a kill
        with suppress(OSError):
            abandoned.unlink()
    with replacing(path, drafts) as unfinished, unfinished.open("wb") as file:
        _writer(path, excel, drafts)(counted(), file)
    return rows


def refuse_input(path: Path, inputs: Sequence[Path]) -> None:
    if os.path.exists(path) and any(source.exists() and path.samefile(source) for source in inputs):  # noqa: PTH110
        raise WorkbenchError(f"{path}: is an input, which the output would overwrite. Choose another name.")


def check_target(path: Path, excel: bool, *, is_folder: bool = False) -> None:
    with located(str(path)):
        if path.suffix.lower() not in EXTENSIONS:
            raise WorkbenchError(f"the extension names no format that can be written. Use {quoted(EXTENSIONS)}.")
        if excel and path.suffix.lower() not in (".csv", ".xlsx"):
            raise WorkbenchError('the form for Excel is a kind of CSV. End the name in ".csv".')
        if not is_folder and os.path.isdir(path):  # noqa: PTH112, since Path raises for a name that is too long
            raise WorkbenchError("is a folder. Name a file.")


def check_shape(path: Path, rows: int, columns: int = 0) -> None:
    if path.suffix.lower() == ".xlsx" and (rows >= XLSX_ROWS or columns > XLSX_COLUMNS):
        raise WorkbenchError(
            f"{path}: a sheet holds at most {XLSX_ROWS - 1:,} rows and {XLSX_COLUMNS:,} columns. {_NO_SHEET}"
        )


def check_lengths(path: Path, batch: pl.DataFrame, before: int) -> None:
    """Refuses a text that no cell of a sheet holds. The batch has `before` rows above it."""
    for cells in batch.select(pl.col(pl.String)):
        # Excel counts UTF-16 units, so an emoji is two.
        long = cells.str.len_chars() + cells.str.count_matches(r"[\x{10000}-\x{10FFFF}]") > XLSX_CELL_LENGTH
        if long.any():
            raise WorkbenchError(
                f'{path}: "{cells.name}" in row {before + long.arg_true()[0] + 1} is longer than the '
                f"{XLSX_CELL_LENGTH:,} characters that a cell holds. {_NO_SHEET}"
            )


def _writer(path: Path, excel: bool, drafts: Path | None) -> Callable[[Batches, BinaryIO], None]:
    writers: dict[str, Callable[[Batches, BinaryIO], None]] = {
        ".csv": partial(_write_csv, separator=";" if excel else ",", excel=excel),
        ".tsv": partial(_write_csv, separator="\t", excel=False),
        ".xlsx": partial(_write_xlsx, path=path, drafts=drafts),
        ".jsonl": _write_jsonl,
        ".json": _write_json,
        ".parquet": _write_parquet,
    }
    return writers[path.suffix.lower()]


def _marked(cells: pl.Series) -> pl.Series:
    is_text = cells.dtype in (pl.String, pl.Categorical, pl.Enum)
    return cells.cast(pl.String).str.replace(_FORMULA_START, "'$0") if is_text else cells


def _write_csv(batches: Batches, file: BinaryIO, separator: str, excel: bool) -> None:
    form: dict[str, Any] = {
        "separator": separator,
        "decimal_comma": excel,
        "line_terminator": "\r\n" if excel else "\n",
    }
    file.write(codecs.BOM_UTF8 if excel else b"")
    for number, batch in enumerate(batches):
        names = _marked(pl.Series(batch.columns, dtype=pl.String))
        marked = pl.DataFrame([_marked(cells).alias(name) for name, cells in zip(names, batch, strict=True)])
        # Text is quoted, or a spreadsheet that splits at another delimiter would find "=1" in "a;=1".
        # Many a TSV has no quoting, so quoted names say that this one has.
        if number == 0:
            plain = separator != "\t" and not names.str.contains(r"[,;\t]").any()
            file.write(marked.clear().write_csv(None, quote_style="necessary" if plain else "always", **form).encode())
        file.write(marked.write_csv(None, include_header=False, quote_style="non_numeric", **form).encode())


def _write_jsonl(batches: Batches, file: BinaryIO) -> None:
    for batch in batches:
        file.write(batch.write_ndjson().encode())


def _write_json(batches: Batches, file: BinaryIO) -> None:
    file.write(b"[")
    for number, batch in enumerate(filter(len, batches)):
        file.write(b",\n" if number else b"\n")
        file.write(batch.write_ndjson().rstrip("\n").replace("\n", ",\n").encode())
    file.write(b"\n]\n")


def _write_parquet(batches: Batches, file: BinaryIO) -> None:
    tables = (batch.to_arrow() for batch in batches)
    first = next(tables, pl.DataFrame().to_arrow())
    with ParquetWriter(file, first.schema, compression="zstd") as writer:
        for table in chain([first], tables):
            writer.write_table(table.cast(first.schema))


def _write_xlsx(batches: Batches, file: BinaryIO, path: Path, drafts: Path | None) -> None:
    with _open_worksheet(file, drafts) as sheet:
        sheet.freeze_panes(1, 0)
        for row, cells in enumerate(_sheet_rows(batches, path)):
            for column, cell in enumerate(cells):
                if isinstance(cell, str) and cell.startswith("<r>") and cell.endswith("</r>"):
                    sheet.write_rich_string(row, column, "<", "r", cell[2:])  # whole, it would be taken for raw XML
                elif isinstance(cell, bool):
                    sheet.write_boolean(row, column, cell)
                elif isinstance(cell, int | float) and abs(cell) < 1e15:  # a sheet keeps 15 digits
                    sheet.write_number(row, column, cell)
                elif cell is not None and cell == cell:
                    sheet.write_string(row, column, str(cell))


@contextmanager
def _open_worksheet(file: BinaryIO, parent_directory: Path | None) -> Iterator[Any]:
    """Yield the only sheet of a workbook that is written to `file`, with temporary files in `parent_directory`."""
    with tempfile.TemporaryDirectory(dir=parent_directory) as temporary_directory:
        workbook = Workbook(file, {"constant_memory": True, "tmpdir": temporary_directory, "use_zip64": True})
        sheet = workbook.add_worksheet()
        try:
            yield sheet
            workbook.close()
        except FileCreateError as error:
            _close_files_in_traceback(error.args[0])
            raise error.args[0] from None
        finally:
            with suppress(OSError):  # Closing flushes the buffer, which fails again on a full disk.
                sheet.row_data_fh.close()


def _close_files_in_traceback(error: OSError) -> None:
    """XlsxWriter leaves its archive and current XML file open after `error`, and their finalizers print tracebacks."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        for value in frame.f_locals.values():
            file = value.fh if isinstance(value, XMLwriter) else value
            if isinstance(file, ZipFile | TextIOWrapper):
                with suppress(OSError):
                    file.close()


def _sheet_rows(batches: Batches, path: Path) -> Iterator[Sequence[object]]:
    done = 0
    for number, batch in enumerate(batches):
        check_shape(path, done + len(batch), batch.width)
        check_lengths(path, batch, done)
        if number == 0:
            yield batch.columns
        yield from batch.iter_rows()
        done += len(batch)
