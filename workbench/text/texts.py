"""A column of texts, with the forms that are derived from it once."""

import re
import unicodedata
from functools import cached_property

import numpy as np
import polars as pl
import regex

from workbench.arrays import Ints
from workbench.files import digest
from workbench.text.spans import Rewritten, Spans
from workbench.text.tokens import Tokens

# All characters that NFC may change lie in these ranges, which leave out emoji and typographic punctuation.
_MAY_COMPOSE = r"[\x{300}-\x{2001}\x{20D0}-\x{212B}\x{2329}\x{232A}\x{2ADC}\x{F900}-\x{FB4E}\x{2F800}-\x{2FA1D}]"
_MAY_COMPOSE += r"|[\p{M}--\x{FE0F}]|[\x{10000}-\x{1EFFF}]"
_QUOTED = r'"[^"]*"|„[^„“”"]*[“”"]|“[^“”]*”|»[^»«]*«|«[^»«]*»|(?m:^>.*)'


class Texts:
    """LFs and members read `normal` and `tokens`; `to_original` takes their spans back to what was typed."""

    def __init__(self, original: pl.Series) -> None:
        self.original = original.fill_null("")

    @classmethod
    def of(cls, texts: list[str]) -> Texts:
        return cls(pl.Series(texts, dtype=pl.String))

    def __len__(self) -> int:
        return len(self.original)

    def take(self, positions: Ints) -> Texts:
        return Texts(self.original.gather(positions))

    @cached_property
    def normal(self) -> pl.Series:
        """The texts in NFC, so that composed and decomposed letters match alike."""
        rows = self.original.str.contains(_MAY_COMPOSE).arg_true()
        if rows.is_empty():
            return self.original
        return self.original.clone().scatter(rows, [_nfc(text) for text in self.original.gather(rows)])

    @cached_property
    def tokens(self) -> Tokens:
        return Tokens(self.normal)

    @cached_property
    def unquoted(self) -> tuple[Ints, Texts]:
        """The rows that quote something, and their texts with the quotes blanked out, so at the same offsets."""
        rows = self.normal.str.contains(_QUOTED).arg_true().to_numpy()
        quoted = re.compile(_QUOTED)
        return rows, Texts.of([quoted.sub(lambda m: " " * len(m[0]), text) for text in self.normal.gather(rows)])

    @cached_property
    def key(self) -> str:
        """Names the content, for caches."""
        return digest(pl.__version__, *(self.original.hash(seed).to_numpy().tobytes() for seed in (1, 2)))

    def to_original(self, spans: Spans) -> Spans:
        """Moves spans from the normal texts to the original ones."""
        moved = spans.with_row_index("place").filter((self.normal != self.original).gather(spans["row"]))
        if moved.is_empty():
            return spans
        starts, ends = np.array(spans["start"]), np.array(spans["end"])
        for row, places in moved.group_by("row").agg("place").iter_rows():
            text = self.original[row]
            letters = ((*letter.span(), _nfc(letter[0])) for letter in regex.finditer(r"\X", text))
            rewritten = Rewritten.of(text, (edit for edit in letters if edit[2] != text[edit[0] : edit[1]]))
            starts[places], ends[places] = rewritten.to_original(starts[places], ends[places])
        return spans.with_columns(start=starts, end=ends)


def _nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)
