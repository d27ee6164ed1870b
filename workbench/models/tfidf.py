"""TF-IDF features of words, word pairs and the character n-grams inside words."""

import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import scipy.sparse as sparse

from workbench.arrays import Floats, Ints
from workbench.text.tokens import Tokens

_BITS = 21  # n-grams are hashed, so a run stores no vocabulary and with it no one's words
_LONGEST_NGRAM = 5
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Tfidf:
    buckets: Ints
    """The hashes that training met, in the order of the features."""
    idf: Floats

    @classmethod
    def fit(cls, tokens: Tokens) -> Self:
        rows = len(tokens.bounds) - 1
        grams = _Grams.of(tokens)
        texts_with_token = _texts_with(tokens.ids, tokens.bounds, len(tokens.vocabulary))
        frequency = _texts_with(grams.pairs, tokens.bounds, 2**_BITS)
        frequency += np.bincount(grams.words, texts_with_token, 2**_BITS)
        frequency += np.bincount(grams.characters, texts_with_token[grams.character_owners], 2**_BITS)
        buckets = np.flatnonzero(frequency >= 2).astype(np.int32)
        return cls(buckets, 1 + np.log((1 + rows) / (1 + frequency[buckets].clip(max=rows))).astype(np.float32))

    @cached_property
    def _features(self) -> Ints:
        """Each hash's feature. Unknown ones share a last feature, whose IDF is zero."""
        features = np.full(2**_BITS, len(self.buckets), np.int32)
        features[self.buckets] = np.arange(len(self.buckets))
        return features

    def transform(self, tokens: Tokens) -> Features:
        grams, idf = _Grams.of(tokens), np.append(self.idf, np.float32(0))
        shape = len(tokens.vocabulary), len(idf)

        def per_token(owners: Ints, buckets: Ints) -> sparse.csr_array:
            features = self._features[buckets]
            return sparse.csr_array((idf[features], (owners, features)), shape)

        def scale(squares: Floats) -> Floats:
            lengths = np.sqrt(tokens.row_sums(squares))
            per_row: Floats = np.reciprocal(lengths.clip(min=1), dtype=np.float32)
            return per_row[tokens.rows]

        words = per_token(np.arange(shape[0], dtype=np.int32), grams.words)
        characters = per_token(grams.character_owners, grams.characters)
        pairs = self._features[grams.pairs]
        word_scale = scale(words.power(2).sum(1)[tokens.ids] + idf[pairs] ** 2)
        character_scale = scale(characters.power(2).sum(1)[tokens.ids])
        blocks = [(words, tokens.ids, word_scale), (characters, tokens.ids, character_scale)]
        return Features(tokens, [*blocks, (sparse.diags_array(idf, format="csr"), pairs, word_scale)])


@dataclass(frozen=True)
class Features:
    """The TF-IDF matrix in factors: in each block, token `t` adds `scale[t] * table[ids[t]]` to its text's row.

    A text's length is taken over its tokens' vectors one by one, so scoring never has to build the matrix.
    """

    tokens: Tokens
    blocks: list[tuple[sparse.csr_array, Ints, Floats]]

    def matrix(self) -> sparse.csr_array:
        texts = len(self.tokens.bounds) - 1
        counts = [
            sparse.csr_array((scale, ids, self.tokens.bounds), (texts, table.shape[0]))
            for table, ids, scale in self.blocks
        ]
        tables = sparse.vstack([table for table, _, _ in self.blocks], format="csr", dtype=np.float64)
        return sparse.hstack(counts, format="csr") @ tables

    def terms(self, coefficients: Floats) -> Floats:
        """What each token adds to `matrix @ coefficients`."""
        terms = np.zeros((len(self.tokens), coefficients.shape[1]), np.float32)
        for table, ids, scale in self.blocks:
            terms += (table @ coefficients).take(ids, axis=0) * scale[:, None]
        return terms


@dataclass(frozen=True)
class _Grams:
    """Hashes: of each word of the vocabulary, of their character n-grams, and of each token with the one before."""

    words: Ints
    characters: Ints
    character_owners: Ints
    pairs: Ints

    @classmethod
    def of(cls, tokens: Tokens) -> Self:
        words = np.array([zlib.crc32(word.encode()) for word in tokens.folded.to_list()], np.uint64) * _MULTIPLIER
        stream = words[tokens.ids]
        before = np.roll(stream, 1)
        before[tokens.bounds[:-1][np.diff(tokens.bounds) > 0]] = 1  # the start of a text

        padded = " " + tokens.vocabulary + " "
        codes = np.frombuffer("".join(padded.to_list()).encode("utf-32-le"), "<u4").astype(np.uint64)
        owners = np.repeat(np.arange(len(padded), dtype=np.int32), padded.str.len_chars().to_numpy())
        characters, character_owners = [], []
        rolling = np.zeros(len(codes) + 1, np.uint64)
        for extra in range(_LONGEST_NGRAM):
            rolling = (rolling[:-1] + codes[extra:]) * _MULTIPLIER
            inside = owners[: len(rolling)] == owners[extra:]
            characters.append(_bucket(rolling[inside]))
            character_owners.append(owners[extra:][inside])
        pairs = _bucket(before * _MULTIPLIER + stream + np.uint64(1))
        return cls(_bucket(words), np.concatenate(characters), np.concatenate(character_owners), pairs)


def _bucket(hashes: Ints) -> Ints:
    mixed = (hashes ^ (hashes >> np.uint64(32))) * _MULTIPLIER
    return (mixed >> np.uint64(64 - _BITS)).astype(np.int32)


def _texts_with(ids: Ints, bounds: Ints, size: int) -> Floats:
    """For each id, the number of texts that hold it."""
    present = sparse.csr_array((np.ones(len(ids), bool), ids, bounds), (len(bounds) - 1, size), copy=True)
    present.sum_duplicates()
    return np.bincount(present.indices, minlength=size).astype(np.float64)
