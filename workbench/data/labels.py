"""Reads labels from the cells that spell them."""

import re
from decimal import Decimal

import numpy as np
import polars as pl

from workbench.arrays import NO_LABEL, Ints
from workbench.config import MAX_LABELS, Task
from workbench.data.columns import folded
from workbench.data.notes import note
from workbench.errors import WorkbenchError
from workbench.wording import quoted

_NUMBER = re.compile(r"[+-]?\d{1,20}([.,]\d{0,20})?(e[+-]?\d{1,2})?")
_TRUTHS = {"true": "1", "wahr": "1", "false": "0", "falsch": "0"}
_MISSING = ("na", "n/a", "#n/a", "nan", "null")  # as R, spreadsheets, pandas and databases write a blank
_UNFLAGGED = re.compile(
    r"0|-1|no|nein|n|ok|okay|ham|other|none|normal|neutral|clean|fine|civil|harmless|harmlos|benign|legit"
    r"|(not?|non|nicht|keine?)([ _-].*)?|(non|not|nicht|un|in)(toxi|offens|hate|spam|auff).*"
)


def plain_label(cell: str) -> str:
    """The form that `1`, `1.0` and `TRUE` share, and so do `Spam ` and `spam`."""
    text = folded(cell)
    if _NUMBER.fullmatch(text):
        return f"{Decimal(text.replace(',', '.')).normalize():f}"
    return _TRUTHS.get(text, text)


def parse_labels(cells: pl.Series, task: Task, where: str, *, gold: bool = True, before: int = 0) -> Ints:
    """Each cell's index among the task's labels, or NO_LABEL where it is blank or, for `gold`, marked as missing."""
    # Later entries win: a spelling over another label's name, and a close match over a loose one.
    names = [*enumerate(task.labels), *enumerate(task.spellings.values())]
    loose = dict.fromkeys(["", *(_MISSING if gold else ())], NO_LABEL)
    loose |= {plain_label(name): index for index, name in names}
    close = {folded(name): index for index, name in names}
    cells = cells.cast(pl.String).fill_null("")
    indices = {}
    for cell in cells.unique(maintain_order=True):
        if (index := close.get(folded(cell), loose.get(plain_label(cell)))) is None:
            row = before + (cells == cell).arg_true()[0] + 1
            raise WorkbenchError(
                f'{where}: "{cell[:60]}" in row {row} of the column "{cells.name}" is not '
                f'a label of the task "{task.name}". Use {quoted(task.spellings.values())}, leave the cell blank, '
                f"or add it to labels under [tasks.{task.name}]."
            )
        if index == NO_LABEL and cell.strip():
            note(f'{where}: "{cell}" in the column "{cells.name}" is read as no label. If it is one, add it to labels.')
        indices[cell] = index
    if not indices:
        return np.empty(0, np.int16)
    return cells.replace_strict(indices, return_dtype=pl.Int16).to_numpy(writable=True)


def labels_in(cells: pl.Series) -> list[str]:
    """The labels that a column spells. Of two, the flagged one comes second: by its name, or else the rarer."""
    counts = cells.alias("cell").value_counts().sort("count", "cell", descending=[True, False])
    spellings: dict[str, str] = {}
    for cell in counts["cell"].head(10 * MAX_LABELS):
        plain = plain_label(cell)
        spellings.setdefault(plain, plain if _NUMBER.fullmatch(folded(cell)) else cell.strip())
    for blank in ("", *_MISSING):
        spellings.pop(blank, None)
    if len(spellings) > MAX_LABELS or len(spellings) > max(10, len(cells) // 2):
        raise WorkbenchError(
            f'the column "{cells.name}" has too many different values to hold labels, such as '
            f"{quoted((value[:30] for value in list(spellings.values())[:3]), 'and')}. Name another column."
        )
    if len(spellings) == 2:
        return [spellings[plain] for plain in sorted(spellings, key=lambda plain: not _UNFLAGGED.fullmatch(plain))]
    return [spellings[plain] for plain in sorted(spellings, key=lambda plain: (len(plain) * plain.isdigit(), plain))]
