"""An LF before it is saved."""

from dataclasses import dataclass, field
from typing import Any

from workbench.labeling.base import FOLDER, TextLF
from workbench.labeling.lexicons import parse_entries


@dataclass(frozen=True)
class Draft:
    """An LF as it is being written: the keys of its file, which need not be valid yet."""

    task: str
    name: str = ""
    values: dict[str, Any] = field(default_factory=dict)
    lexicon_text: str | None = None
    """Stands in for the lexicon's file. Without the key `lexicon`, saving makes a new file, named after the LF."""
    replaces: str | None = None
    """The name of the saved LF that it was opened from."""
    seen: dict[str, str] = field(default_factory=dict)
    """The files that it may overwrite, each with the text that it had when it was opened."""
    fault: str | None = None
    """Why the file that it was opened from does not load."""

    @property
    def lexicon(self) -> str | None:
        """The name of the lexicon that it reads, unless that is new."""
        name = self.values.get("lexicon")
        return name if self.values.get("kind") == "lexicon" and isinstance(name, str) else None

    @property
    def has_new_lexicon(self) -> bool:
        return self.values.get("kind") == "lexicon" and "lexicon" not in self.values

    @property
    def is_blank(self) -> bool:
        """Whether it does not say yet what to vote on."""
        if self.has_new_lexicon:
            return not parse_entries(self.lexicon_text or "")
        return self.values.get("kind") != "caps" and self.values.keys() <= TextLF.model_fields.keys()

    @property
    def file_text(self) -> str:
        """Of the LF's file, when it was opened."""
        return next((text for file, text in self.seen.items() if file.startswith(f"{FOLDER}/")), "")
