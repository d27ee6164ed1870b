from abc import abstractmethod
from typing import Annotated

import numpy as np
import polars as pl
from pydantic import Field, StringConstraints

from workbench.arrays import Floats, Mask
from workbench.labeling.base import TextLF
from workbench.text.scoring import Scorer
from workbench.text.texts import Texts

type Filled = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class ScoredLF(TextLF):
    """A kind that votes where a pretrained model's score reaches a threshold. It abstains on blank texts."""

    model: Filled
    threshold: float = Field(default=0.5, ge=0, le=1)
    scorer: Scorer = Field(exclude=True, repr=False)

    @abstractmethod
    def _score(self, texts: pl.Series) -> Floats: ...

    def scores(self, texts: Texts) -> Floats:
        """NaN for a blank text."""
        filled = texts.normal.str.contains(r"\S")
        scores = np.full(len(texts), np.nan)
        scores[filled.to_numpy()] = self._score(texts.normal.filter(filled))
        return scores

    def fires(self, texts: Texts) -> Mask:
        return self.scores(texts) >= self.threshold

    def _outside_content(self) -> str:
        return self.scorer.version
