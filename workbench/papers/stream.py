"""Texts as a network takes them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from workbench.arrays import Floats, Ints
from workbench.models.encoder.batches import Sequences


@dataclass(frozen=True)
class Stream:
    sequences: Sequences
    vectors: Floats
    """One per place of the sequences, or none where a network makes them from the token ids."""

    @classmethod
    def of_vectors(cls, vectors: Floats, lengths: Ints | None = None) -> Self:
        """By default each text has one."""
        nothing = np.empty(0, np.int32)
        lengths = np.ones(len(vectors), np.int64) if lengths is None else lengths
        return cls(Sequences(nothing, nothing, lengths, nothing), vectors)

    @classmethod
    def of_tokens(cls, sequences: Sequences) -> Self:
        return cls(sequences, np.empty((0, 0)))
