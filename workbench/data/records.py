"""Reads JSON and JSON Lines. Python's parser keeps every digit of an id, and takes half an emoji."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, zip_longest
from typing import Any

import polars as pl

from workbench.config import Layout
from workbench.data.cells import text_column, whole_characters
from workbench.data.header import holds, with_names
from workbench.data.limits import check_width
from workbench.data.notes import note
from workbench.data.source import Source, lines, whole
from workbench.errors import WorkbenchError
from workbench.wording import quoted

_DECODER = json.JSONDecoder(strict=False)  # a raw tab or line break in a comment does no harm
_NEXT_VALUE = re.compile(r"\S")
_BY_LINE = re.compile(rb"\s*\{[^\r\n]*\}[ \t]*[\r\n]+\s*\{")
_BATCH_ROWS = 2000


def read_json(source: Source, layout: Layout, key: str | None) -> Iterator[pl.DataFrame]:
    """One document, or one a line: the two extensions are often mixed up."""
    values = _values(source)
    if not (first := list(islice(values, 1))):
        raise WorkbenchError("is empty. Export it again.")
    values = chain(first, values)
    holds_rows = next(iter(_rows(first[0], key)), None) is not first[0]
    rows = (row for value in values for row in _rows(value, key)) if holds_rows else values
    return _batches(rows, key, str(source))


def _values(source: Source) -> Iterator[Any]:
    by_line = _BY_LINE.prefixmatch(b"".join(islice(source.text(), 16)))  # the first line may be a whole page of records
    parts = lines(source.text()) if by_line else [whole(source.text()).decode()]
    for number, text in enumerate(parts):
        end = 0
        while start := _NEXT_VALUE.search(text, end):
            try:
                value, end = _DECODER.raw_decode(text, start.start())
            except json.JSONDecodeError as error:
                line = number + 1 if by_line else error.lineno
                raise WorkbenchError(f"line {line} is not valid JSON ({error.msg}). Correct or remove it.") from error
            except (RecursionError, ValueError) as error:
                raise WorkbenchError("holds a value that is too long or too deeply nested. Remove it.") from error
            yield value


def _rows(value: Any, key: str | None) -> Iterable[Any]:
    """The rows in a value: itself, its items, or the table in it, in the shapes that APIs and pandas write."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    if holds((name for name, cell in value.items() if not isinstance(cell, list | dict)), key or "text"):
        return [value]
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        return (dict(zip_longest(value["columns"], row)) for row in value["data"])
    lists = [name for name, items in value.items() if isinstance(items, list) and items and isinstance(items[0], dict)]
    if tables := [name for name in lists if holds(list(_flat(value[name][0])), key)] or (
        not holds(value, key) and lists
    ):
        if len(tables) > 1:
            raise WorkbenchError(f"holds several tables, {quoted(tables, 'and')}. Save one of them on its own.")
        return list(value[tables[0]])
    if value and all(isinstance(cells, list) for cells in value.values()):
        if len({len(cells) for cells in value.values()}) > 1:
            raise WorkbenchError(f"the lists {quoted(value, 'and')} differ in length. Give each a value per row.")
        return (dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=True))
    if value and all(isinstance(cells, dict) for cells in value.values()):
        if not holds(value, key):
            return ({"id": name} | row for name, row in value.items())
        index = dict.fromkeys(name for cells in value.values() for name in cells)
        return ({column: cells.get(name) for column, cells in value.items()} for name in index)
    return [value]


def _flat(row: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """`{"user": {"name": ...}}` gives the column `user.name`."""
    if not prefix and dict not in map(type, row.values()):
        return row
    flat: dict[str, Any] = {}
    for name, value in row.items():
        if isinstance(value, dict):
            flat |= _flat(value, f"{prefix}{name}.")
        else:
            flat[f"{prefix}{name}"] = value
    return flat


def _batches(rows: Iterator[Any], key: str | None, where: str) -> Iterator[pl.DataFrame]:
    """Each has the columns that have appeared so far."""
    names: dict[str, None] = {}
    done = blanks = first_blank = 0
    spellings: list[str] = []
    while batch := [_flat(row) if isinstance(row, dict) else {key or "text": row} for row in islice(rows, _BATCH_ROWS)]:
        names |= dict.fromkeys(chain.from_iterable(batch))
        check_width(len(names))
        table = pl.DataFrame({whole_characters(n): text_column([row.get(n) for row in batch]) for n in names})
        texts = pl.repeat("", len(batch), eager=True)
        if spellings := [name for name in table.columns if key and holds([name], key)]:
            # Records of one file may spell the key differently.
            texts = table.select(pl.coalesce(pl.col(spellings).replace("", None), pl.lit(""))).to_series()
            table = table.with_columns(texts.alias(spellings[0])).drop(spellings[1:])
        if len(empty := (texts == "").arg_true()):
            blanks, first_blank = blanks + len(empty), first_blank or done + empty[0] + 1
        done += len(batch)
        yield with_names(table, table.columns)
    if not done:
        yield pl.DataFrame(schema={key or "text": pl.String})
    if spellings and blanks:
        note(f'{where}: {blanks:,} of the records have nothing under "{key}", first number {first_blank}.')
