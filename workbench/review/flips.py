"""The rows whose combined LF label changes."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from workbench.arrays import NO_LABEL, Ints
from workbench.data.rows import Split
from workbench.labeling.base import LabelingFunction
from workbench.labeling.votes import Votes
from workbench.models.label_model import TIE, LabelModel
from workbench.text.spans import Span, by_row

VERDICTS = {-1: "broken", 1: "fixed", 0: "other"}
"""By the step between a wrong label, none and the gold label. Rows without a gold label take no step."""


@dataclass(frozen=True)
class Move:
    """The rows that go from one combined label to another."""

    before: str
    after: str
    rows: int
    fixed: int
    broken: int


@dataclass(frozen=True)
class Example:
    verdict: str
    id: str
    text: str
    spans: list[Span]
    before: str
    after: str
    gold: str | None
    lfs: list[str]
    """Those whose vote on the row differs. With none, the label model weighs the same votes anew."""


@dataclass(frozen=True)
class Flips:
    total: int
    """All rows of train."""
    rows: int = 0
    fixed: int = 0
    broken: int = 0
    moves: tuple[Move, ...] = ()
    examples: tuple[Example, ...] = ()


def find_flips(before: Votes, after: Votes, split: Split, examples: int) -> Flips:
    """With up to `examples` rows of each verdict."""
    gold = split.gold[after.task.name]
    names = {NO_LABEL: "no vote", TIE: "tie", **dict(enumerate(after.task.labels))}
    old, new = (LabelModel.fit(votes).labels(votes.matrix) for votes in (before, after))
    rows = np.flatnonzero(old != new)
    old, new, gold = old[rows], new[rows], gold[rows]
    steps = np.sign(_merit(new, gold) - _merit(old, gold))

    counts = Counter(zip(old.tolist(), new.tolist(), steps.tolist(), strict=True))
    moves = tuple(
        Move(names[start], names[end], size, counts[start, end, 1], counts[start, end, -1])
        for (start, end), size in Counter(zip(old.tolist(), new.tolist(), strict=True)).most_common()
    )

    differing = differing_votes(before, after, rows)
    direct = np.isin(np.arange(len(rows)), np.concatenate([[], *differing.values()]))
    # A draw, since the first rows of a file are rarely typical. Rows that an edited LF touches come first.
    order = np.lexsort([np.random.default_rng(0).random(len(rows)), ~direct])
    shown = []
    for step, verdict in VERDICTS.items():
        for place in order[steps[order] == step][:examples].tolist():
            row, lfs = int(rows[place]), [name for name, places in differing.items() if place in places]
            voters = [lf for votes in (before, after) for lf in _voters(votes, row) if lf.name in lfs]
            texts = split.rows.texts.take(np.array([row]))
            spans = {span for lf in voters for span in by_row(lf.spans(texts, np.array([0])), 1)[0]}
            labels = names[old[place]], names[new[place]], None if gold[place] == NO_LABEL else names[gold[place]]
            shown.append(Example(verdict, split.rows.ids[row], texts.original[0], sorted(spans), *labels, lfs))
    return Flips(len(split.rows), len(rows), int((steps > 0).sum()), int((steps < 0).sum()), moves, tuple(shown))


def differing_votes(before: Votes, after: Votes, rows: Ints | slice = slice(None)) -> dict[str, Ints]:
    """For each LF that votes differently, the places among `rows` where it does. An absent LF abstains."""
    old, new = (dict(zip(votes.names, votes.matrix[rows].T, strict=True)) for votes in (before, after))
    places = {name: np.flatnonzero(old.get(name, NO_LABEL) != new.get(name, NO_LABEL)) for name in sorted(old | new)}
    return {name: found for name, found in places.items() if len(found)}


def _merit(labels: Ints, gold: Ints) -> Ints:
    return np.where((labels < 0) | (gold == NO_LABEL), 0, np.where(labels == gold, 1, -1))


def _voters(votes: Votes, row: int) -> list[LabelingFunction]:
    return [lf for lf, vote in zip(votes.lfs, votes.matrix[row], strict=True) if vote != NO_LABEL]
