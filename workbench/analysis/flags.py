"""Plain warnings about LFs that their votes and the gold labels bear out."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import bdtr

from workbench.arrays import NO_LABEL, Ints
from workbench.labeling.votes import Votes
from workbench.models.label_model import duplicate_groups
from workbench.wording import quoted

type FlagKind = Literal["dead", "duplicate", "weak", "inverted", "harmful", "shifted"]

_FEWEST_JUDGED = 5
_CHANCE = 0.025  # of so few right votes from an LF that guesses


@dataclass(frozen=True)
class Flag:
    lf: str
    kind: FlagKind
    message: str


def lf_flags(votes: Votes, gold: Ints) -> list[Flag]:
    """Dead, duplicate, weak and inverted LFs, in the order of the LFs. `gold` is best `Split.random_gold`."""
    flags = [*_dead(votes), *_duplicates(votes), *_imprecise(votes, gold)]
    return sorted(flags, key=lambda flag: votes.names.index(flag.lf))


def _dead(votes: Votes) -> Iterator[Flag]:
    for name, column in zip(votes.names, votes.matrix.T, strict=True):
        if (column == NO_LABEL).all() and name not in votes.skipped:
            yield Flag(name, "dead", "It votes on no row. Widen it or delete it.")


def _duplicates(votes: Votes) -> Iterator[Flag]:
    names, groups = np.array(votes.names), duplicate_groups(votes)
    for group in np.flatnonzero(np.bincount(groups) > 1):
        first, *copies = names[groups == group].tolist()
        for name in copies:
            yield Flag(name, "duplicate", f'It votes almost exactly like "{first}". Keep one of them.')


def _imprecise(votes: Votes, gold: Ints) -> Iterator[Flag]:
    rows = np.flatnonzero(gold != NO_LABEL)
    gold, labels = gold[rows], np.array(votes.task.labels)
    shares = np.bincount(gold, minlength=len(labels)) / max(len(gold), 1)
    for name, column in zip(votes.names, votes.matrix[rows].T, strict=True):
        cast, truth = column[column != NO_LABEL], gold[column != NO_LABEL]
        right = int((cast == truth).sum())
        if len(cast) < _FEWEST_JUDGED or right / len(cast) >= (base := shares[cast].mean()) - 1e-9:
            continue
        found = (
            f"It is right on {right:,} of {len(cast):,} rows with a gold label ({right / len(cast):.0%}), "
            f"while voting {quoted(labels[np.unique(cast)])} on random rows would be right on {base:.0%}."
        )
        if bdtr(right, len(cast), base) < _CHANCE:
            excess = np.bincount(truth, minlength=len(labels)) - len(cast) * shares
            yield Flag(name, "inverted", f'{found} Its rows lean to "{labels[excess.argmax()]}". Check its label.')
        else:
            yield Flag(name, "weak", f"{found} Narrow it or delete it.")
