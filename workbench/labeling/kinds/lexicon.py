from functools import lru_cache
from typing import ClassVar, Literal, Self

import numpy as np
import polars as pl
from pydantic import Field, FiniteFloat, model_validator

from workbench.arrays import Ints, Mask
from workbench.labeling.base import TextLF
from workbench.labeling.lexicons import LONG_LEXICON
from workbench.text.disguises import mended
from workbench.text.phrases import Phrases
from workbench.text.spans import Spans
from workbench.text.texts import Texts
from workbench.text.tokens import Tokens

_short_phrases, _long_phrases = lru_cache(maxsize=1024)(Phrases), lru_cache(maxsize=16)(Phrases)


class LexiconLF(TextLF):
    """Votes where an entry of a word list occurs as whole words, in any letter case.

    With `min_score` or `max_score`, the entries have scores, and those in a text must come to a total in that range.
    """

    kind: Literal["lexicon"]
    lexicon: str
    inflected: bool = False
    disguised: bool = False
    min_score: FiniteFloat | None = None
    max_score: FiniteFloat | None = None
    total: Literal["sum", "strongest"] = "sum"
    entries: tuple[str, ...] = Field(exclude=True, repr=False)
    scores: tuple[float, ...] = Field(default=(), exclude=True, repr=False)

    reads_tokens: ClassVar[bool] = True

    @property
    def phrases(self) -> Phrases:
        cached = _short_phrases if len(self.entries) < LONG_LEXICON else _long_phrases
        return cached(self.entries, self.language if self.inflected else None)

    def fires(self, texts: Texts) -> Mask:
        if self.scores or self.disguised:
            hits = self.hits(texts)
            fired = np.zeros(len(texts), bool)
            fired[(self._in_range(hits) if self.scores else hits)["row"].to_numpy()] = True
            return fired
        return texts.tokens.per_row(np.sort(self.phrases.find(texts.tokens)["first"].to_numpy())) > 0

    def find(self, texts: Texts, rows: Ints) -> Spans:
        return self.hits(texts).drop("entry").unique()

    def hits(self, texts: Texts) -> Spans:
        """The span of each occurrence in the normal texts, with the number of its `entry`."""
        found = [_spans(texts.tokens, self.phrases.find(texts.tokens))]
        if self.disguised:
            joined = mended(texts)
            found += [self._undisguised(texts.tokens), joined.to_source(self._undisguised(joined.texts.tokens))]
        return pl.concat(found).unique()

    def entry_rows(self, texts: Texts) -> pl.DataFrame:
        """The `row` and `entry` of each hit. Offsets take much time and memory, so it does without them if it can."""
        if self.disguised:
            return self.hits(texts).select("row", "entry")
        found = self.phrases.find(texts.tokens)
        rows = np.searchsorted(texts.tokens.bounds, found["first"].to_numpy(), side="right") - 1
        return pl.DataFrame({"row": rows, "entry": found["entry"]})

    def _undisguised(self, tokens: Tokens) -> Spans:
        found = self.phrases.find(tokens, self.language)
        # The random letters and digits of links and user names spell anything.
        return _spans(tokens, found.filter(~tokens.in_address(found["first"].to_numpy())))

    def _in_range(self, hits: Spans) -> pl.DataFrame:
        """A stretch of text counts once, and not at all inside a longer entry: "not good" holds no "good"."""
        score = pl.col("score")
        total = score.sum() if self.total == "sum" else score.sort_by(score.abs(), score).last()
        low = -np.inf if self.min_score is None else self.min_score
        high = np.inf if self.max_score is None else self.max_score
        return (
            hits.with_columns(score=np.array(self.scores)[hits["entry"].to_numpy()])
            .group_by("row", "start", "end")
            .agg(score.mean())
            .sort("row", "start", "end", descending=[False, False, True])
            .with_columns(reach=pl.col("row") * 2**32 + pl.col("end"))
            .filter(pl.col("reach") > pl.col("reach").cum_max().shift(fill_value=-1))
            .group_by("row")
            .agg(total.round(9))  # so that 0.1 + 0.7 reaches 0.8
            .filter(score.is_between(low, high))
        )

    def _outside_content(self) -> str:
        return "\n".join([*self.entries, *map(repr, self.scores)])

    @model_validator(mode="after")
    def _is_a_range(self) -> Self:
        if self.min_score is not None and self.max_score is not None and self.max_score < self.min_score:
            raise ValueError("max_score is below min_score. Swap them.")
        return self


def _spans(tokens: Tokens, found: pl.DataFrame) -> Spans:
    return tokens.spans(found["first"].to_numpy(), found["last"].to_numpy()).with_columns(found["entry"])
