"""Stretches of text, and the way back from a rewritten text to the original."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from workbench.arrays import Ints

type Span = tuple[int, int]
type Spans = pl.DataFrame
"""The spans of a column of texts: `row`, and `start` and `end` as Python string offsets."""


def spans_of(rows: ArrayLike, starts: ArrayLike, ends: ArrayLike) -> Spans:
    columns = {"row": rows, "start": starts, "end": ends}
    return pl.DataFrame({name: np.asarray(values, np.int64) for name, values in columns.items()})


def by_row(spans: Spans, rows: int) -> list[list[Span]]:
    grouped: list[list[Span]] = [[] for _ in range(rows)]
    for row, start, end in spans.select("row", "start", "end").sort("row", "start").iter_rows():
        grouped[row].append((start, end))
    return grouped


@dataclass(frozen=True)
class Rewritten:
    """A text after replacements. Its character `i` came from `original[starts[i]:ends[i]]`."""

    text: str
    starts: Ints
    ends: Ints

    @classmethod
    def of(cls, original: str, edits: Iterable[tuple[int, int, str]]) -> Self:
        """Applies `(start, end, replacement)` edits, which come in order and don't overlap."""
        pieces: list[str] = []
        starts: list[int] = []
        ends: list[int] = []
        done = 0
        for start, end, replacement in [*edits, (len(original), len(original), "")]:
            pieces += [original[done:start], replacement]
            starts += [*range(done, start), *[start] * len(replacement)]
            ends += [*range(done + 1, start + 1), *[end] * len(replacement)]
            done = end
        # One entry past the end gives an empty span there its place too.
        return cls("".join(pieces), np.array([*starts, done]), np.array([*ends, done]))

    def to_original(self, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        first = self.starts[starts]
        return first, np.where(ends > starts, self.ends[ends - 1], first)
