"""The space-separated chunks of a column of texts, as indices into a list in which few repeat."""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import polars as pl

from workbench.arrays import Ints

_BLOCK = 25_000  # rows; a block's chunks take several times the memory of its texts


class Chunks(NamedTuple):
    listed: pl.Series
    ids: Ints
    """Each chunk's index in `listed`, row after row."""
    per_row: Ints


def chunks_of(texts: pl.Series) -> Chunks:
    """Any white space separates them. Two spaces in a row have an empty chunk between them."""
    if len(texts) <= _BLOCK:
        return _split(texts)
    with ThreadPoolExecutor(min(pl.thread_pool_size(), 4)) as pool:
        blocks = list(pool.map(_split, (texts.slice(start, _BLOCK) for start in range(0, len(texts), _BLOCK))))
    listed, merged = _listed(pl.concat([block.listed for block in blocks], rechunk=True))
    parts = np.split(merged, np.cumsum([len(block.listed) for block in blocks[:-1]]))
    ids = np.concatenate([part[block.ids] for part, block in zip(parts, blocks, strict=True)])
    return Chunks(listed, ids, np.concatenate([block.per_row for block in blocks]))


def _split(texts: pl.Series) -> Chunks:
    split = texts.str.replace_all(r"[\s--\x20]", " ").str.split(" ")
    return Chunks(*_listed(split.explode(empty_as_null=False)), split.list.len().to_numpy())


def _listed(values: pl.Series) -> tuple[pl.Series, Ints]:
    """A list of the values, and each one's index in it. This takes half the time of a cast to categories.

    Each slot of a hash table keeps one value. The few that find their slot taken by another are listed repeatedly.
    """
    own, size = np.arange(len(values), dtype=np.int32), 4 << len(values).bit_length()
    slots = values.hash().to_numpy().view(np.int64) & (size - 1)
    table = np.empty(size, np.int32)
    table[slots] = own
    twins = table[slots]
    displaced = (values.gather(twins) != values).arg_true().to_numpy()
    twins[displaced] = displaced
    kept = np.flatnonzero(twins == own)
    own[kept] = np.arange(len(kept))
    return values.gather(kept) + "", own[twins]  # a copy, since a selection would keep all of the values alive
