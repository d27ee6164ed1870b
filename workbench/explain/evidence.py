"""Splits predictions into parts that add up, and finds the words behind each. All of it works by column."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import softmax

from workbench.arrays import NO_LABEL, Floats, Ints
from workbench.explain.words import Words
from workbench.labeling.base import LabelingFunction
from workbench.labeling.votes import Votes
from workbench.models.member import Reading
from workbench.models.stack import Inputs, Stack
from workbench.text.spans import Spans, spans_of

LEAST_EFFECT = 1e-3
_WORDS_PER_SPAN = 5  # a member shows a fifth of the words, within these limits
_FEWEST_SPANS, _MOST_SPANS = 3, 100
_OPPOSING_SPANS = 3
_SPANS_PER_LF = 20


@dataclass(frozen=True)
class Part:
    """What one member or LF adds to the score of each row where it has a say."""

    source: str
    rows: Ints
    weights: Floats
    spans: Spans
    """With a `weight` each."""
    unread: Spans


@dataclass(frozen=True)
class LFPart(Part):
    lf: LabelingFunction
    votes: Ints
    matches: Spans

    @classmethod
    def of(cls, lf: LabelingFunction, rows: Ints, votes: Ints, weights: Floats, matches: Spans) -> LFPart:
        """Each row's weight is divided among its first matches."""
        owners = matches["row"].to_numpy()
        matches = matches.filter(np.arange(len(owners)) - np.searchsorted(owners, owners) < _SPANS_PER_LF)
        owners = matches["row"].to_numpy()
        spans = matches.with_columns(weight=weights[np.searchsorted(rows, owners)] / np.bincount(owners)[owners])
        return cls(f"lf:{lf.name}", rows, weights, spans, spans_of([], [], []), lf, votes, matches)


@dataclass(frozen=True)
class Evidence:
    """Scores are log-odds of each row's `label` against its `rival`, the likeliest other one."""

    words: Words
    label: Ints
    rival: Ints
    probabilities: Floats
    score: Floats
    base: Floats
    lf_parts: list[LFPart]
    member_parts: list[Part]
    effects: Floats
    """Per word, what it does for the score through all members together."""


def gather_evidence(stack: Stack, votes: Votes, readings: dict[str, Reading], words: Words) -> Evidence:
    log_odds = stack.log_odds(Inputs(votes.matrix, {name: reading.log_odds for name, reading in readings.items()}))
    rows, label = np.arange(len(log_odds)), stack.labels(log_odds)
    rival = np.where(np.arange(log_odds.shape[1]) == label[:, None], -np.inf, log_odds).argmax(axis=1)

    lf_parts = []
    for lf, column, lf_weights in zip(votes.lfs, votes.matrix.T, stack.lf_weights, strict=True):
        voted = np.flatnonzero(column != NO_LABEL)
        if len(voted):
            weights = vote_weights(lf_weights, column[voted], label[voted], rival[voted])
            lf_parts.append(LFPart.of(lf, voted, column[voted], weights, words.widened(lf.spans(words.texts, voted))))

    tokens, member_parts = words.texts.tokens, []
    cells = np.arange(len(tokens)) * log_odds.shape[1]
    own_cells, rival_cells = cells + label[tokens.rows], cells + rival[tokens.rows]
    all_effects = np.zeros(len(words), np.float32)
    for name, reading in readings.items():
        weight, unread = stack.member_weights[name], _unread(reading, words)
        effects = _effects(weight * (reading.terms.take(own_cells) - reading.terms.take(rival_cells)), unread, words)
        all_effects += effects
        weights = weight * (reading.log_odds[rows, label] - reading.log_odds[rows, rival])
        member_parts.append(Part(name, rows, weights, words.spans(_shown(effects, words), effects), unread))

    return Evidence(
        words=words,
        label=label,
        rival=rival,
        probabilities=softmax(log_odds, axis=1),
        score=log_odds[rows, label] - log_odds[rows, rival],
        base=stack.intercept[label] - stack.intercept[rival],
        lf_parts=lf_parts,
        member_parts=member_parts,
        effects=all_effects,
    )


def vote_weights(lf_weights: Floats, votes: Ints, label: Ints, rival: Ints) -> Floats:
    """What one LF's votes add to the score of `label` against `rival`."""
    weights: Floats = lf_weights[votes] * ((votes == label).astype(int) - (votes == rival))
    return weights


def _unread(reading: Reading, words: Words) -> Spans:
    """One stretch per row, in which a word that was read in part counts as unread."""
    edges = "start", "end"  # a gap inside one spelled-out emoji ends before it starts
    gaps = reading.unread.group_by("row").agg(start=pl.min_horizontal(edges).min(), end=pl.max_horizontal(edges).max())
    return words.widened(gaps)


def _effects(terms: Floats, unread: Spans, words: Words) -> Floats:
    """Estimates what deleting each word would take from the score.

    Members scale their terms by the text's length, so the other words make up for part of a deleted one:
    for half its share of their sum, where that length is a vector's.
    """
    effects = words.sums(terms)
    effects -= (words.texts.tokens.row_sums(terms) / 2).astype(np.float32)[words.rows] * words.shares
    effects[words.inside(unread)] = 0
    return effects


def _shown(effects: Floats, words: Words) -> Ints:
    most = (-(-words.counts // _WORDS_PER_SPAN)).clip(_FEWEST_SPANS, _MOST_SPANS)
    supporting = words.strongest(effects, effects >= LEAST_EFFECT, most)
    return np.append(supporting, words.strongest(-effects, effects <= -LEAST_EFFECT, _OPPOSING_SPANS))
