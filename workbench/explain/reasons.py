"""One plain sentence per prediction, which a moderator could show the comment's author."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from workbench.arrays import Floats, Ints, Mask
from workbench.config import Task
from workbench.explain.evidence import Evidence
from workbench.labeling.votes import label_names
from workbench.text.spans import Spans, spans_of
from workbench.text.texts import Texts

_LEAST_WEIGHT = 0.05
_DECISIVE_WEIGHT = 0.2
_SHARE_OF_STRONGEST = 0.4  # a word that does much less than another did not decide
_LONGEST_QUOTE = 40
_MOST_QUOTES = 3


@dataclass(frozen=True)
class Wording:
    quote: str
    opening: str
    because_of: str
    also: str
    conjunction: str
    rule: str
    too_little: str
    overall: str
    unread: str


_WORDINGS = {
    "en": Wording(
        quote="“{}”",
        opening="Classified as {}",
        because_of=" because of {}",
        also="; also because of {}",
        conjunction=" and ",
        rule="the rule “{}” applies",
        too_little=", since too little speaks for {}",
        overall=" because of its wording as a whole",
        unread=" (a model skipped part of this long text)",
    ),
    "de": Wording(
        quote="„{}“",
        opening="Als {} eingestuft",
        because_of=" wegen {}",
        also="; außerdem wegen {}",
        conjunction=" und ",
        rule="Die Regel „{}“ trifft zu",
        too_little=", weil zu wenig für {} spricht",
        overall=" wegen des Wortlauts im Ganzen",
        unread=" (ein Modell hat einen Teil des langen Textes nicht gelesen)",
    ),
}


def reasons(evidence: Evidence, task: Task, language: str) -> pl.Series:
    """Names the LF that speaks most for the label with its matches, and the other words that decided."""
    wording, texts = _WORDINGS.get(language, _WORDINGS["en"]), evidence.words.texts
    unflagged = (evidence.label == 0) & (len(task.labels) == 2)
    leaders, lf_weights = _leading_lfs(evidence)
    rules = [
        " ".join(part.lf.description.split()).rstrip(".!") or wording.rule.format(part.lf.name)
        for part in evidence.lf_parts
    ]
    matches = pl.concat(
        [spans_of([], [], [])]
        + [
            part.matches.filter(leaders[part.matches["row"].to_numpy()] == n)
            for n, part in enumerate(evidence.lf_parts)
        ]
    )
    # A flag needs some reason. Harmless comments are so for what they lack, unless one word makes half their score.
    least = np.where(unflagged | (leaders >= 0), _DECISIVE_WEIGHT, _LEAST_WEIGHT)
    least[unflagged] = np.maximum(least, evidence.score / 2)[unflagged]
    decisive = _decisive(evidence, language, np.maximum(least, _SHARE_OF_STRONGEST * lf_weights), matches)
    unread = np.zeros(len(texts), bool)
    for part in evidence.member_parts:
        unread[part.unread["row"].to_numpy()] = True
    rows = pl.DataFrame(
        {
            "label": label_names(task, evidence.label),
            "rival": label_names(task, evidence.rival),
            "unflagged": unflagged,
            "unread": unread,
            "rule": pl.Series([None, *rules], dtype=pl.String).gather(leaders + 1),
            "matches": _quotes(matches, texts, wording),
            "words": _quotes(decisive, texts, wording),
        }
    )

    by_rule = pl.concat_str(
        pl.format(wording.because_of, "matches").fill_null(""),
        pl.format(": {}", "rule"),
        pl.format(wording.also, "words").fill_null(""),
    )
    by_lack = pl.when("unflagged").then(pl.format(wording.too_little, pl.format(wording.quote, "rival")))
    sentence = pl.concat_str(
        pl.format(wording.opening, pl.format(wording.quote, "label")),
        pl.coalesce(by_rule, pl.format(wording.because_of, "words"), by_lack, pl.lit(wording.overall)),
        pl.when("unread").then(pl.lit(f"{wording.unread}.")).otherwise(pl.lit(".")),
    )
    return rows.select(sentence).to_series()


def _leading_lfs(evidence: Evidence) -> tuple[Ints, Floats]:
    """Each row's strongest LF among those that voted for its label (an index into the parts, or -1), and its weight."""
    leaders, best = np.full(len(evidence.label), -1), np.full(len(evidence.label), _LEAST_WEIGHT)
    for number, part in enumerate(evidence.lf_parts):
        stronger = (part.weights > best[part.rows]) & (part.votes == evidence.label[part.rows])
        leaders[part.rows[stronger]], best[part.rows[stronger]] = number, part.weights[stronger]
    return leaders, best


def _decisive(evidence: Evidence, language: str, least: Floats, matches: Spans) -> Spans:
    """The telling words outside the matches that reach their row's `least` effect, and come near its strongest."""
    words, effects = evidence.words, evidence.effects
    if evidence.lf_parts:
        effects = effects + words.spread(pl.concat([part.spans for part in evidence.lf_parts]))
    strongest, filled = np.zeros(len(least)), words.counts > 0
    strongest[filled] = np.maximum.reduceat(effects, words.bounds[:-1][filled])
    candidates: Mask = words.telling(language) & (
        effects >= np.maximum(least, _SHARE_OF_STRONGEST * strongest)[words.rows]
    )
    candidates[words.inside(matches)] = False
    return words.spans(words.strongest(effects, candidates, _MOST_QUOTES), effects)


def _quotes(spans: Spans, texts: Texts, wording: Wording) -> pl.Series:
    """Per row, its first few spans as a list in words, or null."""
    word, quotes = pl.col("word"), pl.col("quotes")
    cut = pl.when(word.str.len_chars() > _LONGEST_QUOTE).then(word.str.head(_LONGEST_QUOTE) + "…").otherwise(word)
    listed = (
        spans.with_columns(word=texts.original.gather(spans["row"]))
        .select("row", word.str.slice("start", pl.col("end") - pl.col("start")).str.replace_all(r"\s+", " "))
        .unique(maintain_order=True)
        .with_columns(quotes=pl.format(wording.quote, cut))
        .group_by("row")
        .agg(quotes.head(_MOST_QUOTES))
        .select(
            "row",
            quotes=pl.when(quotes.list.len() > 1)
            .then(quotes.list.head(quotes.list.len() - 1).list.join(", ") + wording.conjunction + quotes.list.last())
            .otherwise(quotes.list.last()),
        )
    )
    rows = pl.DataFrame({"row": np.arange(len(texts), dtype=np.int64)})
    return rows.join(listed, on="row", how="left", maintain_order="left")["quotes"]
