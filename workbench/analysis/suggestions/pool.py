"""The rows that suggestions are mined from and checked on, and what is taken for their labels."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import softmax

from workbench.analysis.suggestions.candidates import Basis, Candidate, Suggestion, Suggestions
from workbench.analysis.suggestions.terms import Terms
from workbench.analysis.weak_labels import label_model
from workbench.arrays import NO_LABEL, Ints, Mask
from workbench.data.rows import Rows
from workbench.labeling.votes import Votes
from workbench.workspace import Workspace

_MOST_ROWS = 50_000
_MINED_SHARE = 0.6
_ENOUGH_GOLD = 1000  # or half of the rows: then weak labels would add more noise than evidence
_CONFIDENT = 2  # times as likely as the next label
_FEWEST_TO_REFUTE = 30
_EXAMPLES = 10


@dataclass(frozen=True, eq=False)
class Pool:
    positions: Ints
    """In train. A repeated text is here once, so that no copied message makes a word look reliable."""
    rows: Rows
    terms: Terms
    votes: Votes
    truth: Ints
    basis: Basis
    mined: Mask
    """The other rows are held out."""

    @classmethod
    def of(cls, workspace: Workspace, votes: Votes) -> Self:
        split, task = workspace.split(), votes.task
        gold = split.random_gold(task.name)
        positions = _sampled(split.rows, gold)

        def read() -> tuple[Rows, Terms]:
            rows = split.rows.take(positions)
            return rows, Terms.of(workspace, rows)

        rows, terms = workspace.remembered("terms", (split.rows, positions.tobytes()), read)
        own, truth = votes.take(positions), gold[positions]
        has_gold = truth != NO_LABEL
        basis: Basis = "gold" if len(np.unique(truth[has_gold])) > 1 else "nothing"
        little_gold = has_gold.sum() < min(_ENOUGH_GOLD, len(truth) / 2)
        if own.voters.any() and (basis == "nothing" or (little_gold and not _refutes_background(truth, own))):
            basis, truth = "votes", np.where(has_gold, truth, _weak_truth(workspace, votes, own))
        # Positions keep groups together and follow time, so the check is on other threads and later rows.
        places = split.position[positions]
        cut = np.quantile(places[truth != NO_LABEL], _MINED_SHARE) if basis != "nothing" else 1
        return cls(positions, rows, terms, own, truth, basis, places <= cut)

    @cached_property
    def judged(self) -> Mask:
        return np.asarray(self.truth != NO_LABEL)

    def base_rate(self, label: int) -> float:
        return float((self.truth[self.judged] == label).mean()) if self.judged.any() else 0.0

    def suggestion(self, candidate: Candidate, rows: Ints, label: int | None, wanted: Mask, held: Mask) -> Suggestion:
        """`rows` are the candidate's hits, and those among `held` check it."""
        checked = self.truth[rows[(held & self.judged)[rows]]] if label is not None else rows[:0]
        drawn = np.random.default_rng(0).permutation(rows)
        return Suggestion(
            candidate,
            label=None if label is None else self.votes.task.labels[label],
            hits=len(rows),
            new=int(wanted[rows].sum()),
            right=int((checked == label).sum()),
            checked=len(checked),
            examples=self.positions[drawn[np.argsort(~wanted[drawn], kind="stable")[:_EXAMPLES]]],
        )

    def suggestions(self, items: list[Suggestion], label: int | None) -> Suggestions:
        if label is None:
            return Suggestions(items, "nothing", None, len(self.positions))
        return Suggestions(items, self.basis, self.base_rate(label), len(self.positions))


def _sampled(rows: Rows, gold: Ints) -> Ints:
    """Distinct texts. Where they are too many, those with gold labels come first."""
    order = np.random.default_rng(0).permutation(len(rows))
    order = order[np.argsort(gold[order] == NO_LABEL, kind="stable")]
    return np.sort(order[np.sort(np.unique(rows.hashes[order], return_index=True)[1])[:_MOST_ROWS]])


def _weak_truth(workspace: Workspace, votes: Votes, own: Votes) -> Ints:
    """The label model's label where it is confident, and the background label where no LF votes."""
    probabilities = softmax(label_model(workspace, votes).log_odds(own.matrix), axis=1)
    second, first = np.sort(probabilities, axis=1)[:, -2:].T
    labels = np.where(first >= _CONFIDENT * second, probabilities.argmax(axis=1), NO_LABEL)
    weak_labels: Ints = np.where(own.voters > 0, labels, _background(own))
    return weak_labels


def _background(votes: Votes) -> int:
    """The label that rows without a vote count as, if the task has one.

    Judged on voted rows alone, a word that is mostly harmless would look perfect as soon as the LFs for the flagged
    label are the broad ones.
    """
    unvoted = np.setdiff1d(np.arange(len(votes.task.labels)), votes.matrix)
    if len(unvoted):
        return int(unvoted[0])
    return int(np.argmax(votes.task.expected_shares or [1, 0])) if len(votes.task.labels) == 2 else NO_LABEL


def _refutes_background(gold: Ints, votes: Votes) -> bool:
    """Whether most of the gold rows without a vote have another label than the background label."""
    unvoted, background = gold[(gold != NO_LABEL) & (votes.voters == 0)], _background(votes)
    return background != NO_LABEL and len(unvoted) >= _FEWEST_TO_REFUTE and bool((unvoted == background).mean() < 0.5)
