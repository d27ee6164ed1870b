"""Any number of comments, German or English, short or long, whose vocabulary grows with their number.

A comment is a few random sentences of a source, in which some words give way to coined ones. Those follow Zipf's law
over an endless vocabulary, so the distinct words grow as Heaps' law says.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Literal

import numpy as np
import polars as pl

from workbench.arrays import Ints
from workbench.bundle import SAMPLE

type Language = Literal["de", "en", "mix"]
type Length = Literal["short", "long", "mix"]

_BLOCK = 50_000  # rows
_LANGUAGES, _LENGTHS = {"de": 0.5, "en": 0.5}, {"short": 0.95, "long": 0.05}  # a mix's shares of the rows
_LONG = 8  # times as many words as a short text


@dataclass(frozen=True)
class _Style:
    """Set so that the statistics come close to those of GermEval's and OLID's training texts."""

    words: int
    """In a short text, on average."""
    coined: float
    """The share of the words of four letters or more that give way."""
    heaps: float
    """The exponent that the vocabulary's growth tends to."""
    common: int
    """About how many coined words are common."""
    letters: int
    """At most, in each of a coined word's parts."""
    capitalised: float


_STYLES = {"de": _Style(27, 0.5, 0.74, 110, 4, 0.55), "en": _Style(23, 0.7, 0.57, 800, 4, 0.15)}


def comments(
    rows: int, source: Sequence[str] | None = None, seed: int = 0, language: Language = "de", length: Length = "short"
) -> list[str]:
    return column(rows, source, seed, language, length).to_list()


def column(
    rows: int, source: Sequence[str] | None = None, seed: int = 0, language: Language = "de", length: Length = "short"
) -> pl.Series:
    """A `source` of real texts replaces the built-in sentences. If it has enough texts, they are used as they are."""
    random = np.random.default_rng(seed)
    if source and len(source) >= rows:
        return pl.Series("text", source).gather(random.permutation(len(source))[:rows])
    languages = _LANGUAGES if language == "mix" else {language: 1.0}
    lengths = _LENGTHS if length == "mix" else {length: 1.0}
    counts = random.multinomial(rows, [a * b for a, b in product(languages.values(), lengths.values())]).tolist()
    writers = {name: _Writer(source or _sentences(name), _STYLES[name]) for name in languages}
    blocks = [
        writers[name].write(min(_BLOCK, count - done), _LONG if size == "long" else 1, random)
        for (name, size), count in zip(product(languages, lengths), counts, strict=True)
        for done in range(0, count, _BLOCK)
    ]
    return pl.concat(blocks).gather(random.permutation(rows)).alias("text")


def _sentences(language: str) -> list[str]:
    if language == "de":
        return pl.read_csv(SAMPLE / "data" / "sample.csv")["text"].to_list()
    return Path(__file__).with_name("english.txt").read_text(encoding="utf-8").splitlines()


class _Writer:
    def __init__(self, source: Sequence[str], style: _Style) -> None:
        sentences = [part.split() for text in source for part in re.split(r"(?<=[.!?]) (?=\w)", text) if part.strip()]
        self._style = style
        self._sizes = np.array([len(sentence) for sentence in sentences])
        self._words = pl.Series([word for sentence in sentences for word in sentence])
        self._marks = self._words.str.extract(r"^\p{L}{4,}(\W*)$")  # null for a word that always stays
        letters = self._words.str.extract(r"^(\p{L}{4,})\W*$").drop_nulls().str.to_lowercase().unique().sort()
        cuts = range(2, style.letters + 1)
        self._heads = pl.concat([letters.str.head(cut) for cut in cuts]).unique().sort()
        self._tails = pl.concat([letters.str.tail(cut) for cut in cuts]).unique().sort()

    def write(self, rows: int, stretch: int, random: np.random.Generator) -> pl.Series:
        spread = 0.8
        mean = stretch * self._style.words / self._sizes.mean()
        per_row = np.maximum(np.rint(mean * random.lognormal(-(spread**2) / 2, spread, rows)), 1).astype(int)
        sentences = random.integers(len(self._sizes), size=per_row.sum())
        sizes = self._sizes[sentences]
        places = np.repeat(self._sizes.cumsum()[sentences] - sizes.cumsum(), sizes) + np.arange(sizes.sum())

        replaceable = np.flatnonzero(self._marks.is_not_null().to_numpy()[places])
        replaced = replaceable[random.random(len(replaceable)) < self._style.coined]
        coined = self._coin(len(replaced), random) + self._marks.gather(places[replaced])
        places[replaced] = len(self._words) + np.arange(len(replaced))
        words = pl.concat([self._words, coined], rechunk=True).gather(places)
        row = pl.Series(np.repeat(np.repeat(np.arange(rows), per_row), sizes)).set_sorted()
        joined = pl.DataFrame({"row": row, "word": words}).group_by("row", maintain_order=True).agg("word")
        return joined["word"].list.join(" ")

    def _coin(self, count: int, random: np.random.Generator) -> pl.Series:
        """A rank always gives the same word. Rare words are longer, as compounds are."""
        style = self._style
        ranks = np.minimum(style.common * random.pareto(1 / style.heaps - 1, count), 2**52).astype(np.int64)
        distinct, places = np.unique(ranks, return_inverse=True)
        heads = self._heads.gather(_scrambled(distinct, 1) % len(self._heads))
        capitalised = pl.Series(_scrambled(distinct, 2) % 100 < 100 * style.capitalised)
        heads = heads.str.to_titlecase().zip_with(capitalised, heads)
        middles = self._heads.gather(_scrambled(distinct, 3) % len(self._heads))
        middles = middles.scatter(np.flatnonzero(distinct < 30 * style.common), "")
        return (heads + middles + self._tails.gather(_scrambled(distinct, 4) % len(self._tails))).gather(places)


def _scrambled(numbers: Ints, seed: int) -> Ints:
    return (pl.Series(numbers).hash(seed) // 2).to_numpy().astype(np.int64)
