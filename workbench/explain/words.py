"""The units of evidence: whole words, emoji and punctuation, at their places in the original texts."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from workbench.arrays import Floats, Ints, Mask
from workbench.text.spans import Span, Spans, spans_of
from workbench.text.stop_words import stop_words
from workbench.text.texts import Texts
from workbench.text.tokens import Tokens

_MODIFIER = r"\A[\p{gcb=Extend}\p{gcb=SpacingMark}\p{Cf}]"  # accents, skin tones, keycaps, joiners
_INVISIBLE = r"\A[\p{Cf}--\p{Emoji_Component}]|\A\x{200D}"
_FLAG_LETTER = r"\A\p{Regional_Indicator}"
_UNSPEAKING = r"\A(?:[\p{P}\p{M}\p{C}\p{Sk}\p{Sm}\p{Latin}]|\.+)\z"
_PLACE_BITS, _EFFECT_BITS, _EFFECT_STEP = 24, 21, 1e-4


class Words:
    """Tokens, joined where a reader sees one thing: an emoji of several characters, or a word with a soft hyphen."""

    def __init__(self, texts: Texts) -> None:
        self.texts, tokens = texts, texts.tokens
        every = np.arange(len(tokens))
        spans = tokens.spans(every, every)
        self._joined = _joined(tokens, spans["start"].to_numpy(), spans["end"].to_numpy())
        self._first = np.delete(every, self._joined)
        normal = tokens.spans(self._first, np.delete(every, self._joined - 1))
        whole, self._lengths = texts.to_original(normal), (normal["end"] - normal["start"]).to_numpy()
        self.rows, self.starts, self.ends = (whole[name].to_numpy() for name in ("row", "start", "end"))
        self.counts = np.bincount(self.rows, minlength=len(texts))
        self.bounds = np.append(0, np.cumsum(self.counts))
        self._telling: dict[str, Mask] = {}

    def __len__(self) -> int:
        return len(self.rows)

    def of_row(self, row: int) -> list[Span]:
        own = slice(self.bounds[row], self.bounds[row + 1])
        return list(zip(self.starts[own].tolist(), self.ends[own].tolist(), strict=True))

    def sums(self, per_token: Floats) -> Floats:
        sums = per_token[self._first]
        np.add.at(sums, self._joined - np.arange(len(self._joined)) - 1, per_token[self._joined])
        return sums

    def spans(self, places: Ints, effects: Floats) -> Spans:
        """Of these words, each with its effect as `weight`."""
        spans = spans_of(self.rows[places], self.starts[places], self.ends[places])
        return spans.with_columns(weight=effects[places].astype(np.float64))

    def inside(self, spans: Spans) -> Ints:
        """The places of the words that the spans touch."""
        first, last = self._touched(spans)
        sizes = last + 1 - first
        places: Ints = np.repeat(first - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())
        return places

    def spread(self, spans: Spans) -> Floats:
        """Per word, its share of the weights of the spans over it, which are whole words."""
        first, last = self._touched(spans)
        sizes = last + 1 - first
        shares = np.repeat(spans["weight"].to_numpy() / sizes, sizes)
        return np.bincount(self.inside(spans), shares, len(self)).astype(np.float32)

    def widened(self, spans: Spans) -> Spans:
        """To whole words, in order and each once."""
        first, last = self._touched(spans)
        first, last = np.divmod(np.unique(first * len(self) + last), max(len(self), 1))
        return spans_of(self.rows[first], self.starts[first], self.ends[last])

    def strongest(self, effects: Floats, candidates: Mask, most: Ints | int) -> Ints:
        """The places of each row's `most` candidates with the highest effects, highest first."""
        places = np.flatnonzero(candidates)
        rows, top = self.rows[places], 2**_EFFECT_BITS - 1
        # Sorting one integer that holds the row, the effect and the place is several times faster than argsort.
        weakness = top - (effects[places] / _EFFECT_STEP).clip(0, top).astype(np.int64)
        keys = np.sort((rows << _EFFECT_BITS | weakness) << _PLACE_BITS | places - self.bounds[rows])
        counts = np.bincount(rows, minlength=len(self.counts))
        kept = np.arange(len(rows)) < (np.cumsum(counts) - counts + most)[rows]
        strongest: Ints = self.bounds[rows[kept]] + (keys[kept] & 2**_PLACE_BITS - 1)
        return strongest

    def telling(self, language: str) -> Mask:
        """The words that a person would accept as a reason: no function word, lone sign, mention or bit of a link."""
        if language not in self._telling:
            tokens = self.texts.tokens
            mute = tokens.vocabulary.str.contains(_UNSPEAKING) | tokens.folded.is_in(stop_words(language))
            self._telling[language] = ~mute.to_numpy()[tokens.ids[self._first]] & ~tokens.in_address(self._first)
        return self._telling[language]

    @cached_property
    def shares(self) -> Floats:
        """Roughly each word's share of the features or word pieces of its text."""
        sizes = self._lengths + 3
        shares: Floats = (sizes / np.bincount(self.rows, sizes)[self.rows]).astype(np.float32)
        return shares

    def _touched(self, spans: Spans) -> tuple[Ints, Ints]:
        """The first and the last word of each span that holds more than white space."""
        rows, starts, ends = (spans[name].to_numpy() for name in ("row", "start", "end"))
        first = np.searchsorted(self._end_keys, (rows << 32) + starts, side="right")
        last = np.searchsorted(self._start_keys, (rows << 32) + ends) - 1
        return first[first <= last], last[first <= last]

    @cached_property
    def _start_keys(self) -> Ints:
        return np.asarray((self.rows << 32) + self.starts)

    @cached_property
    def _end_keys(self) -> Ints:
        return np.asarray((self.rows << 32) + self.ends)


def without(text: str, words: Iterable[Span]) -> str:
    """The text as if these words had not been typed: with no double space, and no two others run together."""
    for start, end in sorted(words, reverse=True):
        before, after = text[:start], text[end:]
        if not before or before[-1].isspace():
            text = before + after.lstrip(" ") if after else before.rstrip(" ")
        else:
            text = before + " " * (before[-1].isalnum() and after[:1].isalnum()) + after
    return text


def _joined(tokens: Tokens, starts: Ints, ends: Ints) -> Ints:
    """The places of the tokens that continue the one before."""

    def places(pattern: str) -> Ints:
        return tokens.where(tokens.vocabulary.str.contains(pattern).to_numpy())

    def adjoining(found: Ints) -> Ints:
        found = found[(found > 0) & (found < len(tokens))]
        return np.asarray(found[(tokens.rows[found] == tokens.rows[found - 1]) & (starts[found] == ends[found - 1])])

    # A flag is two letters, so in a run of them every second one continues.
    letters = places(_FLAG_LETTER)
    follows = np.isin(letters, adjoining(letters + 1))
    run_starts = np.maximum.accumulate(np.where(follows, 0, letters))
    second_letters = letters[(letters - run_starts) % 2 == 1]
    return adjoining(np.unique(np.concatenate([places(_MODIFIER), places(_INVISIBLE) + 1, second_letters])))
