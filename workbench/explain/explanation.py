"""One exported prediction, read back for display."""

import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, Self

from workbench.config import Task
from workbench.wording import quoted

_CONTEXT = 25  # characters


@dataclass(frozen=True)
class Explanation:
    task: str
    text: str
    label: str
    probabilities: dict[str, float]
    reason: str
    score: float
    base: float
    parts: list[dict[str, Any]]
    """As in the exported evidence."""
    skipped: tuple[str, ...]
    """The LFs that abstained for want of a column."""
    band: str | None = None
    occlusion: bool = False
    """Whether the spans were measured by deleting each word, rather than estimated."""

    @classmethod
    def of(cls, row: Mapping[str, Any], task: Task, skipped: tuple[str, ...] = (), **fields: Any) -> Self:
        name = task.name
        probabilities = {label: row[f"{name}_p_{label}"] for label in task.labels}
        fields |= json.loads(row[f"{name}_evidence"])
        return cls(name, row["text"], row[name], probabilities, row[f"{name}_reason"], skipped=skipped, **fields)

    def spans(self, source: str | None = None) -> list[tuple[int, int, float]]:
        """Of one part or, added up, of the whole stack. The strongest come first."""
        weights: dict[tuple[int, int], float] = defaultdict(float)
        for part in self.parts:
            for start, end, weight in part["spans"] if source in (None, part["source"]) else ():
                weights[start, end] += weight
        return sorted(((*span, weight) for span, weight in weights.items()), key=lambda span: -abs(span[2]))

    def segments(self, source: str | None = None) -> list[tuple[str, float]]:
        """The whole text in pieces, each with the weight that the spans over it give to the label."""
        steps = defaultdict(float, {0: 0.0, len(self.text): 0.0})
        for start, end, weight in self.spans(source):
            steps[start] += weight
            steps[end] -= weight
        edges = sorted(steps)
        levels = zip(pairwise(edges), accumulate(steps[edge] for edge in edges), strict=False)
        return [(self.text[start:end], round(level, 4)) for (start, end), level in levels]

    def notes(self) -> list[str]:
        """What the highlights leave out."""
        notes = [self._unread(part["source"], *part["unread"]) for part in self.parts if "unread" in part]
        if self.skipped:
            notes.append(f"These LFs need other columns, so they abstained: {quoted(self.skipped, 'and', most=500)}.")
        wordless = [p["source"] for p in self.parts if p["weight"] and not p["spans"] and ":" not in p["source"]]
        if wordless and self.text.strip() and not self.occlusion:
            notes.append(f"No words stand out for {quoted(wordless, 'and')}. Occlusion measures them.")
        return notes

    def _unread(self, source: str, start: int, end: int) -> str:
        gap = " ".join(self.text[start:end].split())
        quote = gap if len(gap) <= 2 * _CONTEXT else f"{gap[:_CONTEXT]} … {gap[-_CONTEXT:]}"
        return f"The text is too long for {source}, which did not read the characters {start:,} to {end:,}: “{quote}”."
