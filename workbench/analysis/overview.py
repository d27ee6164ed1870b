"""What the data looks like: label balance, lengths, duplicates and overlap between splits."""

from dataclasses import dataclass
from itertools import combinations
from typing import get_args

import numpy as np
import polars as pl

from workbench.arrays import NO_LABEL, Ints
from workbench.config import Settings, SplitName, Task
from workbench.data.rows import Rows
from workbench.workspace import Workspace

_LENGTH_BINS = 30
_SHOWN_DUPLICATES = 5


@dataclass(frozen=True)
class Lengths:
    """In characters."""

    median: int
    longest: int
    empty: int
    histogram: pl.DataFrame
    """`start`, `end` and `rows`. The last bin also holds the longest percent."""


@dataclass(frozen=True)
class Duplicates:
    copies: int
    """The rows that repeat an earlier text."""
    disputed: int
    """The texts whose copies have different gold labels."""
    commonest: list[tuple[str, int]]


@dataclass(frozen=True)
class Overview:
    """Lengths and duplicates are of train."""

    rows: dict[SplitName, int]
    balance: dict[SplitName, dict[str, int]]
    """Gold labels by name. Those of test are left out, since knowing them would steer choices."""
    lengths: Lengths
    duplicates: Duplicates
    shared: dict[tuple[str, str], int]


def overview(workspace: Workspace, task: Task) -> Overview:
    splits = {name: workspace.split(name) for name in split_names(workspace.settings)}
    train = splits["train"]
    return Overview(
        rows={name: len(split.rows) for name, split in splits.items()},
        balance={name: label_counts(task, split.gold[task.name]) for name, split in splits.items() if name != "test"},
        lengths=workspace.remembered("lengths", train.rows, lambda: _lengths(train.rows)),
        duplicates=workspace.remembered(
            ("duplicates", task.name), train, lambda: _duplicates(train.rows, train.gold[task.name])
        ),
        shared=workspace.remembered("shared", [own.rows for own in splits.values()], lambda: shared_texts(workspace)),
    )


def split_names(settings: Settings) -> list[SplitName]:
    return [name for name in get_args(SplitName) if getattr(settings.data, name)]


def label_counts(task: Task, gold: Ints) -> dict[str, int]:
    counts = np.bincount(gold[gold != NO_LABEL], minlength=len(task.labels))
    return dict(zip(task.labels, counts.tolist(), strict=True))


def shared_texts(workspace: Workspace) -> dict[tuple[str, str], int]:
    """How many different texts each pair of splits has in common. Pairs that share none are left out."""
    shared: dict[tuple[str, str], int] = {}
    for first, second in combinations(split_names(workspace.settings), 2):
        ours, theirs = (workspace.split(name).rows.texts.normal.hash().unique() for name in (first, second))
        if count := int(ours.is_in(theirs.implode()).sum()):
            shared[first, second] = count
    return shared


def _lengths(rows: Rows) -> Lengths:
    lengths = rows.texts.normal.str.len_chars().to_numpy().astype(np.int64)
    median, usual, longest = np.quantile(lengths, [0.5, 0.99, 1]).astype(int).tolist() if len(rows) else (0, 0, 0)
    width = usual // _LENGTH_BINS + 1
    counts = np.bincount(lengths.clip(max=usual) // width)
    starts = np.arange(len(counts)) * width
    histogram = pl.DataFrame({"start": starts, "end": starts + width, "rows": counts})
    return Lengths(median, longest, int((lengths == 0).sum()), histogram)


def _duplicates(rows: Rows, gold: Ints) -> Duplicates:
    table = pl.DataFrame({"text": rows.texts.normal.hash(), "gold": gold}).with_row_index("row")
    repeated = (
        table.filter(pl.col("text").is_duplicated())
        .group_by("text")
        .agg(pl.min("row"), pl.len(), labels=pl.col("gold").filter(pl.col("gold") != NO_LABEL).n_unique())
        .sort("len", "row", descending=[True, False])
    )
    commonest = repeated.head(_SHOWN_DUPLICATES).select("row", "len").iter_rows()
    return Duplicates(
        copies=int(repeated["len"].sum()) - len(repeated),
        disputed=int((repeated["labels"] > 1).sum()),
        commonest=[(rows.texts.original[row], count) for row, count in commonest],
    )
