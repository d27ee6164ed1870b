from typing import Literal

import polars as pl
from pydantic import Field

from workbench.arrays import Floats
from workbench.labeling.kinds.scored import Filled, ScoredLF
from workbench.text.texts import Texts


class SimilarLF(ScoredLF):
    """Votes on texts that are close in meaning to one of some example sentences."""

    kind: Literal["similar"]
    model: Filled = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    examples: tuple[Filled, ...] = Field(min_length=1)

    def _score(self, texts: pl.Series) -> Floats:
        return self.scorer.similarity(texts, Texts.of(list(self.examples)).normal)
