"""The exact evidence for one comment: what each part loses when one word is deleted and all is read again."""

from dataclasses import replace

import numpy as np
import polars as pl

from workbench.arrays import Floats
from workbench.data.rows import Rows
from workbench.errors import WorkbenchError
from workbench.explain.evidence import LEAST_EFFECT, Evidence, LFPart, vote_weights
from workbench.explain.words import Words, without
from workbench.labeling.votes import Votes
from workbench.models.member import Reading
from workbench.models.stack import Stack
from workbench.text.spans import Spans, spans_of
from workbench.text.texts import Texts

_MOST_WORDS = 2000  # the work grows with their square


def reworded(rows: Rows, texts: list[str]) -> Rows:
    """The rows with other texts. LFs still see their other columns."""
    column = pl.Series(rows.texts.original.name, texts, pl.String)
    return Rows(rows.ids, Texts(column), rows.columns.with_columns(column))


def deletions(row: Rows, words: Words) -> Rows:
    """The row as it is, and then without each of its words in turn."""
    if len(words) > _MOST_WORDS:
        raise WorkbenchError(
            f"Occlusion reads a text once per word, so it takes up to {_MOST_WORDS:,} words and signs, and this one "
            f"has {len(words):,}. Shorten it, or explain it without occlusion."
        )
    text = row.texts.original[0]
    return reworded(
        row.take(np.zeros(len(words) + 1, int)), [text, *(without(text, [word]) for word in words.of_row(0))]
    )


def occluded(evidence: Evidence, stack: Stack, votes: Votes, readings: dict[str, Reading]) -> Evidence:
    """One row's evidence with measured spans. The votes and the readings are those of its `deletions`."""
    words, label, rival = evidence.words, evidence.label, evidence.rival

    def spans(effects: Floats) -> Spans:
        return words.spans(words.strongest(np.abs(effects), np.abs(effects) >= LEAST_EFFECT, len(words)), effects)

    voting, lf_parts = {part.lf.name: part for part in evidence.lf_parts}, []
    for lf, column, lf_weights in zip(votes.lfs, votes.matrix.T, stack.lf_weights, strict=True):
        weights = vote_weights(lf_weights, column, label, rival)
        if lf.name in voting or weights.any():  # a word can also be what keeps an LF from voting
            part = voting.get(lf.name) or LFPart.of(lf, np.arange(1), column[:1], weights[:1], spans_of([], [], []))
            lf_parts.append(replace(part, spans=spans(weights[0] - weights[1:])))

    member_parts, effects = [], np.zeros(len(words))
    for own in evidence.member_parts:
        log_odds = readings[own.source].log_odds
        weights = stack.member_weights[own.source] * (log_odds[:, label[0]] - log_odds[:, rival[0]])
        member_parts.append(replace(own, spans=spans(weights[0] - weights[1:])))
        effects += weights[0] - weights[1:]
    return replace(evidence, lf_parts=lf_parts, member_parts=member_parts, effects=effects)
