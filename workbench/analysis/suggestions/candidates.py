"""What can be suggested, and what is known about a suggestion."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from workbench.analysis.proposal import Proposal
from workbench.arrays import Ints
from workbench.errors import WorkbenchError

type CandidateKind = Literal["word", "phrase", "emoji", "opening", "pattern"]
type Basis = Literal["gold", "votes", "nothing"]


@dataclass(frozen=True)
class Candidate:
    kind: CandidateKind
    text: str
    entries: tuple[str, ...]
    """As lines of a lexicon: a word's forms, a phrase or an emoji. A pattern or an opening has none."""
    proposal: Proposal

    @property
    def title(self) -> str:
        """The text, without a long tail of forms."""
        return f"{', '.join(self.entries[:2])} and {len(self.entries) - 2} more" if len(self.entries) > 3 else self.text

    @classmethod
    def of_entries(cls, kind: CandidateKind, entries: Sequence[str]) -> Candidate:
        emoji = Proposal("emoji", {"kind": "emoji", "emojis": list(entries)})
        return cls(kind, ", ".join(entries), tuple(entries), emoji if kind == "emoji" else Proposal.of_entries(entries))

    @classmethod
    def of_opening(cls, words: str) -> Candidate:
        pattern = r"(?i)^\s*" + r"\s+".join(words.split()) + r"\b"
        proposal = Proposal(f"starts_with_{Proposal.of_entries([words]).name}", {"kind": "regex", "pattern": pattern})
        return cls("opening", f"starts with “{words}”", (), proposal)


@dataclass(frozen=True)
class Suggestion:
    candidate: Candidate
    label: str | None
    """None where there is nothing to judge by, so that the user picks one."""
    hits: int
    new: int
    """The hits on rows that the suggestions are meant for, such as those without a vote."""
    right: int
    checked: int
    """The hits with a known label among the rows that it was not mined from."""
    examples: Ints
    """Positions in train: new rows first."""

    @property
    def precision(self) -> float | None:
        return self.right / self.checked if self.checked else None

    def summary(self) -> dict[str, Any]:
        candidate = {"kind": self.candidate.kind, "text": self.candidate.text, "entries": self.candidate.entries}
        counts = {"hits": self.hits, "new": self.new, "right": self.right, "checked": self.checked}
        return {"label": self.label, **candidate, **counts, "precision": self.precision}


@dataclass(frozen=True)
class Suggestions:
    items: list[Suggestion]
    basis: Basis
    """What told right from wrong: gold labels, the label model's confident rows, or nothing."""
    base_rate: float | None
    """The precision of voting the label on random rows."""
    rows: int
    """How many distinct texts the counts are of."""


def together(candidates: Sequence[Candidate]) -> Proposal:
    """One LF that votes wherever one of the candidates would."""
    if len(candidates) == 1:
        return candidates[0].proposal
    if not candidates or not all(candidate.entries for candidate in candidates):
        raise WorkbenchError(
            "Only words, phrases and emoji can be taken together. Make an LF of each pattern or opening."
        )
    entries = [entry for candidate in candidates for entry in candidate.entries]
    kind: CandidateKind = "emoji" if all(candidate.kind == "emoji" for candidate in candidates) else "word"
    return Candidate.of_entries(kind, entries).proposal


def _pattern(name: str, text: str, **values: Any) -> Candidate:
    return Candidate("pattern", text, (), Proposal(name, {"kind": "regex", **values}))


# Shapes that no single word stands for.
PATTERNS = (
    _pattern("link", "a link", pattern=r"(?i)https?://\S+|\bwww\.\S+|\b\w+\.(?:com|net|org|info|biz|co\.uk|de)\b"),
    _pattern("long_number", "a number of five digits or more", pattern=r"\d{5,}"),
    _pattern("money", "an amount of money", pattern=r"[$€£¥₹] ?\d+|\d+ ?[$€£¥₹]"),
    _pattern("percentage", "a percentage", pattern=r"\d+ ?%"),
    _pattern("year", "a year", pattern=r"\b(?:19|20)\d\d\b"),
    _pattern("mention", "a mention", pattern=r"(?:^|\s)@\w+"),
    _pattern("hashtag", "a hashtag", pattern=r"(?:^|\s)#\w+"),
    _pattern("exclamation_marks", "three exclamation marks", pattern=r"!{3,}"),
    _pattern("question_marks", "a run of question marks", pattern=r"\?[?!]+|!+\?"),
    _pattern("question", "ends with a question mark", pattern=r"\?\s*$"),
    _pattern("ellipsis", "a run of dots", pattern=r"\.{2,}|…"),
    _pattern("smiley", "a typed smiley", pattern=r"[:;]-?[()]"),
    _pattern("masked_word", "a word masked with stars", pattern=r"\w\*+\w"),
    _pattern("shouting", "two words in capitals", kind="caps"),
    _pattern("very_short", "at most 5 words", kind="length", max_words=5),
    _pattern("short", "at most 12 words", kind="length", max_words=12),
    _pattern("long", "at least 60 words", kind="length", min_words=60),
)
