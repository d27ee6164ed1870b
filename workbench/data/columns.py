"""Finds columns by name, and guesses which ones hold the text, the id and the gold labels."""

import re
import unicodedata
from collections.abc import Sequence

import polars as pl

from workbench.errors import WorkbenchError
from workbench.wording import quoted

_TEXT = re.compile(
    r"(\w+[ _.-])?(texte?|texts|comments?|kommentare?|kommentartext|tweets?|body|content|inhalt|message|nachricht"
    r"|post|beitrag|sentence|satz|review)"
)
_ID = re.compile(r"(\w+[ _.-])?(id|uuid|nr\.?)|id_str|(q|doc|post|tweet|comment)id")
_LABEL = re.compile(
    r"(\w+[ _.-])?(label|gold|class|klasse|category|kategorie|target|toxic|toxisch|spam|decision|verdict|urteil)"
    r"([ _.-]\w+)?"
)
_SENTENCE = re.compile(r"(\S+\s+){5}|.* .*[.!?]$")
_SAMPLE_ROWS = 2000


def folded(name: str) -> str:
    """The form in which names of columns and labels are compared."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def find_column(columns: Sequence[str], name: str) -> str | None:
    """The column of that name, or else the first that differs only in letter case and spacing."""
    if name in columns:
        return name
    wanted = folded(name)
    return next((column for column in columns if folded(column) == wanted), None)


def require_column(columns: Sequence[str], name: str, remedy: str) -> str:
    if (column := find_column(columns, name)) is None:
        found = quoted((column if len(column) <= 40 else f"{column[:40]}…" for column in columns), "and")
        raise WorkbenchError(
            f'has no column "{name}", only {found}. {remedy} '
            "If the file has no header, list its columns with columns = [...] under [data]."
        )
    return column


def is_usual_name(name: str) -> bool:
    """Whether a cell is surely a column's name. "Guter Beitrag" and "toxic" could be, but also stand in rows."""
    plain = folded(name)
    return plain == "label" or (" " not in plain and bool(_TEXT.fullmatch(plain) or _ID.fullmatch(plain)))


def lacks_header(table: pl.DataFrame) -> bool:
    """Whether the column names read like one more row: a whole sentence, or a value that recurs below."""
    if any(is_usual_name(name) for name in table.columns):
        return False
    return any(_SENTENCE.prefixmatch(cells.name) or (cells == cells.name).any() for cells in table.head(_SAMPLE_ROWS))


def likely_texts(table: pl.DataFrame) -> list[str]:
    """The columns that may hold the texts, best first. More than one means that the user has to choose."""
    top = table.head(_SAMPLE_ROWS)
    words = {cells.name: int(cells.unique().str.count_matches(r"\p{L}+(\s|$)|\p{Han}").sum()) for cells in top}
    ranked = sorted(words, key=lambda name: -words[name])
    named = [name for name in ranked if _TEXT.fullmatch(folded(name)) and words[name] * 10 >= words[ranked[0]]]
    likely = named or ranked
    return [name for name in likely if words[name] * 2 >= words[likely[0]]]


def likely_ids(table: pl.DataFrame) -> list[str]:
    """The columns that are named like an id, the plainest name first. Their values may still repeat."""
    named = [name for name in table.columns if _ID.fullmatch(folded(name))]
    return sorted(named, key=lambda name: folded(name) != "id")


def guess_id(table: pl.DataFrame) -> str | None:
    """The first column that is named like an id and tells all rows apart."""
    for name in likely_ids(table):
        ids = table[name].str.strip_chars()
        if ids.n_unique() == len(ids) and (ids != "").all():
            return name
    return None


def likely_labels(table: pl.DataFrame) -> list[str]:
    """The columns with a few recurring values, those named like a label first."""
    few = min(20, max(2, len(table) // 2))
    names = [cells.name for cells in table if 2 <= cells.filter(cells != "").n_unique() <= few]
    return sorted(names, key=lambda name: not is_label_name(name))


def is_label_name(name: str) -> bool:
    return bool(_LABEL.fullmatch(folded(name)))
