"""A first look at a user's file: the guesses that they confirm before it becomes a project."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import polars as pl

from workbench.config import Layout
from workbench.data.columns import find_column, guess_id, is_label_name, likely_labels, likely_texts
from workbench.data.header import joined
from workbench.data.labels import labels_in
from workbench.data.notes import held_back
from workbench.data.reading import read_batches, read_table
from workbench.errors import WorkbenchError


@dataclass(frozen=True)
class Survey:
    table: pl.DataFrame
    text: str | None
    """None where several columns are as likely."""
    id: str | None
    gold_columns: list[str]
    notes: list[str]

    @classmethod
    def of(cls, path: Path, layout: Layout | None = None, text: str | None = None) -> Self:
        with held_back() as notes:
            table = read_table(path, layout, text)
        if table.is_empty():
            raise WorkbenchError(f"{path}: has no rows. Export it again.")
        texts = [text] if text in table.columns else likely_texts(table)
        rest = pl.DataFrame([cells for cells in table if cells.name not in texts])
        gold_columns = [name for name in likely_labels(rest) if is_label_name(name)]
        return cls(table, texts[0] if len(texts) == 1 else None, guess_id(rest), gold_columns, list(notes))

    def labels(self, column: str) -> list[str]:
        return labels_in(self.table[column])


def text_choices(path: Path, layout: Layout, usual: str) -> list[str]:
    """The columns in the first rows of a file. The likeliest to hold the texts comes first: `usual`, if it is there."""
    with held_back(), closing(read_batches(path, layout, usual)) as batches:
        top = joined([next(batches)])
    likely = [known] if (known := find_column(top.columns, usual)) else likely_texts(top)
    return list(dict.fromkeys([*likely, *top.columns]))
