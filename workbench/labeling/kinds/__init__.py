"""The kinds of LF that a TOML file can name."""

from workbench.labeling.base import DeclarativeLF
from workbench.labeling.kinds.caps import CapsLF
from workbench.labeling.kinds.column import ColumnLF
from workbench.labeling.kinds.emoji import EmojiLF
from workbench.labeling.kinds.length import LengthLF
from workbench.labeling.kinds.lexicon import LexiconLF
from workbench.labeling.kinds.model import ModelLF
from workbench.labeling.kinds.regex import RegexLF
from workbench.labeling.kinds.similar import SimilarLF
from workbench.labeling.kinds.tokens import TokensLF

KINDS: dict[str, type[DeclarativeLF]] = {
    "regex": RegexLF,
    "lexicon": LexiconLF,
    "emoji": EmojiLF,
    "caps": CapsLF,
    "length": LengthLF,
    "tokens": TokensLF,
    "similar": SimilarLF,
    "model": ModelLF,
    "column": ColumnLF,
}
