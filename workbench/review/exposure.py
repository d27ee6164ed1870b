"""Finds users' comments in what is about to be committed. Git never forgets them."""

import tomllib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import polars as pl

from workbench.config import SplitName
from workbench.data.gold import GOLD_FOLDER
from workbench.review.changes import Change
from workbench.review.trial import has_data
from workbench.text.texts import Texts
from workbench.workspace import Workspace

MESSAGE = "the commit message"
_RUN = 6  # fewer words in a row are a turn of phrase, and no quotation
_BLOCK = 50_000  # rows
_SPLITS: tuple[SplitName, ...] = ("train", "dev")


@dataclass(frozen=True)
class Exposure:
    place: str
    text: str
    source: str | None
    """The row that it quotes. None for an example that there is no data to look up in."""


def find_exposures(workspace: Workspace, changes: Sequence[Change], message: str = "") -> list[Exposure]:
    """New lines that share a run of words with a comment, and new examples that are a whole comment."""
    passages = [passage for change in changes if change.folder != GOLD_FOLDER for passage in _passages(change)]
    passages += [(MESSAGE, paragraph, False) for paragraph in message.split("\n\n")]
    if not has_data(workspace):
        return [Exposure(place, text, None) for place, text, is_example in passages if is_example]

    needles = []
    for (_, _, is_example), line in zip(passages, _words(Texts.of([text for _, text, _ in passages])), strict=True):
        words = line.split()
        runs = [f" {' '.join(words[start : start + _RUN])} " for start in range(len(words) - _RUN + 1)]
        needles.append(runs or [f"^{line}$"] * is_example)
    sources = _sources(workspace, sorted({needle for own in needles for needle in own}))
    found: dict[tuple[str, str], Exposure] = {}  # an example is found again as a line, but named once
    for (place, text, _), own in zip(passages, needles, strict=True):
        if source := next((sources[needle] for needle in own if needle in sources), None):
            found.setdefault((place, source), Exposure(place, text, source))
    return list(found.values())


def _passages(change: Change) -> Iterator[tuple[str, str, bool]]:
    """What is new in a file: its place, its text and whether it is an example, which TOML may wrap or escape."""
    old, new = (_examples(text) if change.path.lower().endswith(".toml") else [] for text in change.texts)
    yield from ((change.path, example, True) for example in new if example not in old)
    yield from ((change.path, line.strip(), False) for line in change.new_lines)


def _examples(text: str) -> list[str]:
    with suppress(tomllib.TOMLDecodeError, TypeError):
        values = tomllib.loads(text)
        return [str(example) for key in ("matches", "ignores") for example in values.get(key, ())]
    return []


def _words(texts: Texts) -> pl.Series:
    """Words and emoji, between single spaces. Letter case and punctuation hide no quotation."""
    return (" " + texts.normal.str.to_lowercase() + " ").str.replace_all(r"[^\w\p{So}]+", " ")


def _sources(workspace: Workspace, needles: list[str]) -> dict[str, str]:
    """For each needle that occurs, a row that holds it."""
    sources: dict[str, str] = {}
    for name in _SPLITS:
        if needles and has_data(workspace, name):
            rows = workspace.split(name).rows
            words = workspace.remembered(("exposure", name), rows, partial(_whole, rows.texts))
            ids = workspace.remembered(("exposed", name), (rows, needles), partial(_holders, rows.ids, words, needles))
            sources |= {needle: f"{name} row {id_}" for needle, id_ in ids.items()}
    return sources


def _whole(texts: Texts) -> pl.Series:
    """With marks for where each text begins and ends. Blocks keep the copies on the way small."""
    blocks = (Texts(texts.normal.slice(start, _BLOCK)) for start in range(0, len(texts) or 1, _BLOCK))
    return pl.concat(["^" + _words(block) + "$" for block in blocks])


def _holders(ids: pl.Series, words: pl.Series, needles: list[str]) -> dict[str, str]:
    found = words.str.extract_many(needles, overlapping=True)
    hits = pl.DataFrame({"found": found, "id": ids}).filter(found.list.len() > 0).explode("found")
    return dict(hits.unique("found", keep="first").iter_rows())
