"""14 patterns and 6 lexicons, for German and English: as a project's LFs, and as a Snorkel user would write them."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl
import tomlkit
lazy from snorkel.labeling import LabelingFunction

from workbench.bundle import SAMPLE, STARTERS
from workbench.files import write_text
from workbench.labeling.lexicons import parse_entries, read_lexicon

TASK, LABELS = "toxic", ["ok", "toxic"]
_PATTERNS = {
    "exclamation": (1, r"!{3}"),
    "question": (1, r"\?{3}"),
    "ellipsis": (1, r"\.{3,}|…"),
    "laughter": (1, r"(?i)\b(?:ha){2,}\b"),
    "capitals": (1, r"\b[A-ZÄÖÜ]{5,}\b"),
    "lying": (1, r"(?i)\b(?:l[üu]g(?:e|en|ner|t)|lie|liars?)\b"),
    "shut_up": (1, r"(?i)halt\w* (?:die|das|den) (?:klappe|maul|mund)|shut up"),
    "angry": (1, r"[😡🤬🤮💩]"),
    "address": (1, r"(?i)\b(?:du|ihr|you) (?:bist|seid|are)\b"),
    "link": (0, r"https?://\S+"),
    "percent": (0, r"\d+ ?(?:%|Prozent|percent)"),
    "year": (0, r"\b(?:19|20)\d\d\b"),
    "thanks": (0, r"(?i)\b(?:danke|vielen dank|thanks|thank you)\b"),
    "opinion": (0, r"(?i)\b(?:ich|i) (?:finde|denke|glaube|meine|think|believe)\b"),
}
_LEXICONS = {name: name for name in ("insults", "lying", "stupidity", "contempt", "smears")} | {
    "vulgarity": "profanity"
}
"""The German starter lexicons, each with its English partner."""


def _lexicons() -> dict[str, list[str]]:
    """The starter lexicons' single words, since a set can't hold phrases or wildcards."""
    entries = {
        german: parse_entries(f"{read_lexicon(SAMPLE, german)}\n{read_lexicon(STARTERS / 'en', english)}")
        for german, english in _LEXICONS.items()
    }
    words = {name: [entry.strip("*").casefold() for entry in own] for name, own in entries.items()}
    return {f"{name}_words": [word for word in own if word.isalpha()] for name, own in words.items()}


def write_project(root: Path, texts: Sequence[str] | pl.Series) -> None:
    """A project with the task "toxic" and no gold labels."""
    settings = {"language": "de", "data": {"train": "train.parquet"}, "tasks": {TASK: {"labels": LABELS}}}
    write_text(root / "workbench.toml", tomlkit.dumps(settings))
    pl.DataFrame({"text": texts}).write_parquet(root / "train.parquet")
    write_lfs(root)


def write_lfs(root: Path) -> None:
    for name, (label, pattern) in _PATTERNS.items():
        write_lf(root, name, {"kind": "regex", "label": LABELS[label], "pattern": pattern})
    for name, words in _lexicons().items():
        write_lexicon_lf(root, name, LABELS[1], words)


def write_lf(root: Path, name: str, values: Mapping[str, str]) -> None:
    write_text(root / "labeling_functions" / TASK / f"{name}.toml", tomlkit.dumps(values))


def write_lexicon_lf(root: Path, name: str, label: str, entries: Sequence[str]) -> None:
    write_text(root / "lexicons" / f"{name}.txt", "\n".join(entries))
    write_lf(root, name, {"kind": "lexicon", "label": label, "lexicon": f"{name}.txt"})


def plain_lfs() -> dict[str, Callable[[str], int]]:
    """Functions of a text, on compiled patterns and sets, in the project's order."""
    word = re.compile(r"\w+")

    def searching(label: int, pattern: re.Pattern[str]) -> Callable[[str], int]:
        return lambda text: label if pattern.search(text) else -1

    def looking_up(words: frozenset[str]) -> Callable[[str], int]:
        return lambda text: -1 if words.isdisjoint(word.findall(text.casefold())) else 1

    lfs = {name: searching(label, re.compile(pattern)) for name, (label, pattern) in _PATTERNS.items()}
    return dict(sorted((lfs | {name: looking_up(frozenset(words)) for name, words in _lexicons().items()}).items()))


def snorkel_lfs() -> list[Any]:
    return [LabelingFunction(name, lambda row, vote=vote: vote(row.text)) for name, vote in plain_lfs().items()]
