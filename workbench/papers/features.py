"""Turns texts into a matrix, block by block. No block sees a label, so one fit serves all folds."""

import json
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
import scipy.sparse as sparse
from safetensors.numpy import load_file, save
from sklearn.decomposition import TruncatedSVD
from sklearn.preprocessing import StandardScaler

from workbench.arrays import Floats
from workbench.papers.blocks import Block, Encoder, Ngrams, Vectors
from workbench.papers.ngrams import NgramCounts, hashed
from workbench.papers.shelf import Shelf
from workbench.papers.steps import cleaned
from workbench.papers.style import style
from workbench.progress import Progress, silent

Matrix = Any
"""A row per text: sparse for n-grams, and else a NumPy array."""


@dataclass(frozen=True)
class FittedBlock:
    block: Block
    shelf: Shelf
    arrays: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def fit(cls, block: Block, shelf: Shelf, progress: Progress = silent) -> tuple[Self, Matrix]:
        """On the train texts, whose matrix it gives too."""
        fitted, texts = cls(block, shelf), shelf.cleaned_train(block.text)
        if isinstance(block, Ngrams):  # a search tries many shares on the same counts
            counts = shelf.once(repr((block.text, block.of, block.longest)), NgramCounts.of, texts, block)
            fitted.arrays.update(counts.vocabulary(block))
            matrix = fitted._tfidf(counts)
        else:
            matrix = fitted._raw(texts, progress)
        if block.svd and block.svd < matrix.shape[1]:
            with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # equal texts have no variance
                fitted.arrays["directions"] = TruncatedSVD(block.svd, random_state=0).fit(matrix).components_.T
        if block.scale:
            reduced = fitted._finished(matrix)
            scaler = StandardScaler(with_mean=not sparse.issparse(reduced)).fit(reduced)
            fitted.arrays.update(mean=scaler.mean_, spread=scaler.scale_)
        return fitted, fitted._finished(matrix)

    @classmethod
    def load(cls, block: Block, shelf: Shelf, folder: Path) -> Self:
        arrays = dict(load_file(folder / "arrays.safetensors"))
        if "idf" in arrays and "ngrams" not in arrays:  # early runs spell them out
            arrays["ngrams"] = hashed(json.loads((folder / "ngrams.json").read_bytes()))
        return cls(block, shelf, arrays)

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        arrays = {name: np.ascontiguousarray(array) for name, array in self.arrays.items()}
        (folder / "arrays.safetensors").write_bytes(save(arrays))

    def transform(self, texts: list[str], progress: Progress = silent) -> Matrix:
        return self._finished(self._raw(cleaned(texts, self.block.text, self.shelf, progress), progress))

    def _raw(self, texts: list[str], progress: Progress) -> Matrix:
        match block := self.block:
            case Ngrams():
                return self._tfidf(NgramCounts.of(texts, block))
            case Vectors():
                return self.shelf.vectors(block.text, block.dimensions).means(texts)
            case Encoder():
                stream = self.shelf.encoder(block.encoder).read(texts, block.last_layers, block.pooling, progress)
                return np.array(stream.vectors, np.float32)
        return style(texts, self.shelf.settings.language)

    def _tfidf(self, counts: NgramCounts) -> Matrix:
        if "ngrams" not in self.arrays:
            return np.zeros((counts.counts.shape[0], 1), np.float32)
        return counts.tfidf(self.arrays["ngrams"], self.arrays["idf"])

    def _finished(self, matrix: Matrix) -> Matrix:
        if "directions" in self.arrays:
            matrix = matrix @ self.arrays["directions"]
        if "spread" not in self.arrays:
            return matrix
        if sparse.issparse(matrix):
            return matrix.multiply(1 / self.arrays["spread"]).tocsr()
        return ((matrix - self.arrays["mean"]) / self.arrays["spread"]).astype(np.float32)


@dataclass(frozen=True)
class Features:
    blocks: list[FittedBlock]

    @classmethod
    def fit(cls, blocks: dict[str, Block], shelf: Shelf, progress: Progress = silent) -> tuple[Self, Matrix]:
        fits = [
            shelf.once(block.model_dump_json(), FittedBlock.fit, block, shelf, progress) for block in blocks.values()
        ]
        return cls([block for block, _ in fits]), _joined([matrix for _, matrix in fits], len(shelf.train))

    @classmethod
    def load(cls, blocks: dict[str, Block], shelf: Shelf, folder: Path) -> Self:
        return cls([FittedBlock.load(block, shelf, folder / str(at)) for at, block in enumerate(blocks.values())])

    def save(self, folder: Path) -> None:
        for at, block in enumerate(self.blocks):
            block.save(folder / str(at))

    def transform(self, texts: list[str], progress: Progress = silent) -> Matrix:
        return _joined([block.transform(texts, progress) for block in self.blocks], len(texts))


def dense(matrix: Matrix) -> Floats:
    return np.asarray(matrix.toarray() if sparse.issparse(matrix) else matrix, np.float32)


def _joined(matrices: list[Matrix], rows: int) -> Matrix:
    if any(sparse.issparse(matrix) for matrix in matrices):
        return sparse.hstack([sparse.csr_matrix(matrix) for matrix in matrices], format="csr")
    return np.hstack([np.empty((rows, 0), np.float32), *matrices])
