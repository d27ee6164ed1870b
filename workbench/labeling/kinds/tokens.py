import json
from functools import lru_cache
from typing import Literal, Self

import numpy as np
from pydantic import Field, JsonValue, model_validator

from workbench.arrays import Ints, Mask
from workbench.labeling.base import TextLF
from workbench.text.spans import Spans
from workbench.text.texts import Texts
lazy from workbench.text.token_patterns import TokenPatterns


class TokensLF(TextLF):
    """Votes where one of some patterns of spaCy's Matcher fits."""

    kind: Literal["tokens"]
    patterns: tuple[list[dict[str, JsonValue]], ...] = Field(min_length=1)
    pipeline: str | None = None

    @property
    def matcher(self) -> TokenPatterns:
        return _matcher(json.dumps(self.patterns), self.language, self.pipeline)

    def fires(self, texts: Texts) -> Mask:
        fired = np.zeros(len(texts), bool)
        fired[self.find(texts, np.arange(len(texts)))["row"].to_numpy()] = True
        return fired

    def find(self, texts: Texts, rows: Ints) -> Spans:
        return self.matcher.spans(texts.normal, rows)

    def _outside_content(self) -> str:
        return self.matcher.version

    @model_validator(mode="after")
    def _valid_patterns(self) -> Self:
        _ = self.matcher
        return self


@lru_cache(maxsize=256)
def _matcher(patterns: str, language: str, pipeline: str | None) -> TokenPatterns:
    return TokenPatterns(json.loads(patterns), language, pipeline)
