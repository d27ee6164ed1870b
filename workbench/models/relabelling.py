"""Better weak labels than the label model's: rows without a vote or with a conflict get an SVC's opinion."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import scipy.sparse as sparse
from scipy.special import softmax

from workbench.arrays import Floats, Ints, Mask
from workbench.labeling.votes import Votes
from workbench.models.label_model import LabelModel
from workbench.models.svc import fit_weights, reading
from workbench.models.tfidf import Features, Tfidf
from workbench.text.texts import Texts

_SAMPLE_ROWS = 20_000
_SHARE_SLACK = 0.05
_LEAN = 1.0  # log-odds that silence gives to the labels it stands for
_KEPT_LEAN = 0.35  # without it, each round flags more rows than the last
_ROUNDS = 2
_LEAST_RECALL = 0.75  # of the votes, by an SVC that has not seen them


@dataclass(frozen=True)
class _Sample:
    """The rows that the SVC learns from."""

    texts: Texts
    rows: Ints
    tfidf: Tfidf
    matrix: sparse.csr_array
    seed: int

    @classmethod
    def of(cls, texts: Texts, seed: int) -> Self:
        rows = np.random.default_rng(seed).permutation(len(texts))[:_SAMPLE_ROWS]
        tokens = texts.take(rows).tokens
        tfidf = Tfidf.fit(tokens)
        return cls(texts, rows, tfidf, tfidf.transform(tokens).matrix(), seed)

    def opinions(self, log_odds: Floats, teaching: Mask) -> Floats:
        """Each half of the sample is judged by an SVC on the other half, and all further rows by their mean."""
        halves = np.arange(len(self.rows)) % 2
        targets, row_weights = softmax(log_odds[self.rows], axis=1), 1.0 * teaching[self.rows]
        fits = [fit_weights(self.matrix, targets, row_weights * (halves != half), self.seed) for half in (0, 1)]
        opinions = np.zeros_like(log_odds)
        if len(self.rows) < len(self.texts):
            opinions[:] = reading(self._all_features, (fits[0] + fits[1]) / 2).log_odds
        for half, weights in enumerate(fits):
            opinions[self.rows[half::2]] = (self.matrix @ weights[:-1] + weights[-1])[half::2]
        return opinions

    @cached_property
    def _all_features(self) -> Features:
        return self.tfidf.transform(self.texts.tokens)


def relabelled(votes: Votes, label_model: LabelModel, texts: Texts, seed: int) -> Floats:
    """Each row's probabilities. It sees no gold, so it serves all folds."""
    weak, silent, sample = label_model.log_odds(votes.matrix), votes.voters == 0, _Sample.of(texts, seed)
    if label_model.base.any():
        return _with_lean(weak, silent, np.sign(label_model.base), sample)
    opinions = sample.opinions(weak, ~silent)
    if _flags_too_many(opinions[silent], votes):
        return _with_lean(weak, silent, np.array([1.0, 0.0]), sample)

    combined = weak + opinions
    # The label with the broadest LFs would swallow the doubtful rows, so shares are evened out by half.
    combined -= np.log(softmax(combined, axis=1).mean(axis=0).clip(min=0.2 / weak.shape[1])) / 2
    # An LF may know what no word shows, so an unopposed vote stays as it is.
    probabilities: Floats = softmax(np.where((silent | votes.conflicted)[:, None], combined, weak), axis=1)
    return probabilities


def _with_lean(weak: Floats, silent: Mask, lean: Floats, sample: _Sample) -> Floats:
    """Silent rows start as the labels that LFs neglect. An SVC corrects them only if it can predict the votes."""
    labels = weak.argmax(axis=1)
    log_odds = np.where(silent[:, None], _LEAN * lean, weak + _LEAN * np.eye(len(lean))[labels])
    telling = ~silent & (lean[labels] == 0)
    for _ in range(_ROUNDS):
        opinions = sample.opinions(log_odds, np.ones_like(silent))
        if (opinions.argmax(axis=1) == labels)[telling].sum() < _LEAST_RECALL * telling.sum():
            break
        log_odds[silent] = opinions[silent] + _KEPT_LEAN * lean
    probabilities: Floats = softmax(log_odds, axis=1)
    return probabilities


def _flags_too_many(log_odds: Floats, votes: Votes) -> bool:
    """A few narrow LFs for the harmless label teach that all else is flagged, which is rarely so."""
    shares = votes.task.expected_shares or [0.5] * len(votes.task.labels)
    return len(shares) == 2 and bool(log_odds.argmax(axis=1).sum() > (shares[1] + _SHARE_SLACK) * len(log_odds))
