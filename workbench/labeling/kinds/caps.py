from typing import ClassVar, Literal

from pydantic import PositiveInt

from workbench.arrays import Ints, Mask
from workbench.labeling.base import TextLF
from workbench.text.spans import Spans
from workbench.text.texts import Texts
from workbench.text.tokens import Tokens


class CapsLF(TextLF):
    """Votes on shouting: several words in capitals, outside mentions and links."""

    kind: Literal["caps"]
    min_length: PositiveInt = 4  # shorter words in capitals are mostly abbreviations
    min_words: PositiveInt = 2

    reads_tokens: ClassVar[bool] = True

    def fires(self, texts: Texts) -> Mask:
        return texts.tokens.per_row(self._shouted(texts.tokens)) >= self.min_words

    def find(self, texts: Texts, rows: Ints) -> Spans:
        shouted = self._shouted(texts.tokens)
        return texts.tokens.spans(shouted, shouted)

    def _shouted(self, tokens: Tokens) -> Ints:
        # Keyboards have no capital ß, so it is typed inside shouted words too.
        words = tokens.vocabulary.str.replace_all(r"(\p{Lu})ß", "${1}ẞ")
        in_capitals = ~words.str.contains(r"\p{Ll}") & (words.str.count_matches(r"\p{Lu}") >= self.min_length)
        places = tokens.where(in_capitals.to_numpy())
        return places[~tokens.in_address(places)]
