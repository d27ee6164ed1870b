"""Where to begin with neither gold labels nor LFs: terms that mark out a kind of text."""

import numpy as np
from scipy.special import kl_div

from workbench.analysis.suggestions.candidates import Suggestion
from workbench.analysis.suggestions.pool import Pool

_FREQUENT = 1000
_MOST_COVERAGE = 0.4
_REPETITION_COST = 0.7
_COMPANIONS = 5  # only so many count, or every word of one long, often varied message would come first


def starts(pool: Pool, limit: int) -> list[Suggestion]:
    """Frequent terms, ranked by how much their rows' other words differ from everyone's."""
    terms, everywhere = pool.terms, np.ones(len(pool.positions), bool)
    sizes = terms.counts(everywhere)
    able = np.flatnonzero(~terms.are("phrase", "opening") & (sizes > 0) & (sizes <= _MOST_COVERAGE * len(everywhere)))
    frequent = able[np.argsort(-sizes[able], kind="stable")[:_FREQUENT]]
    matrix, sizes, is_word = terms.matrix[:, frequent], sizes[frequent], terms.are("word")[frequent]
    shared = (matrix.T @ matrix).toarray().astype(np.float64)

    company = (shared - np.diag(sizes))[:, is_word]
    expected = np.outer(company.sum(axis=1), company.sum(axis=0)) / max(company.sum(), 1)
    surprise = np.where(company > expected, kl_div(company, expected), 0)
    scores = (1 + np.sort(surprise, axis=1)[:, -_COMPANIONS:].sum(axis=1)) * np.log1p(sizes)

    picked: list[int] = []
    while len(picked) < limit and scores.any():
        best = scores.argmax()
        picked.append(int(frequent[best]))
        # Other words from the same rows come later, so that the list shows several kinds of text.
        scores *= 1 - _REPETITION_COST * shared[best] / sizes
        scores[best] = 0
    return [pool.suggestion(terms.candidate(term), terms.rows(term), None, everywhere, everywhere) for term in picked]
