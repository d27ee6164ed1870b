"""Finds rows of train by their text, gold label, votes and prediction."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from workbench.analysis.predictions import predicted
from workbench.analysis.proposal import Proposal
from workbench.analysis.weak_labels import label_model
from workbench.arrays import NO_LABEL, Ints, Mask
from workbench.config import Task
from workbench.errors import WorkbenchError
from workbench.labeling.base import LabelingFunction
from workbench.labeling.votes import Votes
from workbench.progress import Progress, silent
from workbench.text.patterns import compiled
from workbench.text.spans import Span, by_row
from workbench.wording import quoted
from workbench.workspace import Workspace


@dataclass(frozen=True)
class Query:
    """A row must meet all that is given."""

    text: str = ""
    """Words and phrases between commas, as a lexicon reads them; or a pattern, if `regex` is set."""
    regex: bool = False
    match_case: bool = False
    """For a pattern. Words match in any letter case."""
    gold: str | None = None
    has_gold: bool | None = None
    votes: Literal["none", "some", "conflict"] | None = None
    combined: str | None = None
    """The label model's label."""
    lf: str | None = None
    predicted: str | None = None
    differs_from: Literal["gold", "lfs"] | None = None
    """Keeps the rows whose prediction is not their gold label, or not the label model's."""

    @property
    def proposal(self) -> Proposal | None:
        """The LF that votes on just the rows that the text finds."""
        if self.regex and self.text:
            compiled(self.text)  # so that an error quotes the pattern as it was typed
            return _pattern(self.text if self.match_case else f"(?i){self.text}")
        entries = list(dict.fromkeys(entry for part in self.text.split(",") if (entry := part.strip())))
        if any(entry.startswith("#") for entry in entries):  # in a lexicon, such a line is a comment
            alternatives = "|".join(re.escape(entry).replace(r"\*", r"\w*") for entry in entries)
            return _pattern(rf"(?i)(?<!\w)(?:{alternatives})(?!\w)")
        return Proposal.of_entries(entries) if entries else None


@dataclass(frozen=True)
class Found:
    rows: Ints
    """Positions in train."""
    total: int
    uncovered: int
    gold: dict[str, int]
    """How many of the rows have each gold label, without those from a targeted queue."""
    voted: dict[str, int]
    """How many have a vote for each label."""
    leaning: str
    """The label that is most frequent here compared with all of train: by gold labels, or else by votes."""
    highlight: LabelingFunction | None
    predictions: Ints | None
    """For all of train, if the query asked about them."""

    def page(self, number: int, size: int, shuffled: bool = False) -> Ints:
        """Counted from 1."""
        rows = np.random.default_rng(0).permutation(self.rows) if shuffled else self.rows
        return rows[(number - 1) * size : number * size]


@dataclass(frozen=True)
class ShownRow:
    id: str
    text: str
    spans: list[Span]
    gold: str | None
    votes: dict[str, str]
    """The label of each LF that votes."""
    predicted: str | None

    def excerpt(self, length: int = 75) -> tuple[str, list[Span]]:
        """The words around the first match, on one line, and the spans in them."""
        text = re.sub(r"\s", " ", self.text)
        left, right = self.spans[0] if self.spans else (0, 0)
        start = max(min(left - length // 3, len(text) - length), 0)
        if start and (space := text.find(" ", start - 1, left)) >= 0:
            start = space + 1
        end = start + length
        if end < len(text) and (space := text.rfind(" ", max(right, start + length // 2), end + 1)) >= 0:
            end = space
        before, after = "…" * (start > 0), "…" * (end < len(text))
        shift = len(before) - start
        spans = [(left + shift, min(right, end) + shift) for left, right in self.spans if left < end]
        return before + text[start:end] + after, spans


def search(workspace: Workspace, task: Task, query: Query, progress: Progress = silent) -> Found:
    split, votes = workspace.split(), workspace.votes()[task.name]
    gold, keep = split.gold[task.name], np.ones(len(split.rows), bool)
    highlight = predictions = None

    def combined() -> Ints:
        return label_model(workspace, votes).labels(votes.matrix)

    if query.lf is not None:
        place = lf_place(votes, query.lf)
        highlight = votes.lfs[place]
        keep &= votes.matrix[:, place] != NO_LABEL
    if proposal := query.proposal:
        highlight = lf = proposal.build(workspace, task)
        keep &= workspace.remembered("search", (split.rows, lf.fingerprint), lambda: lf.votes(split.rows) != NO_LABEL)
    if query.gold is not None:
        keep &= gold == task.index(query.gold)
    if query.has_gold is not None:
        keep &= (gold != NO_LABEL) == query.has_gold
    if query.votes:
        keep &= votes.conflicted if query.votes == "conflict" else (votes.voters > 0) == (query.votes == "some")
    if query.combined is not None:
        keep &= combined() == task.index(query.combined)
    if query.differs_from:
        other = gold if query.differs_from == "gold" else combined()
        keep &= other > NO_LABEL
        keep &= (predictions := predicted(workspace, task, keep, progress)) != other
    if query.predicted is not None:
        keep &= (predictions := predicted(workspace, task, keep, progress)) == task.index(query.predicted)

    sampled = split.random_gold(task.name)
    gold_counts, vote_counts = _counts(sampled[keep, None], task), _counts(votes.matrix[keep], task)
    here, overall = (gold_counts, sampled[:, None]) if gold_counts.any() else (vote_counts, votes.matrix)
    lift = here / _counts(overall, task).clip(min=1)
    return Found(
        rows=np.flatnonzero(keep),
        total=len(keep),
        uncovered=int((keep & (votes.voters == 0)).sum()),
        gold=dict(zip(task.labels, gold_counts.tolist(), strict=True)),
        voted=dict(zip(task.labels, vote_counts.tolist(), strict=True)),
        leaning=task.labels[-1 - int(lift[::-1].argmax())],  # of equals, the flagged label
        highlight=highlight,
        predictions=predictions,
    )


def shown_rows(
    workspace: Workspace, votes: Votes, rows: Ints, highlight: LabelingFunction | None, predictions: Ints | None = None
) -> list[ShownRow]:
    split, task = workspace.split(), votes.task
    taken, names = split.rows.take(rows), [*task.labels, None]  # NO_LABEL indexes the last
    spans = by_row(highlight.spans(taken.texts, np.arange(len(rows))), len(rows)) if highlight else [[] for _ in rows]
    return [
        ShownRow(
            id=taken.ids[place],
            text=taken.texts.original[place],
            spans=spans[place],
            gold=names[split.gold[task.name][row]],
            votes={lf: task.labels[vote] for lf, vote in zip(votes.names, votes.matrix[row], strict=True) if vote >= 0},
            predicted=None if predictions is None else names[predictions[row]],
        )
        for place, row in enumerate(rows.tolist())
    ]


def lf_place(votes: Votes, name: str) -> int:
    if name not in votes.names:
        remedy = f"Use {quoted(votes.names)}" if votes.lfs else "Write one first"
        raise WorkbenchError(f'The task "{votes.task.name}" has no enabled LF "{name}". {remedy}.')
    return votes.names.index(name)


def _pattern(source: str) -> Proposal:
    words = re.findall(r"[^\W\d_]{3,}", re.sub(r"\\.|\(\?\w+\)|\[.*?\]", " ", source).casefold())
    return Proposal(words[0][:40] if words else "pattern", {"kind": "regex", "pattern": source})


def _counts(matrix: Ints, task: Task) -> Ints:
    """How many rows hold each label in some column."""
    held: Mask = np.zeros((len(matrix), len(task.labels)), bool)
    for column in matrix.T:
        rows = np.flatnonzero(column != NO_LABEL)
        held[rows, column[rows]] = True
    return np.asarray(np.count_nonzero(held, axis=0))
