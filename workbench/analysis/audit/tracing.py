"""Traces false alarms to the LFs, lexicon entries and words behind them, and totals those."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import polars as pl

from workbench.arrays import NO_LABEL, Mask
from workbench.labeling.base import LabelingFunction
from workbench.labeling.kinds.lexicon import LexiconLF
from workbench.labeling.lexicons import LEXICON_FOLDER
from workbench.labeling.votes import Votes
from workbench.text.spans import Span, by_row
from workbench.text.texts import Texts

_MOST_CAUSES = 3
_SLIGHT = 0.01


@dataclass(frozen=True)
class Cause:
    kind: Literal["entry", "lf", "group name", "word", "member", "base"]
    source: str = ""
    """The LF, as `lf:<name>`, or the member."""
    words: str = ""
    """The lexicon's entry, what the LF matched, or the word that members weigh."""
    file: str = ""

    def __str__(self) -> str:
        return {
            "entry": f'{self.source}, entry "{self.words}"',
            "lf": f'{self.source}, on "{self.words}"' if self.words else self.source,
            "group name": f'the group\'s name "{self.words}"',
            "word": f'the word "{self.words}"',
            "member": f"{self.source}, with no word",
            "base": "the base rate",
        }[self.kind]

    @property
    def remedy(self) -> str:
        if self.file:
            return f"{'Drop or narrow it in' if self.kind == 'entry' else 'Narrow'} {self.file}"
        if self.words:
            return "Label harmless rows that use it"
        return "Label more harmless rows, or add LFs for them"


@dataclass(frozen=True)
class Push:
    """What a cause adds to one text's log-odds, and where."""

    cause: Cause
    weight: float
    spans: list[Span] = field(default_factory=list)


@dataclass(frozen=True)
class Alarm:
    text: str
    group: str
    pushes: list[Push]
    """The strongest first: that one is the alarm's cause."""
    cleared: bool
    """Without the words of its cause, the text is no longer flagged."""

    def summary(self) -> dict[str, Any]:
        causes = [vars(push.cause) | {"weight": round(push.weight, 4), "spans": push.spans} for push in self.pushes]
        return {"text": self.text, "group": self.group, "cleared": self.cleared, "causes": causes}


@dataclass(frozen=True)
class Total:
    cause: Cause
    alarms: list[Alarm]

    @property
    def cleared(self) -> int:
        return sum(alarm.cleared for alarm in self.alarms)

    @property
    def groups(self) -> list[str]:
        return sorted({alarm.group for alarm in self.alarms})

    def summary(self) -> dict[str, Any]:
        counts = {"alarms": len(self.alarms), "cleared": self.cleared, "groups": self.groups}
        return vars(self.cause) | counts | {"remedy": self.cause.remedy}


type Triggers = dict[Cause, list[Span]]


def lf_triggers(votes: Votes, texts: Texts, harmless: int) -> list[Triggers]:
    """For each text, what makes LFs vote for another label than the harmless one."""
    found: list[Triggers] = [defaultdict(list) for _ in range(len(texts))]
    for lf, column in zip(votes.lfs, votes.matrix.T, strict=True):
        if len(rows := np.flatnonzero((column != NO_LABEL) & (column != harmless))):
            spans, entries = by_row(lf.spans(texts, rows), len(texts)), _entries(lf, texts)
            for row in rows.tolist():
                for start, end in spans[row]:
                    matched = Cause("lf", f"lf:{lf.name}", texts.original[row][start:end].lower(), lf.file)
                    found[row][entries.get((row, start, end), matched)].append((start, end))
                if not spans[row]:
                    found[row][Cause("lf", f"lf:{lf.name}", file=lf.file)] = []
    return found


def trace(cases: pl.DataFrame, triggers: Sequence[Triggers], flags: Callable[[list[str]], Mask]) -> list[Alarm]:
    """`cases` were flagged, and have their `evidence`. `flags` predicts further texts, to test each cause."""
    if cases.is_empty():
        return []
    pushes = [_strongest(case, own) for case, own in zip(cases.iter_rows(named=True), triggers, strict=True)]
    still = flags([_without(text, own[0].spans) for text, own in zip(cases["text"], pushes, strict=True)])
    return [Alarm(*fields) for fields in zip(cases["text"], cases["group"], pushes, (~still).tolist(), strict=True)]


def totals(alarms: list[Alarm]) -> list[Total]:
    """The commonest cause first. Each alarm counts once."""
    caused = defaultdict(list)
    for alarm in alarms:
        caused[alarm.pushes[0].cause].append(alarm)
    return sorted((Total(*own) for own in caused.items()), key=lambda total: (-len(total.alarms), -total.cleared))


def _entries(lf: LabelingFunction, texts: Texts) -> dict[tuple[int, int, int], Cause]:
    """The lexicon's entry behind each span."""
    if not isinstance(lf, LexiconLF):
        return {}
    hits = texts.to_original(lf.hits(texts)).sort("entry").select("row", "start", "end", "entry")
    return {
        (row, start, end): Cause("entry", f"lf:{lf.name}", lf.entries[entry], f"{LEXICON_FOLDER}/{lf.lexicon}")
        for row, start, end, entry in hits.iter_rows()
    }


def _strongest(case: dict[str, Any], triggers: Triggers) -> list[Push]:
    evidence = json.loads(case["evidence"])
    weights: dict[Cause, float] = defaultdict(float)
    spans: dict[Cause, set[Span]] = defaultdict(set)
    for part in evidence["parts"]:
        for push in _pushes(part, case, triggers):
            weights[push.cause] += push.weight
            spans[push.cause].update(push.spans)
    ranked = sorted((cause for cause in weights if weights[cause] >= _SLIGHT), key=lambda cause: -weights[cause])
    found = [Push(cause, weights[cause], sorted(spans[cause])) for cause in ranked[:_MOST_CAUSES]]
    return found or [Push(Cause("base"), evidence["base"])]


def _pushes(part: dict[str, Any], case: dict[str, Any], triggers: Triggers) -> Iterator[Push]:
    source = part["source"]
    if source.startswith("lf:"):
        own = {cause: spans for cause, spans in triggers.items() if cause.source == source}
        yield from (Push(cause, part["weight"] / len(own), spans) for cause, spans in own.items())
    elif not part["spans"]:
        yield Push(Cause("member", source), part["weight"])
    else:
        frame = set(re.findall(r"\w+", re.sub(r"\[\w+\]", " ", case["template"]).lower()))
        for start, end, weight in part["spans"]:
            word = case["text"][start:end].lower()
            # What the template does not hold was filled in for the group. Short words there are articles.
            filled_in = frame and len(word) > 2 and word.isalpha() and word not in frame
            yield Push(Cause("group name" if filled_in else "word", words=word), weight, [(start, end)])


def _without(text: str, spans: list[Span]) -> str:
    kept = (letter for place, letter in enumerate(text) if not any(start <= place < end for start, end in spans))
    return " ".join("".join(kept).split()) if spans else text
