from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import NonNegativeInt, model_validator

from workbench.arrays import Mask
from workbench.labeling.base import TextLF
from workbench.text.texts import Texts


class LengthLF(TextLF):
    """Votes on texts whose number of words lies in a range, ends included."""

    kind: Literal["length"]
    min_words: NonNegativeInt = 0
    max_words: NonNegativeInt | None = None

    reads_tokens: ClassVar[bool] = True

    def fires(self, texts: Texts) -> Mask:
        words = texts.tokens.per_row(texts.tokens.where(texts.tokens.is_word))
        return (words >= self.min_words) & (words <= (np.inf if self.max_words is None else self.max_words))

    @model_validator(mode="after")
    def _is_a_range(self) -> Self:
        if self.max_words is None and not self.min_words:
            raise ValueError("it would vote on every text. Set min_words, max_words or both.")
        if self.max_words is not None and self.max_words < self.min_words:
            raise ValueError("max_words is below min_words. Swap them.")
        return self
