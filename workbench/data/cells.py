"""Turns typed values into the text that a CSV would hold. A missing value is empty text."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress

import polars as pl
lazy import pandas as pd
lazy import pyarrow as pa

from workbench.data.header import joined, with_names

_HALF_CHARACTER = re.compile(r"[\ud800-\udfff]")
_TYPED_FORMS: dict[str, tuple[str, type[pl.DataType]]] = {
    "truth": ("true|false", pl.Boolean),
    "whole": ("-?(?:0|[1-9][0-9]{0,14})", pl.Int64),
    "decimal": (r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?(?:e[+-]?[0-9]+)?", pl.Float64),
}
_EXACT_FORMS: dict[str, type[pl.DataType]] = {"exact whole": pl.Int64, "exact decimal": pl.Float64}

type Traits = frozenset[str]
"""What holds for every cell of a column. So a column in several pieces has the traits that all of them share."""


def cell_text(value: object) -> str:
    match value:
        case str():
            return value
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float() if value != value:
            return ""
        case float() if value.is_integer() and abs(value) < 2**53:
            return str(int(value))
        case bytes():
            return value.decode(errors="replace")
        case list() | dict():
            return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def whole_characters(text: str) -> str:
    """Half an emoji, which Python can hold and UTF-8 cannot, becomes U+FFFD. Offsets stay as they are."""
    return _HALF_CHARACTER.sub("\ufffd", text)


def text_column(values: Iterable[object]) -> pl.Series:
    texts = [value if type(value) is str else cell_text(value) for value in values]
    try:
        return pl.Series(values=texts, dtype=pl.String)
    except UnicodeEncodeError, TypeError:
        return pl.Series(values=[whole_characters(text) for text in texts], dtype=pl.String)


def as_text(column: pl.Series) -> pl.Series:
    dtype = column.dtype
    if dtype.is_nested() or dtype in (pl.Binary, pl.Duration, pl.Object):
        return text_column(column.to_list()).alias(column.name)
    if dtype.is_float():  # whole numbers turn into floats as soon as one is missing
        column = column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    column = column.cast(pl.String)
    return column.fill_null("") if column.has_nulls() else column


def frame_table(frame: pd.DataFrame) -> pl.DataFrame:
    cells = {str(number): _pandas_column(column) for number, (_, column) in enumerate(frame.items())}
    return joined([with_names(pl.DataFrame(cells), [whole_characters(str(name)) for name in frame.columns])])


def _pandas_column(column: pd.Series) -> pl.Series:
    with suppress(pa.ArrowException, UnicodeEncodeError, OverflowError, TypeError):  # mixed types, half an emoji
        if not isinstance((cells := pa.array(column, from_pandas=True)).type, pa.BaseExtensionType):
            return arrow_column(cells)
    return text_column(None if missing else value for value, missing in zip(column, column.isna(), strict=True))


def arrow_column(cells: pa.Array) -> pl.Series:
    """Polars converts the common types at once. Others, such as UUIDs, go cell by cell."""
    if not isinstance(cells.type, pa.BaseExtensionType | pa.Decimal256Type):
        with suppress(pl.exceptions.PolarsError):  # it knows no time zone such as +05:30
            return as_text(pl.Series(cells))
    return text_column(cells.to_pylist())


def traits_of(cells: pl.Series) -> Traits:
    if len(cells) > 100 and (top := traits_of(cells.head(100))) <= {"filled"}:  # text shows at once
        return top if cells.str.contains(r"\S").all(ignore_nulls=False) else frozenset()
    plain = _plain(cells)
    holds = {"blank": not plain.count(), "filled": not plain.has_nulls()}
    for name, (form, _) in _TYPED_FORMS.items():
        holds[name] = plain.str.contains(rf"\A(?:{form})\z").all()
    for name, dtype in _EXACT_FORMS.items():
        numbers = cells.cast(dtype, strict=False)
        holds[name] = (numbers.is_between(-(10**15), 10**15, "none")).all() and as_text(numbers).equals(cells)
    return frozenset(name for name in holds if holds[name])


def as_numbers(cells: pl.Series, traits: Traits) -> pl.Series:
    """The column as numbers, if those are written the same and a spreadsheet keeps all their digits."""
    fitting = [dtype for name, dtype in _EXACT_FORMS.items() if name in traits and "blank" not in traits]
    return cells.cast(fitting[0], strict=False) if fitting else cells


def typed_column(cells: pl.Series, traits: Traits | None = None) -> pd.Series:
    """Numbers or truth values, if every filled cell is one and nothing is lost: 007 stays text. A blank is then NA."""
    traits = traits_of(cells) if traits is None else traits
    for name, (_, dtype) in _TYPED_FORMS.items():
        if name in traits and "blank" not in traits:
            if dtype is pl.Boolean:
                return (_plain(cells) == "true").to_pandas()
            return _plain(cells).cast(dtype if "filled" in traits else pl.Float64).to_pandas()  # as pandas would
    return cells.to_pandas()


def _plain(cells: pl.Series) -> pl.Series:
    return cells.str.strip_chars().str.to_lowercase().replace("", None)
