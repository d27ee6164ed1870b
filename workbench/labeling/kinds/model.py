from typing import Literal, Self

import polars as pl
from pydantic import model_validator

from workbench.arrays import Floats
from workbench.labeling.kinds.scored import Filled, ScoredLF


class ModelLF(ScoredLF):
    """Votes where a pretrained classifier gives one of its outputs, or finds that a hypothesis follows."""

    kind: Literal["model"]
    output: Filled | None = None
    hypothesis: Filled | None = None

    def _score(self, texts: pl.Series) -> Floats:
        if self.output:
            return self.scorer.probability(texts, self.output)
        return self.scorer.entailment(texts, self.hypothesis or "")

    @model_validator(mode="after")
    def _one_question(self) -> Self:
        if (self.output is None) == (self.hypothesis is None):
            raise ValueError('set either output, such as "NEGATIVE", or hypothesis, such as "This is an insult."')
        return self
