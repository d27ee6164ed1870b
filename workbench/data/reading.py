"""Reads a table of any format as columns of text, whole or batch by batch."""

from collections.abc import Generator
from itertools import accumulate
from pathlib import Path

import polars as pl

from workbench.config import Layout
from workbench.data.columns import lacks_header
from workbench.data.delimited import read_delimited, read_plain
from workbench.data.header import joined
from workbench.data.limits import check_size
from workbench.data.parquet import read_parquet
from workbench.data.records import read_json
from workbench.data.sheets import read_workbook
from workbench.data.source import Source
from workbench.errors import WorkbenchError
from workbench.schema import located
from workbench.wording import quoted

_READERS = {
    ".csv": read_delimited,
    ".tsv": read_delimited,
    ".tab": read_delimited,
    ".txt": read_plain,
    ".json": read_json,
    ".jsonl": read_json,
    ".ndjson": read_json,
    ".xlsx": read_workbook,
    ".xlsm": read_workbook,
    ".parquet": read_parquet,
}
_HELD_WHOLE = (".json", ".xlsx", ".xlsm")
EXTENSIONS = (*_READERS, ".gz")


def read_table(path: Path, layout: Layout | None = None, key: str | None = None) -> pl.DataFrame:
    """Every cell as text, an empty one as "". `key` names a column that the table should have: it marks the header."""
    layout = layout or Layout()
    check_file(path, whole=True)
    table = joined(_batches(path, layout, key, whole=True))
    if not (key or layout.columns) and _READERS[extension(path)] not in (read_json, read_parquet):
        with located(str(path)):
            _require_header(table)
    return table


def read_batches(path: Path, layout: Layout, key: str) -> Generator[pl.DataFrame]:
    """At least one batch, in little memory where the format allows it. `joined` makes the table of them."""
    check_file(path)
    return _batches(path, layout, key, whole=False)


def is_table(path: Path) -> bool:
    return extension(path) in _READERS


def gains_columns(path: Path) -> bool:
    """Whether a later batch may have named columns that the first lacks."""
    return _READERS[extension(path)] is read_json


def check_file(path: Path, whole: bool = False) -> None:
    """Refuses what can be refused unread."""
    with located(str(path)):
        try:
            size = path.stat().st_size
            if not path.is_file() or not is_table(path):
                raise WorkbenchError(f"is no file that can be read. Use {quoted(_READERS)}, each also with .gz.")
            path.open("rb").close()
        except OSError as error:
            raise WorkbenchError(f"cannot be read ({error.strerror}).") from error
        if whole or extension(path) in _HELD_WHOLE:
            check_size(size)


def extension(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _batches(path: Path, layout: Layout, key: str | None, whole: bool) -> Generator[pl.DataFrame]:
    source = Source(path, layout.encoding)
    with located(str(path)):
        # Unpacking is far quicker than parsing, so a file that is cut off or too large is refused early.
        for unpacked in accumulate(map(len, source.blocks())) if source.is_packed else ():
            if whole:
                check_size(unpacked)
        for batch in _READERS[extension(path)](source, layout, key):
            yield batch.drop(pl.selectors.matches(r"^-(_\d+)?$")) if layout.columns else batch


def _require_header(table: pl.DataFrame) -> None:
    if lacks_header(table):
        raise WorkbenchError(
            f"seems to have no header: it starts with {quoted((name[:30] for name in table.columns), 'and')}. "
            "List its columns with --columns or columns under [data]. If that is a header, name --text."
        )
