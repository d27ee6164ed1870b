"""TF-IDF of n-grams, which a run knows only by their hashes: spelled out, they would add up to people's comments."""

from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import blake2b
from typing import Self

import numpy as np
import scipy.sparse as sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize

from workbench.arrays import Floats, Ints
from workbench.papers.blocks import Ngrams


@dataclass(frozen=True)
class NgramCounts:
    hashes: Ints
    counts: sparse.csr_matrix
    """A row per text, and a column for each of the `hashes`."""

    @classmethod
    def of(cls, texts: list[str], block: Ngrams) -> Self:
        parts = {"token_pattern": r"\w+"} if block.of == "words" else {"analyzer": "char_wb"}
        counter = CountVectorizer(ngram_range=(1, block.longest), dtype=np.float32, **parts)
        try:
            counts = counter.fit_transform(texts)
        except ValueError:  # the texts have no n-gram
            return cls(hashed([]), sparse.csr_matrix((len(texts), 0), dtype=np.float32))
        return cls(hashed(counter.get_feature_names_out()), counts)

    def vocabulary(self, block: Ngrams) -> dict[str, Floats | Ints]:
        """The hashes and the IDF of the n-grams within the block's shares, or nothing if none is."""
        texts, holders = self.counts.shape[0], self.counts.getnnz(axis=0)
        kept = (holders >= block.min_share * texts) & (holders <= block.max_share * texts)
        if not kept.any():
            return {}
        return {"ngrams": self.hashes[kept], "idf": TfidfTransformer().fit(self.counts[:, kept]).idf_}

    def tfidf(self, ngrams: Ints, idf: Floats) -> sparse.csr_matrix:
        """With a column for each n-gram of a vocabulary."""
        _, found, known = np.intersect1d(self.hashes, ngrams, return_indices=True)
        weights = sparse.csr_matrix((idf[known], (found, known)), (len(self.hashes), len(ngrams)))
        return sparse.csr_matrix(normalize((self.counts @ weights).sorted_indices()))


def hashed(ngrams: Iterable[str]) -> Ints:
    """Part of a run's format."""
    return np.frombuffer(b"".join([blake2b(ngram.encode(), digest_size=8).digest() for ngram in ngrams]), "<i8")
