"""Reads CSV, TSV and plain text."""

import csv
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Literal

import polars as pl
lazy import duckdb

from workbench.config import Layout
from workbench.data.header import TOP_ROWS, filled_width, find_header, holds, note_title, with_names
from workbench.data.limits import BATCH_BYTES, MAX_TEXT_LENGTH, check_width
from workbench.data.notes import note
from workbench.data.quotes import standard_quotes
from workbench.data.source import Source, after, lines, whole_lines
from workbench.errors import WorkbenchError

_SEP_LINE = re.compile(rb'"?sep=([,;\t|])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_WRAPPED = re.compile(r'(?<![^,;\t|\n]) ?"(?:[^"\t]|"")*"(?![^,;\t|\n])')
_NO_DELIMITER = "\x1f"  # the csv module insists on one
_BATCH_ROWS, _BATCH_CELLS, _PIECE_ROWS = 1000, 10_000, 20


def read_delimited(source: Source, layout: Layout, key: str | None) -> Iterator[pl.DataFrame]:
    delimiter: str | None = layout.delimiter
    quoting, where, start = layout.quoting, str(source), 0
    if hint := _SEP_LINE.prefixmatch(next(whole_lines(source.text()), b"")):
        delimiter, start = hint[1].decode(), hint.end()
    first = list(islice(lines(after(start, source.text())), TOP_ROWS))
    top = [_rough_cells(line) for line in first]
    index = find_header(top, key, layout.columns)
    if index is None:
        spaced = False
        delimiter = delimiter or (_sniff(first) if len(layout.columns or ()) > 1 else _NO_DELIMITER)
    else:
        note_title(top[:index], where)
        start += len("".join(first[:index]).encode())
        # A sure header shows the delimiter best on its own, since comments are full of commas.
        sure = holds(top[index], key) or holds(top[index], None)
        delimiter = delimiter or _sniff([first[index]] if sure else first[index:])
        quoting = True if quoting is None and sure and first[index].startswith('"') else quoting
        spaced = 0 < first[index].count(delimiter) == first[index].count(f"{delimiter} ")

    def body() -> Iterator[bytes]:
        return whole_lines(after(start, source.text()))

    standard = None if quoting is False else standard_quotes(body, delimiter, spaced, quoting, where)
    records = _records(standard or body(), delimiter, spaced, quoting=standard is not None, skipped=index or 0)
    header = list(layout.columns or ()) if index is None else next(records)[1]
    check_width(len(header))
    return _batches(records, header, where)


def read_plain(source: Source, layout: Layout, key: str | None) -> Iterator[pl.DataFrame]:
    """A comment a line. But spreadsheets and shared tasks also call their tables .txt."""
    first = [line for line in islice(lines(source.text()), TOP_ROWS) if line.strip()]
    tabbed = sum("\t" in line.strip() for line in first) * 2 > len(first)
    if tabbed or not first or holds(_rough_cells(first[0]), key or "text") or layout.delimiter:
        return read_delimited(source, layout, key)
    records = ([line.rstrip("\r\n")] if line.strip() else [] for line in lines(source.text()))
    return _batches(enumerate(records, start=1), [key or "text"], str(source))


def _rough_cells(line: str) -> list[str]:
    """Good enough to tell a header from a title before the delimiter is known."""
    return [quoted or bare for quoted, bare in re.findall(r'(?:^|[,;\t|])(?: *"([^"]*)"|([^,;\t|]*))', line[:100_000])]


def _sniff(top: Sequence[str]) -> str:
    # Quotes mislead the sniffer, and what they wrap says nothing about the delimiter.
    text = _WRAPPED.sub("x", "".join(line.rstrip("\r\n")[:100_000] + "\n" for line in top if line.strip()))
    sample = text.replace('"', "").split("\n")[: TOP_ROWS // 5]
    present = {"\t"} if "\t" in sample[0] else set(sample[0]) & set(",;|")  # comments hardly ever hold tabs
    if len(present) <= 1:  # nothing to choose from, so spare the import
        return present.pop() if present else _NO_DELIMITER
    offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    with tempfile.TemporaryDirectory() as folder, duckdb.connect(config={**offline}) as database:
        path = Path(folder, "sample.csv")
        path.write_bytes("\n".join(sample).encode())
        query = "SELECT Delimiter, len(Columns) FROM sniff_csv(?, all_varchar=true, comment='', quote='', skip=0)"
        with suppress(duckdb.Error):
            [(delimiter, width)] = database.execute(query, [str(path)]).fetchall()
            if width > 1:
                return str(delimiter)
    raise WorkbenchError(
        'its first lines agree on no delimiter. Name the text column, or set one under [data], as in delimiter = ";".'
    )


def _records(
    body: Iterable[bytes], delimiter: str, spaced: bool, quoting: bool, skipped: int
) -> Iterator[tuple[int, list[str]]]:
    """Each record, with the line of the file on which it starts."""
    csv.field_size_limit(max(csv.field_size_limit(), 10 * MAX_TEXT_LENGTH))
    style: Literal[0, 3] = csv.QUOTE_MINIMAL if quoting else csv.QUOTE_NONE
    reader = csv.reader(lines(body), delimiter=delimiter, quoting=style, skipinitialspace=spaced)
    line = skipped + 1
    try:
        for record in reader:
            yield line, record
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise WorkbenchError(
            f"line {line} has a cell far above the limit of {MAX_TEXT_LENGTH:,} characters. Shorten or remove it."
        ) from error


def _batches(records: Iterator[tuple[int, list[str]]], header: list[str], where: str) -> Iterator[pl.DataFrame]:
    rows = _single_cells(records, where) if len(header) == 1 else _even_rows(records, header)
    schema = dict.fromkeys(map(str, range(len(header))), pl.String)
    size = max(_BATCH_ROWS, _BATCH_CELLS // len(header))
    batch, length = list[list[str]](), 0
    while piece := list(islice(rows, min(size, _PIECE_ROWS))):
        if len(batch) >= size or length > BATCH_BYTES:
            yield with_names(pl.DataFrame(batch, schema, orient="row"), header)
            batch, length = [], 0
        batch += piece
        length += sum(map(len, chain.from_iterable(piece)))
    yield with_names(pl.DataFrame(batch, schema, orient="row"), header)


def _single_cells(records: Iterable[tuple[int, list[str]]], where: str) -> Iterator[list[str]]:
    """In one column a blank line may be an empty comment, so skipping it is worth a note. `""` is one for sure."""
    blank, noted = 0, False
    for line, record in records:
        if len(record) > 1 and filled_width(record) > 1:
            raise _ragged(line, record, 1)
        if not record or record[0].isspace():
            blank = blank or line
            continue
        if blank and not noted:
            noted = True
            note(f"{where}: blank lines are skipped, the first being line {blank}.")
        yield record[:1]


def _even_rows(records: Iterator[tuple[int, list[str]]], header: list[str]) -> Iterator[list[str]]:
    width = len(header)
    filled = ((line, record) for line, record in records if any(map(str.strip, record)))
    first = list(islice(filled, TOP_ROWS))
    # A delimiter that ends every row is harmless. In one row, it is a sign that cells have slipped.
    widest = max(width, min((len(record) for _, record in first), default=0))
    for line, record in chain(first, filled):
        if len(record) == width:
            yield record
        elif filled_width(header) <= len(record) <= widest and filled_width(record) <= width:
            yield (record + [""] * width)[:width]
        else:
            raise _ragged(line, record, width)


def _ragged(line: int, record: list[str], width: int) -> WorkbenchError:
    return WorkbenchError(
        f"line {line} has {len(record)} cell{'s' * (len(record) > 1)} where {width} are expected. "
        "Correct the line, and put a text that holds the delimiter or a line break in double quotes. "
        "If the file is sound, set delimiter, quoting or columns under [data]."
    )
