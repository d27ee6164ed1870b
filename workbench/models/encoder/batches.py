"""Tokenised texts, and batches of them that waste little on padding."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, Self

import numpy as np

from workbench.arrays import Ints, Mask

_TEXTS_PER_CALL = 4096  # the tokenizer's own objects are large


@dataclass(frozen=True)
class Sequences:
    """The token ids of all texts in one stream, with each token's character span."""

    ids: Ints
    spans: Ints
    lengths: Ints
    cuts: Ints
    """For each text that was too long and so lost its middle, the place of the first token after the gap."""

    @classmethod
    def of(cls, texts: list[str], tokenizer: Any, max_tokens: int) -> Self:
        backend = tokenizer.backend_tokenizer
        backend.no_truncation()
        backend.no_padding()
        backend.encode_special_tokens = True  # "[SEP]" in a comment is text
        tail = max_tokens // 4  # comments often end on their point
        ids, spans, lengths = [np.empty(0, np.int32)], [np.empty(0, np.int32)], []
        for start in range(0, len(texts), _TEXTS_PER_CALL):
            encodings = backend.encode_batch(texts[start : start + _TEXTS_PER_CALL])
            sizes = np.array([len(encoding) for encoding in encodings])
            place = np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes)
            kept = (place < max_tokens - tail) | (place >= np.repeat(sizes, sizes) - tail)
            offsets = chain.from_iterable(chain.from_iterable(encoding.offsets for encoding in encodings))
            ids.append(np.fromiter(chain.from_iterable(encoding.ids for encoding in encodings), np.int32)[kept])
            spans.append(np.fromiter(offsets, np.int32)[np.repeat(kept, 2)])
            lengths += sizes.tolist()
        full = np.array(lengths, np.int64)
        kept_lengths = full.clip(max=max_tokens)
        cuts = np.cumsum(kept_lengths)[full > max_tokens] - tail
        return cls(np.concatenate(ids), np.concatenate(spans).reshape(-1, 2), kept_lengths, cuts)

    @cached_property
    def starts(self) -> Ints:
        starts: Ints = np.cumsum(self.lengths) - self.lengths
        return starts

    def padded(self, rows: Ints, width: int) -> tuple[Ints, Mask]:
        """For each cell of a batch, its place in the stream and whether it is a real token."""
        columns = np.arange(width)
        real = columns < self.lengths[rows, None]
        return np.where(real, self.starts[rows, None] + columns, 0), real

    def passes(self, rows: Ints, tokens: int) -> Iterator[Ints]:
        """Cuts rows into groups of similar length, each within a budget of padded tokens."""
        rows = rows[np.argsort(-self.lengths[rows], kind="stable")]
        while len(rows):
            size = max(tokens // max(int(self.lengths[rows[0]]), 1), 1)
            yield rows[:size]
            rows = rows[size:]

    def shuffled(self, size: int, random: np.random.Generator) -> list[Ints]:
        """One epoch's batches: rows of similar length, in new company each time."""
        rough_lengths = self.lengths * random.uniform(0.92, 1.08, len(self.lengths))
        order = np.argsort(rough_lengths)
        return [order[start : start + size] for start in random.permutation(range(0, len(order), size))]
