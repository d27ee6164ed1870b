"""Snorkel's label model, with guards against the ways in which it fails."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy.sparse as sparse
lazy import torch
lazy from scipy.sparse.csgraph import connected_components
lazy from snorkel.labeling.model import LabelModel as SnorkelModel

from workbench.arrays import NO_LABEL, Floats, Ints
from workbench.labeling.votes import Votes, tally
from workbench.wording import quoted

TIE = -2
"""From `LabelModel.labels`: the votes cancel out. NO_LABEL means that there are none."""

_DUPLICATE_OVERLAP = 0.9
_LEAST_WEIGHT = 0.3  # an LF's author knows its direction, even where Snorkel doubts it
_MOST_INVERTED = 0.25  # share of the votes
_SILENCE_WEIGHT = 1.0
_MOST_CELLS = 30_000_000  # Snorkel holds rows x LFs x labels as floats
_MOST_COLUMNS = 3_000  # and fits a square matrix of LFs x labels


class _UntrustedError(Exception):
    """Snorkel's estimate cannot be used, for the reason given."""


@dataclass(frozen=True)
class LabelModel:
    """A row's log-odds are `base` plus, for each vote, `weights[lf, label]` on the label voted for.

    It never sees a gold label, so one fit serves all folds.
    """

    base: Floats
    weights: Floats
    method: str
    """Either "snorkel" or "vote"."""
    notes: tuple[str, ...]
    flagged_share: float = 0.0
    """Of the train rows with a vote. Zero with more than two labels, of which none is flagged."""
    copies: tuple[int, ...] = ()
    """Per LF, how many duplicates divide its weight, itself included."""

    @classmethod
    def fit(cls, votes: Votes) -> Self:
        rows, labels = len(votes.matrix), len(votes.task.labels)
        per_lf = [np.bincount(column + 1, minlength=labels + 1)[1:] for column in votes.matrix.T]
        counts = np.array(per_lf, float).reshape(-1, labels)
        groups = duplicate_groups(votes)
        leaders = np.array([lf for lf in np.unique(groups, return_index=True)[1] if counts[lf].any()], int)
        notes = list(_notes(votes, counts, groups))

        # Narrow LFs tend to be the precise ones, so they win where nothing else decides.
        vote_weights = np.where(counts, 1 - 0.2 * np.log((counts + 1) / (rows + 1)), 1.0)
        weights, method = vote_weights.copy(), "snorkel"
        try:
            estimates = _snorkel_weights(votes.matrix[:, leaders], counts[leaders])
            for leader, estimate in zip(leaders, estimates, strict=True):
                # An LF that is never contradicted looks perfect to Snorkel, however little it overlaps.
                capped = np.clip(estimate, _LEAST_WEIGHT, vote_weights[leader] + 1)
                weights[groups == groups[leader]] = np.where(counts[leader], capped, 1.0)
        except _UntrustedError as reason:
            method = "vote"
            if votes.lfs:
                notes.append(f"A vote took the place of Snorkel's label model: {reason}.")

        unvoted = counts.sum(axis=0) == 0
        base = np.zeros(labels)
        if unvoted.any() and not unvoted.all():
            missing = quoted(np.array(votes.task.labels)[unvoted], "and")
            notes.append(f"No LF votes {missing}, so the label model leans that way on rows without a vote.")
            base[unvoted] = _SILENCE_WEIGHT
            weights[:, ~unvoted] += _SILENCE_WEIGHT
        copies = np.bincount(groups)[groups]
        weights /= copies[:, None]
        flagged = (base + tally(votes.matrix, weights)).argmax(axis=1)[votes.voters > 0]
        flagged_share = float(flagged.mean()) if labels == 2 and len(flagged) else 0.0
        return cls(base, weights, method, tuple(notes), flagged_share, tuple(copies.tolist()))

    def log_odds(self, matrix: Ints) -> Floats:
        return self.base + tally(matrix, self.weights)

    def labels(self, matrix: Ints) -> Ints:
        """Each row's combined label, NO_LABEL without a vote, or TIE."""
        log_odds = self.log_odds(matrix)
        tied = np.isclose(log_odds, log_odds.max(axis=1, keepdims=True)).sum(axis=1) > 1
        return np.select([(matrix == NO_LABEL).all(axis=1), tied], [NO_LABEL, TIE], log_odds.argmax(axis=1))


def duplicate_groups(votes: Votes) -> Ints:
    """Numbers the LFs so that near copies share a number. Snorkel would take each for a new witness."""
    agreements = votes.agreements
    either = agreements.diagonal()[:, None] + agreements.diagonal() - agreements
    groups: Ints = connected_components(sparse.csr_array(agreements > _DUPLICATE_OVERLAP * either))[1]
    return groups


def _notes(votes: Votes, counts: Floats, groups: Ints) -> Iterator[str]:
    names = np.array(votes.names)
    if (dead := ~counts.any(axis=1)).any():
        yield f"Left out of the label model's fit, since they never vote on train: {quoted(names[dead], 'and')}."
    for group in np.flatnonzero(np.bincount(groups) > 1):
        yield f"These duplicates count as one LF: {quoted(names[groups == group], 'and')}."


def _snorkel_weights(matrix: Ints, counts: Floats) -> Floats:
    """The log-odds that each LF's vote for each label carries."""
    (rows, lfs), labels = matrix.shape, counts.shape[1]
    if lfs < 3:
        raise _UntrustedError("it needs three different LFs that vote")
    if np.count_nonzero(counts.sum(axis=0)) < 2:
        raise _UntrustedError("all LFs vote for one label")
    if ((matrix != NO_LABEL).sum(axis=1) < 2).all():
        raise _UntrustedError("no two LFs vote on the same row")
    if lfs * labels > _MOST_COLUMNS:
        raise _UntrustedError(f"{lfs} LFs with {labels} labels are more than it can fit in good time")
    if rows * lfs * labels > _MOST_CELLS:
        matrix = matrix[np.random.default_rng(0).choice(rows, _MOST_CELLS // (lfs * labels), replace=False)]

    likelihoods = _snorkel_likelihoods(matrix, labels, step=min(0.01, 0.2 * rows / counts.sum()))
    own = np.einsum("lvv->lv", likelihoods)
    weights: Floats = np.log(own * (labels - 1) / (likelihoods.sum(axis=2) - own))
    if not np.isfinite(weights).all():
        raise _UntrustedError("its fit did not converge")
    if counts[weights < 0].sum() > _MOST_INVERTED * counts.sum():
        raise _UntrustedError("it came out inverted, counting many votes against their own label")
    return weights


def _snorkel_likelihoods(matrix: Ints, labels: int, step: float) -> Floats:
    """P(vote | label) per LF. The `step` shrinks as votes get denser, where Snorkel's default diverges to NaN."""
    with _torch_borrowed():
        model = SnorkelModel(labels, verbose=False)
        try:
            # The seed only scales the starting point, so a fixed one costs nothing and keeps results steady.
            # A short fit with equal priors did better on real votes than a converged one with true priors.
            model.fit(matrix.astype(np.int64), lr=step, seed=0, mu_eps=1e-6, progress_bar=False)
        except Exception as error:  # Snorkel raises a bare Exception for a NaN loss
            raise _UntrustedError(f"its fit failed ({error})") from error
    return np.asarray(model.get_conditional_probs()[:, 1:])


@contextmanager
def _torch_borrowed() -> Iterator[None]:
    """Snorkel reseeds Python, NumPy and torch, so restore the caller's state. Its small fit is best on one thread."""
    python_state, numpy_state = random.getstate(), np.random.get_state()
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(range(torch.cuda.device_count()) if torch.cuda.is_initialized() else []):
            yield
    finally:
        torch.set_num_threads(threads)
        random.setstate(python_state)
        np.random.set_state(numpy_state)
