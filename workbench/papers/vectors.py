"""Word vectors: from a user's file, or learned from the train texts."""

import json
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Self

import numpy as np
import regex
import scipy.sparse as sparse
from safetensors.numpy import load_file, save
lazy from sklearn.preprocessing import normalize
lazy from sklearn.utils.extmath import randomized_svd

from workbench.arrays import Floats
from workbench.errors import WorkbenchError

_TOKEN = regex.compile(r"\w+|[^\w\s]")
_MOST_WORDS = 200_000  # such files list the commonest first
_WINDOW = 5
_FEWEST_USES = 2


@dataclass(frozen=True)
class WordVectors:
    places: dict[str, int]
    table: Floats
    """A row per word, and a last one of zeros for all others."""

    @classmethod
    def read(cls, path: Path) -> Self:
        """The text format of fastText, word2vec and GloVe: a word and its numbers on each line."""
        words: dict[str, Floats] = {}
        remedy = "Name a text file with a word and its numbers on each line, such as fastText's .vec."
        try:
            with path.open(encoding="utf-8-sig", errors="replace", newline="\n") as file:
                for number, line in enumerate(islice(file, _MOST_WORDS), 1):
                    word, *cells = line.rstrip().split(" ")
                    if not line.strip() or (number == 1 and len(cells) == 1 and word.isdigit()):
                        continue
                    try:
                        vector = np.array(cells, np.float32)
                    except ValueError:
                        vector = np.empty(0, np.float32)
                    width = len(next(iter(words.values()), vector))
                    if not 0 < len(vector) == width or not np.isfinite(vector).all():
                        raise WorkbenchError(f"{path}: line {number} is no word vector like the others. {remedy}")
                    words.setdefault(word, vector)
        except OSError as error:
            raise WorkbenchError(f"{path}: cannot be read ({error.strerror}). {remedy}") from error
        if not words:
            raise WorkbenchError(f"{path}: is empty. {remedy}")
        return cls._of(list(words), np.array(list(words.values())))

    @classmethod
    def learn(cls, texts: list[str], dimensions: int) -> Self:
        """An SVD of the words' positive mutual information with their neighbours, which skip-gram approximates."""
        tokens = [_TOKEN.findall(text.lower()) for text in texts]
        counts = Counter(token for own in tokens for token in own)
        words = [word for word, uses in counts.most_common(_MOST_WORDS) if uses >= _FEWEST_USES]
        places, table = {word: place for place, word in enumerate(words)}, np.zeros((len(words), dimensions))
        ids = np.array(
            [place for own in tokens for place in [*(places.get(token, -1) for token in own), *[-1] * _WINDOW]]
        )
        near = sparse.coo_array((len(words) or 1,) * 2)
        for gap in range(1, _WINDOW + 1):
            pairs = np.array([ids[:-gap], ids[gap:]])
            pairs = pairs[:, (pairs >= 0).all(axis=0)]
            near += sparse.coo_array((np.full(pairs.shape[1], 1 / gap), tuple(pairs)), near.shape)
        if (near := (near + near.T).tocoo()).nnz:
            uses = near.sum(axis=0)
            contexts = uses**0.75 / (uses**0.75).sum()  # smoothed, or rare neighbours would count for too much
            near.data = np.log(near.data / uses[near.row] / contexts[near.col]).clip(min=0)
            directions, strengths, _ = randomized_svd(near.tocsr(), dimensions, random_state=0)
            table[:, : len(strengths)] = normalize(directions * np.sqrt(strengths)) * np.sqrt(dimensions)
        return cls._of(words, table)

    @classmethod
    def load(cls, folder: Path) -> Self:
        words = json.loads((folder / "words.json").read_bytes())
        return cls._of(words, load_file(folder / "vectors.safetensors")["table"])

    def save(self, folder: Path) -> None:
        folder.mkdir()
        (folder / "words.json").write_text(json.dumps(list(self.places)), encoding="utf-8")
        (folder / "vectors.safetensors").write_bytes(save({"table": self.table[:-1]}))

    def rows(self, text: str) -> list[int]:
        """Each token's row of the table. An empty text has the row of zeros."""
        return [self.places.get(token, self.places.get(token.lower(), -1)) for token in _TOKEN.findall(text)] or [-1]

    def means(self, texts: list[str]) -> Floats:
        known = ([row for row in self.rows(text) if row >= 0] or [-1] for text in texts)
        return np.array([self.table[rows].mean(axis=0, dtype=np.float32) for rows in known])

    @classmethod
    def _of(cls, words: list[str], table: Floats) -> Self:
        padded = np.vstack([table, np.zeros(table.shape[1])]).astype(np.float16)
        return cls({word: place for place, word in enumerate(words)}, padded)
