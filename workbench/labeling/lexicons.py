"""The word lists in `lexicons/`."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from statistics import fmean

from workbench.errors import WorkbenchError
from workbench.files import checked_name, read_text
from workbench.wording import quoted

LEXICON_FOLDER = "lexicons"
LONG_LEXICON = 2000
"""From this many entries on, a lexicon is slow to read and large in memory. So such are cached, but only a few."""
_NUMBER = re.compile(r"[-+]?(\d{1,20}([.,]\d*)?|\.\d+)([eE][-+]?\d\d?)?")
_PART_OF_SPEECH = re.compile(r"(?<=\w)\|[A-Z]{2,}$")


def lexicon_names(root: Path) -> list[str]:
    return sorted(path.name for path in (root / LEXICON_FOLDER).glob("[!.]*") if path.is_file())


def lexicon_path(root: Path, name: str) -> Path:
    """Where a lexicon is, or would be. Its name may leave out `.txt`."""
    try:
        checked_name(name, "a lexicon")
    except WorkbenchError:
        if not {name, f"{name}.txt"} & set(lexicon_names(root)):  # a file that is there may have any name
            raise
    path = root / LEXICON_FOLDER / name
    return path if path.suffix or path.is_file() else path.with_suffix(".txt")


def read_lexicon(root: Path, name: str) -> str:
    path = lexicon_path(root, name)
    if not path.is_file():
        others = f", or use {quoted(names)}" if (names := lexicon_names(root)) else ""
        raise WorkbenchError(f"the lexicon {LEXICON_FOLDER}/{path.name} does not exist. Create it{others}.")
    return read_text(path)


def parse_entries(text: str) -> tuple[str, ...]:
    """One entry a line, without blank lines and `#` comment lines. Of a list with tabs and scores, its words."""
    return (_entries if text.count("\n") < LONG_LEXICON else _long_entries)(text)


def _entries(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(entry for _, line in _lines(text) for entry in _scored(line, "\t") or (line,)))


_long_entries = lru_cache(maxsize=16)(_entries)


def parse_scores(text: str) -> dict[str, float]:
    """An entry and its score a line, under an optional header. An entry that is listed twice gets the mean."""
    scores = defaultdict(list)
    lines = _lines(text)
    for number, line in lines:
        row = _scored(line, "\t") or _scored(line, ";") or _scored(line, ",")
        if not row and (number != lines[0][0] or len(lines) == 1 or not re.search("[\t;,]", line)):
            raise WorkbenchError(
                f'line {number} of the lexicon, "{line[:60]}", has no score. '
                "Add a tab or a comma and a number, or remove min_score and max_score."
            )
        for entry, score in row.items():
            scores[entry].append(score)
    return {entry: fmean(own) for entry, own in scores.items()}


def is_scored(text: str) -> bool:
    """Whether each line has a score."""
    try:
        return bool(parse_scores(text))
    except WorkbenchError:
        return False


def with_entries(text: str, entries: Iterable[str]) -> str:
    """A lexicon's text with those of the entries at its end that it lacks."""
    known = {entry.casefold() for entry in parse_entries(text)}
    new = [entry for entry in dict.fromkeys(entries) if entry.casefold() not in known]
    return "\n".join([*text.splitlines(), *new, ""]) if new else text


def _lines(text: str) -> list[tuple[int, str]]:
    lines = enumerate((line.strip() for line in text.splitlines()), 1)
    return [(number, line) for number, line in lines if line and not line.startswith("#")]


def _scored(line: str, delimiter: str) -> dict[str, float]:
    """The words of a line with their score, or nothing. SentiWS writes `Wort|NN`, and its forms after the score."""
    if delimiter not in line:
        return {}
    entry, score, *rest = (cell.strip() for cell in line.split(delimiter))
    if not entry or not _NUMBER.fullmatch(score):
        return {}
    word = _PART_OF_SPEECH.sub("", entry)
    forms = rest[0].split(",") if rest and word != entry else []
    return dict.fromkeys(filter(None, [word, *map(str.strip, forms)]), float(score.replace(",", ".")))
