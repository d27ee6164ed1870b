"""Rows to label, and a split: rows with their gold labels."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import blake2b
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
lazy import pandas as pd

from workbench.arrays import NO_LABEL, Floats, Ints, Mask
from workbench.data.cells import Traits, text_column
from workbench.errors import WorkbenchError
from workbench.text.texts import Texts
from workbench.wording import quoted

type PandasFrame = pd.DataFrame  # a dataclass evaluates its annotations, but not an alias


@dataclass(frozen=True, eq=False)
class Rows:
    """All that an LF or a member may see. Gold columns are never among `columns`."""

    ids: pl.Series
    texts: Texts
    columns: pl.DataFrame
    """The table's columns, id and text included, as strings under their own names."""
    frame: PandasFrame | None = None
    """The same columns with the caller's own types, where the rows came from pandas."""
    before: int = 0
    """Where these are a chunk of a file, the number of its rows above them."""
    traits: Mapping[str, Traits] = field(default_factory=dict)
    """Where these are a chunk, those of each column in the whole input."""

    @classmethod
    def of_texts(cls, texts: list[str]) -> Self:
        column = text_column(texts).alias("text")
        return cls(pl.int_range(1, len(texts) + 1, eager=True).cast(pl.String), Texts(column), column.to_frame())

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, positions: Ints) -> Rows:
        frame = None if self.frame is None else self.frame.take(positions)
        return Rows(self.ids.gather(positions), self.texts.take(positions), self.columns[positions], frame)

    def find(self, ids: pl.Series) -> Ints:
        """The position of the first row with each of these ids, or -1."""
        wanted = ids.alias("id").to_frame()
        own = self.ids.alias("id").to_frame().with_row_index("row").join(wanted, on="id", how="semi")
        found = wanted.join(own.group_by("id").min(), on="id", how="left", maintain_order="left")
        return found["row"].cast(pl.Int64).fill_null(-1).to_numpy()

    def position(self, row_id: str) -> int:
        if (row := int(self.find(pl.Series([row_id.strip()]))[0])) < 0:
            raise WorkbenchError(f'No row has the id "{row_id}". Use one such as {quoted(self.ids.head(3))}.')
        return row

    @cached_property
    def hashes(self) -> NDArray[np.uint64]:
        """Of each NFC text. Unlike polars' own hashes, they are the same on every machine and in every release."""
        texts = self.texts.normal.cast(pl.Binary)
        digests = b"".join([blake2b(text, digest_size=8).digest() for text in texts])
        return np.frombuffer(digests, ">u8").astype(np.uint64)


@dataclass(frozen=True, eq=False)
class Split:
    rows: Rows
    gold: dict[str, Ints]
    """Per task, each row's label or NO_LABEL."""
    targeted: dict[str, Mask]
    """Per task, the rows that got their only gold label from a targeted queue, and so are no random sample."""
    place: Callable[[], Floats]
    """Works out `position`, which only training needs."""

    def random_gold(self, task: str) -> Ints:
        """The gold labels without those from a targeted queue, which would skew weights, base rates and scores."""
        return np.where(self.targeted[task], NO_LABEL, self.gold[task])

    @cached_property
    def position(self) -> Floats:
        """A place in [0, 1) that equal texts, and rows of one group, share. Folds and holdouts are ranges of it."""
        return self.place()
