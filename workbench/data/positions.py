"""Lines the rows up so that folds and holdouts can be cut from the line without leaking between them."""

import warnings

import numpy as np
import polars as pl
lazy import pandas as pd
lazy from pandas.tseries.api import guess_datetime_format
lazy from scipy.sparse import coo_array
lazy from scipy.sparse.csgraph import connected_components

from workbench.arrays import Floats, Ints
from workbench.config import Settings
from workbench.data.columns import require_column
from workbench.data.notes import note
from workbench.data.rows import Rows
from workbench.errors import WorkbenchError
from workbench.files import digest


def positions(rows: Rows, settings: Settings) -> Floats:
    """Each row's place in [0, 1). Rows that belong together form a block, and all get the middle of its stretch."""
    if not len(rows):
        return np.empty(0)
    data, names = settings.data, rows.columns.columns
    lots = _shuffled(rows.hashes, settings.seed)
    blocks: Ints = np.unique(lots, return_inverse=True)[1]
    if data.group:
        blocks = _joined(blocks, rows.columns[require_column(names, data.group, "Correct group under [data].")])
    times: Floats = np.zeros(len(rows))
    if data.time:
        times = _times(rows.columns[require_column(names, data.time, "Correct time under [data].")], data.time_format)

    frame = pl.DataFrame({"block": blocks, "time": times, "lot": lots})
    line = frame.group_by("block").agg(pl.median("time"), pl.min("lot"), pl.len()).sort("time", "lot")
    sizes = line["len"].to_numpy()
    if data.group and sizes.max() > len(rows) / 2:
        note(
            f'The column "{data.group}" and equal texts tie {sizes.max()} of {len(rows)} rows together, '
            "so folds are uneven. Choose a finer group."
        )
    places = np.empty(len(line))
    places[line["block"].to_numpy()] = (sizes.cumsum() - sizes / 2) / len(rows)
    return places[blocks]


def _shuffled(hashes: Ints, seed: int) -> Ints:
    """SplitMix64's mixing step, since NumPy does not promise that its generators stay the same."""
    lots = hashes.astype(np.uint64) ^ np.uint64(int(digest(str(seed))[:16], 16))
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        lots = (lots ^ (lots >> np.uint64(shift))) * np.uint64(factor)
    return lots


def _joined(texts: Ints, groups: pl.Series) -> Ints:
    """Numbers the connected components of the graph in which each row links its text to its group, if it has one."""
    groups = groups.str.strip_chars()
    member = (groups != "").to_numpy()
    nodes = groups.filter(member).rank("dense").to_numpy().astype(np.int64) + texts.max()
    size = nodes.max(initial=texts.max()) + 1
    links = coo_array((np.ones(len(nodes), bool), (texts[member], nodes)), shape=(size, size))
    components: Ints = connected_components(links, directed=False)[1]
    return components[texts]


def _times(cells: pl.Series, stated: str | None) -> Floats:
    """Numbers that sort as the times do."""
    cells = cells.str.strip_chars()
    numbers = cells.cast(pl.Float64, strict=False).fill_nan(None)
    if not stated and not numbers.has_nulls():
        return numbers.to_numpy()
    readings = [_read_times(cells, form) for form in ([stated] if stated else _time_formats(cells[0]))]
    best = min([*readings, numbers], key=pl.Series.null_count) if not stated else readings[0]
    remedy = 'state the format under [data], as in time_format = "%d/%m/%Y %H:%M".'
    if best.has_nulls():
        row = best.is_null().arg_true()[0]
        raise WorkbenchError(
            f'"{cells[row][:40]}" in row {row + 1} of the column "{cells.name}" is no time. Correct it, or {remedy}'
        )
    if any(not other.has_nulls() and not other.rank().equals(best.rank()) for other in readings):
        raise WorkbenchError(
            f'dates such as "{cells[0]}" in the column "{cells.name}" may start with the day or the month, so {remedy}'
        )
    return best.to_numpy()


def _time_formats(example: str) -> list[str]:
    if example[:4].isdigit() and example[4:5] == "-":
        return ["ISO8601"]
    # With dots the day always comes first, and after a year never.
    orders = [False] if example[:4].isdigit() else [True] if "." in example[:3] else [True, False]
    with warnings.catch_warnings(action="ignore"):
        return [form for first in orders if (form := guess_datetime_format(example, dayfirst=first))]


def _read_times(cells: pl.Series, form: str) -> pl.Series:
    try:
        times = pd.to_datetime(cells.to_pandas(), format=form, utc=True, errors="coerce")
    except ValueError as error:
        raise WorkbenchError(f'time_format = "{form}" does not work: {error}. Correct it under [data].') from error
    return pl.Series(times).dt.epoch("us").cast(pl.Float64)
