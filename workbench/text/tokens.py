"""Tokens of a whole column of texts, as indices into its vocabulary."""

from functools import cached_property

import numpy as np
import polars as pl

from workbench.arrays import Floats, Ints, Mask
from workbench.text.chunks import chunks_of
from workbench.text.spans import Spans, spans_of

WORD_START = r"[\p{L}\p{N}_]"
# Marks belong to their word, but variation selectors and keycaps belong to emoji.
_WORD = rf"{WORD_START}[\p{{L}}\p{{N}}_\p{{Mn}}\p{{Mc}}--\x{{FE00}}-\x{{FE0F}}]*"
_TOKEN = rf"{_WORD}|[!?]+|\.+|[^ ]"
_LINK = r"(?i)https?://.*|\bwww\..*"


class Tokens:
    """Words, runs of `!?` or `.`, and single other characters, of all rows in one stream.

    Texts repeat their space-separated chunks, so only the distinct chunks are cut into tokens, called pieces.
    """

    def __init__(self, texts: pl.Series) -> None:
        self._chunks, self._chunk_ids, per_row = chunks_of(texts)
        self._row_chunks = _bounds(per_row)

        cut = self._chunks.str.extract_all(_TOKEN)
        pieces = cut.explode(empty_as_null=False)
        self._chunk_pieces = _bounds(cut.list.len().to_numpy())
        order = pieces.arg_sort()
        ranked = pieces.gather(order)
        self.vocabulary = ranked.rle().struct.field("value")
        """The distinct tokens, in their own letter case."""
        self._piece_ids = np.empty(len(pieces), np.int32)
        self._piece_ids[order.to_numpy()] = ranked.rle_id().to_numpy()

        chunk_tokens, token_pieces = self._layout()
        self.ids: Ints = self._piece_ids[token_pieces]
        """Each token's index in the vocabulary."""
        self.bounds: Ints = chunk_tokens[self._row_chunks]
        """Row `r` has the tokens `bounds[r]:bounds[r + 1]`."""

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def rows(self) -> Ints:
        """Each token's row."""
        return np.repeat(np.arange(len(self.bounds) - 1, dtype=np.int32), np.diff(self.bounds))

    @cached_property
    def folded(self) -> pl.Series:
        """The vocabulary without letter case."""
        joined = pl.Series([self.vocabulary.str.join(" ").item().casefold()])  # no token holds a space
        return joined.str.split(" ").explode(empty_as_null=False).head(len(self.vocabulary))

    @cached_property
    def is_word(self) -> Mask:
        """Which entries of the vocabulary are words."""
        return self.vocabulary.str.contains(WORD_START).to_numpy()

    def where(self, in_vocabulary: Mask) -> Ints:
        """The places in the stream of the tokens that a mask of the vocabulary picks."""
        return np.flatnonzero(in_vocabulary[self.ids])

    def per_row(self, places: Ints) -> Ints:
        """How many of these tokens, given in order, each row has."""
        return np.diff(np.searchsorted(places, self.bounds))

    def row_sums(self, values: Floats) -> Floats:
        """Adds up, per row, values that are given per token."""
        sums = np.zeros((len(self.bounds) - 1, *values.shape[1:]))
        filled = np.diff(self.bounds) > 0
        sums[filled] = np.add.reduceat(values, self.bounds[:-1][filled], dtype=np.float64)
        return sums

    def at(self, rows: Ints, offsets: Ints) -> Ints:
        """The place of the last token that starts at or before each offset."""
        keys = (self.rows.astype(np.int64) << 32) + self.starts
        indices: Ints = np.searchsorted(keys, (rows.astype(np.int64) << 32) + offsets, side="right") - 1
        return indices

    def in_address(self, places: Ints) -> Mask:
        """Which of these tokens are part of a link or a mention."""
        link_start = self._chunks.str.replace(_LINK, "").str.len_chars().to_numpy()
        in_link = self._piece_starts >= np.repeat(link_start, np.diff(self._chunk_pieces))
        after_at = np.roll((self.vocabulary == "@").to_numpy()[self._piece_ids], 1) & (self._piece_starts > 0)
        addressed: Mask = (in_link | after_at)[self._pieces[places]]
        return addressed

    @cached_property
    def starts(self) -> Ints:
        """Each token's offset in its text."""
        strides = self._chunks.str.len_chars().to_numpy().astype(np.int32) + 1
        chunk_starts = _offsets(strides[self._chunk_ids], self._row_chunks)
        starts: Ints = np.repeat(chunk_starts, self._counts()) + self._piece_starts[self._pieces]
        return starts

    def spans(self, first: Ints, last: Ints) -> Spans:
        """The stretches from each `first` token to its `last` one."""
        return spans_of(self.rows[first], self.starts[first], self.starts[last] + self._lengths[self.ids[last]])

    def _counts(self) -> Ints:
        """How many tokens each chunk of the stream has."""
        return np.diff(self._chunk_pieces)[self._chunk_ids]

    def _layout(self) -> tuple[Ints, Ints]:
        """Where each chunk's tokens begin, and each token's piece. They are large, and most uses need neither again."""
        chunk_tokens = _bounds(counts := self._counts())
        pieces = np.repeat(self._chunk_pieces[self._chunk_ids] - chunk_tokens[:-1], counts)
        pieces += np.arange(len(pieces), dtype=pieces.dtype)
        return chunk_tokens, pieces

    @cached_property
    def _pieces(self) -> Ints:
        return self._layout()[1]

    @cached_property
    def _lengths(self) -> Ints:
        return self.vocabulary.str.len_chars().to_numpy().astype(np.int32)

    @cached_property
    def _piece_starts(self) -> Ints:
        return _offsets(self._lengths[self._piece_ids], self._chunk_pieces)


def _bounds(counts: Ints) -> Ints:
    """Where groups of these sizes begin, and the last one ends."""
    bounds = np.zeros(len(counts) + 1, np.int32)
    np.cumsum(counts, out=bounds[1:])
    return bounds


def _offsets(lengths: Ints, groups: Ints) -> Ints:
    """Where each item begins, counted from the start of its group."""
    begins = _bounds(lengths)
    return (begins[:-1] - np.repeat(begins[groups[:-1]], np.diff(groups))).astype(np.int32)
