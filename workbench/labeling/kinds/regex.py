from typing import Literal

from workbench.labeling.base import PatternLF, Regex


class RegexLF(PatternLF):
    """Votes where Python would find the pattern in the NFC text."""

    kind: Literal["regex"]
    pattern: Regex

    @property
    def source(self) -> str:
        return self.pattern
