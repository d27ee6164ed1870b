"""Logistic regression on log-odds and votes, shrunk towards given weights."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import scipy.sparse as sparse
from scipy.special import log_softmax
from threadpoolctl import ThreadpoolController
lazy from scipy.optimize import Bounds, minimize

from workbench.arrays import NO_LABEL, Floats, Ints


@dataclass(frozen=True)
class Term:
    """Log-odds that get one weight, which is expected to lie within about `spread` of `default`."""

    log_odds: Floats
    default: float
    spread: float


@dataclass(frozen=True)
class Coefficients:
    intercept: Floats
    terms: Floats
    votes: Floats
    """Per LF and label, what a vote adds to that label."""


def regress(terms: list[Term], votes: Ints, gold: Ints, intercept_spread: float, vote_spread: float) -> Coefficients:
    """The most probable weights under normal priors. With no rows, they are the defaults."""
    rows, labels = terms[0].log_odds.shape
    voted_rows, lfs = np.nonzero(votes != NO_LABEL)
    voted = votes[voted_rows, lfs]
    # The design has a line per row and label, and a column for each LF and label that occur together.
    cast, columns = np.unique(lfs * labels + voted, return_inverse=True)
    cells, vote_count = (voted_rows * labels + voted, columns), len(cast)
    design = sparse.hstack(
        [
            sparse.kron(np.ones((rows, 1)), sparse.eye_array(labels), format="csr"),
            sparse.csr_array(np.column_stack([term.log_odds.ravel() for term in terms])),
            sparse.csr_array((np.ones(len(voted)), cells), (rows * labels, vote_count)),
        ],
        format="csr",
    )
    defaults = np.r_[np.zeros(labels), [term.default for term in terms], np.zeros(vote_count)]
    spreads = np.r_[[intercept_spread] * labels, [term.spread for term in terms], [vote_spread] * vote_count]
    truth = np.eye(labels)[gold]
    # Each weight is searched in units of its own uncertainty, which takes far fewer steps.
    units = 1 / np.sqrt(design.power(2).sum(axis=0) / 5 + spreads**-2)

    def loss(scaled: Floats) -> tuple[float, Floats]:
        shift = scaled * units
        log_probabilities = log_softmax((design @ (defaults + shift)).reshape(rows, labels), axis=1)
        gradient = design.T @ (np.exp(log_probabilities) - truth).ravel() + shift / spreads**2
        return -(log_probabilities * truth).sum() + ((shift / spreads) ** 2).sum() / 2, gradient * units

    lowest = np.r_[[-np.inf] * labels, np.zeros(len(terms)), [-np.inf] * vote_count]  # no term is ever reversed
    bounds = Bounds((lowest - defaults) / units)
    with _thread_pools().limit(limits=1):  # on vectors this short, BLAS threads only wait for each other
        weights = defaults + units * minimize(loss, np.zeros(len(defaults)), jac=True, bounds=bounds).x
    vote_weights = np.zeros(votes.shape[1] * labels)
    intercept, term_weights, vote_weights[cast] = np.split(weights, [labels, labels + len(terms)])
    return Coefficients(intercept, term_weights, vote_weights.reshape(-1, labels))


@cache
def _thread_pools() -> ThreadpoolController:
    """Looking for them takes milliseconds, and finds only those of libraries that are loaded."""
    return ThreadpoolController()
