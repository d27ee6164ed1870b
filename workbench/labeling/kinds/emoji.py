import re
from typing import Literal

from pydantic import Field, field_validator
lazy from emoji import emoji_count

from workbench.labeling.base import PatternLF

VARIANT = "[\ufe0e\ufe0f\U0001f3fb-\U0001f3ff]"  # presentation selectors and skin tones
_FLAG_HALF = "[\U0001f1e6-\U0001f1ff]"


class EmojiLF(PatternLF):
    """Votes where one of the emoji occurs, in any skin tone or presentation."""

    kind: Literal["emoji"]
    emojis: tuple[str, ...] = Field(min_length=1)

    @property
    def source(self) -> str:
        return "|".join(_pattern(emoji) for emoji in sorted(self.emojis, key=len, reverse=True))

    @field_validator("emojis")
    @classmethod
    def _one_each(cls, emojis: tuple[str, ...]) -> tuple[str, ...]:
        for entry in emojis:
            if not _plain(entry) or emoji_count(_plain(entry)) > 1 + entry.count("\u200d"):
                raise ValueError(f'"{entry}" is not one emoji. List them one by one, as in ["😡", "🤮"].')
        return emojis


def _plain(emoji: str) -> str:
    return re.sub(VARIANT, "", emoji).strip()


def _pattern(emoji: str) -> str:
    if re.prefixmatch(_FLAG_HALF, emoji):  # a flag is two letters, and the inner ones of two flags are no third
        return f"{re.escape(_plain(emoji))}(?=(?:{_FLAG_HALF}{{2}})*(?!{_FLAG_HALF}))"
    return "".join(f"{re.escape(part)}{VARIANT}*" for part in _plain(emoji))
