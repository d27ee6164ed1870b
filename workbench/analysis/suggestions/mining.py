"""Ranks terms for a label on one part of the rows, and keeps those that hold up on the other."""

from typing import Literal

import numpy as np
from scipy.special import betaincinv, expit

from workbench.analysis.predictions import current_run, stored_result
from workbench.analysis.suggestions.candidates import Suggestion
from workbench.analysis.suggestions.pool import Pool
from workbench.arrays import NO_LABEL, Floats, Ints, Mask
from workbench.errors import WorkbenchError
from workbench.evaluation.results import STACK
from workbench.labeling.votes import Votes
from workbench.runs.cross_validation import cross_validate
from workbench.workspace import Workspace

Source = Literal["uncovered", "errors"]  # get_args does not look into a `type` alias

_FEWEST_RIGHT = 3
_SHORTLIST = 400
_PRIOR_ROWS = 2
_PRIOR_WORDS = 100
_DOUBT = 0.05  # a precision counts as this quantile of what its counts allow
_LEAST_LIFT = 0.15  # on held-out rows, of the way from the base rate to no mistake
_PHRASE_DISCOUNT = 0.9  # a word carries over to new texts better than a phrase that is as good here
_COPY_OF_LF = 0.9  # shared rows, of the rows of either
_COPY_OF_CANDIDATE = 0.7


def wanted_rows(workspace: Workspace, votes: Votes, pool: Pool, label: int, source: Source) -> Mask:
    """The rows that a new LF for the label should reach."""
    unreached: Mask = (pool.votes.matrix != label).all(axis=1)
    if source == "uncovered":
        return unreached if pool.basis == "gold" else pool.votes.voters == 0
    run = current_run(workspace, votes.task)
    result = (run and stored_result(workspace, run, votes.task)) or cross_validate(workspace, votes)
    if result is None:
        raise WorkbenchError(
            f'The model\'s errors are unknown, since train has too few gold labels for "{votes.task.name}". '
            "Label random rows, or take suggestions from uncovered rows."
        )
    missed = result.rows[(result.gold == label) & (result.predicted[STACK] != label)]
    return unreached & np.isin(pool.positions, missed)


def mine(pool: Pool, label: int, wanted: Mask, limit: int, allowed: Mask | bool = True) -> list[Suggestion]:
    """The best of the `allowed` terms, none of which repeats a better one or an LF."""
    terms, base, right = pool.terms, pool.base_rate(label), pool.truth == label
    # A weak label on a row without a vote is a mere default, so reaching that row is still a gain.
    gains = wanted & (right | (pool.basis != "gold"))

    mined_right, mined_gain = terms.counts(right & pool.mined), terms.counts(gains & pool.mined)
    able = np.flatnonzero((mined_right >= _FEWEST_RIGHT) & (mined_gain > 0) & allowed)
    lift = _sure_lift(mined_right[able], terms.counts(pool.judged & pool.mined)[able], base)
    shortlist = able[np.argsort(-_score(lift, mined_gain[able]), kind="stable")[: min(_SHORTLIST, (lift > 0).sum())]]

    held_right, held = (terms.counts(rows & ~pool.mined)[shortlist] for rows in (right, pool.judged))
    passed = shortlist[(held > 0) & (held_right >= held * (base + _LEAST_LIFT * (1 - base)))]
    lift = _sure_lift(terms.counts(right)[passed], terms.counts(pool.judged)[passed], base)
    lift = np.where(terms.are("phrase", "opening")[passed], _PHRASE_DISCOUNT * lift, lift)
    if pool.basis == "votes":
        lift = lift * _likeness(pool, passed, right, wanted)
    return [
        pool.suggestion(terms.candidate(term), terms.rows(term), label, wanted, ~pool.mined)
        for term in _varied(pool, passed, lift, gains, limit)
    ]


def _sure_lift(right: Floats, judged: Floats, base: float) -> Floats:
    """How far a cautious estimate of the precision lies on the way from the base rate to 1."""
    prior = _PRIOR_ROWS * np.clip([base, 1 - base], 0.01, None)
    precision = betaincinv(right + prior[0], judged - right + prior[1], _DOUBT)
    return np.asarray((precision - base) / max(1 - base, 1e-9)).clip(min=0)


def _score(lift: Floats, gain: Floats) -> Floats:
    """Precision counts for far more than reach: a wrong vote teaches the model, and a missing one does not."""
    return np.asarray(lift**3 * np.log1p(gain))


def _likeness(pool: Pool, terms: Ints, right: Mask, wanted: Mask) -> Floats:
    """Per term, the share of its wanted rows that naive Bayes would give the label by their other words.

    Agreement with the LFs says nothing of the rows that they miss: "urgent" is spam only beside a prize.
    """
    own, others = right & pool.mined, pool.judged & ~right & pool.mined
    inside, outside = pool.terms.counts(own), pool.terms.counts(others)
    overall = (inside + outside + 1) / (own.sum() + others.sum() + 1)  # rare words are drawn to it, so weigh little
    weights = np.log((inside + _PRIOR_WORDS * overall) / (own.sum() + _PRIOR_WORDS))
    weights -= np.log((outside + _PRIOR_WORDS * overall) / (others.sum() + _PRIOR_WORDS))
    weights *= pool.terms.are("word", "emoji")
    log_odds = pool.terms.matrix @ weights
    rows, columns = pool.terms.matrix[:, terms].nonzero()
    rows, columns = rows[wanted[rows]], columns[wanted[rows]]
    likely = np.bincount(columns, expit(log_odds[rows] - weights[terms[columns]]), len(terms))
    smoothed_means: Floats = (likely + 0.5) / (np.bincount(columns, minlength=len(terms)) + 1)
    return smoothed_means


def _varied(pool: Pool, terms: Ints, lift: Floats, gains: Mask, limit: int) -> list[int]:
    """Picks greedily. A term gains only the rows that no better one reaches."""
    matrix, left = pool.terms.matrix[:, terms], gains.astype(np.float32)
    sizes = np.diff(matrix.indptr)

    def copies(rows: Mask, overlap: float) -> Mask:
        shared = rows.astype(np.float32) @ matrix
        return np.asarray(shared > overlap * (sizes + rows.sum() - shared))

    for column in pool.votes.matrix.T:
        lift = lift * ~copies(column != NO_LABEL, _COPY_OF_LF)
    picked: list[int] = []
    while len(picked) < limit and (scores := _score(lift, left @ matrix)).any():
        picked.append(int(terms[scores.argmax()]))
        hits = np.zeros(len(left), bool)
        hits[pool.terms.rows(picked[-1])] = True
        left[hits] = 0
        lift = lift * ~copies(hits, _COPY_OF_CANDIDATE) * ~_share_a_word(pool, terms, picked[-1])
    return picked


def _share_a_word(pool: Pool, terms: Ints, picked: int) -> Mask:
    """The phrases around a word that is picked, or the words of a phrase."""
    own = pool.terms.candidate(picked)
    table = pool.terms.table[terms]
    words = [word for entry in own.entries for word in entry.split(" ")]
    sharing = table["entries"].list.join(" ").str.split(" ").list.set_intersection(words).list.len() > 0
    return np.asarray(sharing & (table["kind"] == {"word": "phrase", "phrase": "word"}.get(own.kind, "")))
