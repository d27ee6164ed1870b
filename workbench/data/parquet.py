"""Reads Parquet."""

from collections.abc import Iterator

import polars as pl
lazy import pyarrow as pa
lazy import pyarrow.parquet as parquet

from workbench.config import Layout
from workbench.data.cells import arrow_column
from workbench.data.header import with_names
from workbench.data.limits import BATCH_BYTES, check_cells
from workbench.data.source import BLOCK_BYTES, Source, whole
from workbench.errors import WorkbenchError

_BATCH_ROWS = 5000


def read_parquet(source: Source, layout: Layout, key: str | None) -> Iterator[pl.DataFrame]:
    try:
        with pa.BufferReader(whole(source.blocks())) if source.is_packed else source.path.open("rb") as file:
            # Page by page, since one row group may be the whole file.
            stored = parquet.ParquetFile(file, buffer_size=BLOCK_BYTES // 16, pre_buffer=False)
            check_cells(stored.metadata.num_rows * stored.metadata.num_columns)
            if not stored.metadata.num_rows:
                yield _as_text(stored.read())
            groups = map(stored.metadata.row_group, range(stored.num_row_groups))
            row_bytes = max((group.total_byte_size // max(group.num_rows, 1) for group in groups), default=0)
            for batch in stored.iter_batches(min(_BATCH_ROWS, BATCH_BYTES // (row_bytes + 1) + 1), use_threads=False):
                yield _as_text(pa.Table.from_batches([batch]))
    except (pa.ArrowException, OSError) as error:
        raise WorkbenchError("is damaged or no Parquet file. Export it again.") from error


def _as_text(table: pa.Table) -> pl.DataFrame:
    while any(pa.types.is_struct(field.type) for field in table.schema):
        table = table.flatten()
    cells = {str(number): arrow_column(column) for number, column in enumerate(table.columns)}
    return with_names(pl.DataFrame(cells), table.column_names)
