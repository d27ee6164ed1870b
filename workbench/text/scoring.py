"""Scores texts with a pretrained model, which sees each text only once and loads only if one is new."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from workbench.arrays import Floats
from workbench.files import digest, file_digest
from workbench.text.hub import model_source
from workbench.text.score_cache import ScoreCache
lazy from workbench.text.reader import Reader

_CACHE = Path(".workbench") / "scores"
_VERSION = "1"  # raise it when the answers of `Reader` change
_TEXTS_PER_STEP = 512  # what a kill loses at most


@dataclass(frozen=True)
class Scorer:
    source: str
    """A hub name or a folder."""
    version: str
    """The hub name or the folder's content, so the same wherever the project lies."""
    cache: Path | None

    @classmethod
    def of(cls, name: str, project: Path | None) -> Self:
        """Outside a project nothing is kept."""
        source = model_source(name, project or Path.cwd())
        version = name
        if Path(source).is_absolute() and (settings := Path(source) / "config.json").exists():
            files = (path for path in sorted(settings.parent.glob("[!.]*")) if path.is_file())
            version = digest(*(_content(path, path.stat().st_mtime_ns, path.stat().st_size) for path in files))
        return cls(source, version, project / _CACHE if project else None)

    def similarity(self, texts: pl.Series, examples: pl.Series) -> Floats:
        """The cosine to the nearest example. Embeddings are what is kept, so new examples are free too."""

        def embedded(texts: pl.Series) -> Iterator[Floats]:
            return self._answers(texts, "embedding", np.float16, lambda new: self._reader().embeddings(new))

        targets = np.vstack(list(embedded(examples)))
        return np.concatenate([[], *((step @ targets.T).max(axis=1) for step in embedded(texts))])

    def probability(self, texts: pl.Series, output: str) -> Floats:
        """Of one of a classifier's classes."""
        return self._scores(texts, f"class {output}", lambda new: self._reader().probabilities(new, output))

    def entailment(self, texts: pl.Series, hypothesis: str) -> Floats:
        """The probability that the hypothesis follows from each text."""
        question = f"hypothesis {hypothesis}"
        return self._scores(texts, question, lambda new: self._reader().entailments(new, hypothesis))

    def _scores(self, texts: pl.Series, question: str, ask: Callable[[list[str]], Floats]) -> Floats:
        return np.concatenate([[], *(step[:, 0] for step in self._answers(texts, question, np.float32, ask))])

    def _answers(
        self, texts: pl.Series, question: str, dtype: type[np.floating], ask: Callable[[list[str]], Floats]
    ) -> Iterator[Floats]:
        """A row per text, step by step. Fresh answers are rounded like stored ones, so that both vote alike."""
        cache = ScoreCache(self.cache / f"{digest(_VERSION, self.version, question)}.sqlite" if self.cache else None)
        for start in range(0, len(texts), _TEXTS_PER_STEP):
            step = texts.slice(start, _TEXTS_PER_STEP).to_list()
            known = cache.get(step)
            if new := [text for text in dict.fromkeys(step) if text not in known]:
                fresh = {text: row.tobytes() for text, row in zip(new, ask(new).astype(dtype), strict=True)}
                cache.put(fresh)
                known |= fresh
            yield np.frombuffer(b"".join(known[text] for text in step), dtype).reshape(len(step), -1).astype(float)

    def _reader(self) -> Reader:
        return Reader(self.source, self.version)


@lru_cache(maxsize=256)
def _content(path: Path, modified: int, size: int) -> str:
    return path.name + file_digest(path)
