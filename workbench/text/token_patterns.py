"""Finds patterns of spaCy's Matcher in a column of texts, and never for ever."""

import re
import threading
import time
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from math import inf, prod
from typing import Any

import numpy as np
import polars as pl
import spacy
from spacy.language import Language
from spacy.matcher import Matcher
from spacy.schemas import validate_token_pattern
from spacy.tokens import Doc
from spacy.util import filter_spans, get_installed_models

from workbench.arrays import Ints, Mask
from workbench.errors import WorkbenchError
from workbench.text.patterns import compiled
from workbench.text.spans import Spans, spans_of
from workbench.wording import quoted

type Step = dict[str, Any]
"""What one token must be, as in `{"LOWER": "du", "OP": "?"}`."""

# The Matcher follows every way in which a pattern may fit, and cannot be stopped. So it gets patterns with
# a bounded number of ways, and long texts in windows that overlap by the longest match.
LONGEST_MATCH = 60
_MOST_WAYS = 10_000
_GRACE_SECONDS = 3.0
_SECONDS_PER_TOKEN = 3e-4
_LONGEST_WORD = 200  # spaCy's tokenizer takes quadratic time on a run without spaces
_TEXTS_PER_STEP = 2000
_TRAINED = {"LEMMA", "POS", "TAG", "DEP", "MORPH", "ENT_TYPE", "ENT_IOB", "ENT_ID", "IS_SENT_START", "SENT_START"}
_ONE_AT_A_TIME = threading.Lock()  # a pipeline's vocabulary is not safe for threads


class TokenPatterns:
    def __init__(self, patterns: list[list[Step]], language: str, pipeline: str | None) -> None:
        self._patterns = [_checked(_normal(pattern), number) for number, pattern in enumerate(patterns, 1)]
        # A blank pipeline leaves these empty, so the patterns would never fit.
        asked = sorted(_TRAINED & {key for pattern in self._patterns for step in pattern for key in step})
        if asked and not pipeline:
            raise WorkbenchError(
                f"{quoted(asked, 'and')} takes a trained pipeline. "
                'Install one and name it, as in pipeline = "de_core_news_sm", or use LOWER.'
            )
        self._nlp = _pipeline(language, pipeline)
        self.version = f"{spacy.about.__version__} {self._nlp.meta['version']}"
        self._find(["x"])  # some faults show only in use

    def spans(self, texts: pl.Series, rows: Ints) -> Spans:
        """The longest matches in these rows."""
        rows = rows[self._may_match(texts.gather(rows))]
        found = []
        for start in range(0, len(rows), _TEXTS_PER_STEP):
            step = rows[start : start + _TEXTS_PER_STEP]
            found += [(step[place], *span) for place, *span in self._find(texts.gather(step).to_list())]
        return spans_of(*np.reshape(found, (-1, 3)).T)

    def _may_match(self, texts: pl.Series) -> Mask:
        """Tokenising is slow, so a text must first hold the words that a pattern spells out."""
        lower = pl.col("text").str.to_lowercase().str.replace_all("ς", "σ")
        fits = [
            pl.all_horizontal(lower.is_not_null(), *(lower.str.contains_any(words) for words in _needed(pattern)))
            for pattern in self._patterns
        ]
        return texts.to_frame("text").lazy().select(pl.any_horizontal(fits)).collect().to_series().to_numpy()

    def _find(self, texts: list[str]) -> list[tuple[int, int, int]]:
        blanked = (re.sub(rf"(?<!\S)\S{{{_LONGEST_WORD},}}", lambda run: " " * len(run[0]), text) for text in texts)
        with _ONE_AT_A_TIME:
            docs = list(self._nlp.pipe(blanked))
            matcher = Matcher(self._nlp.vocab, validate=False)
            try:
                matcher.add("", [[_resolved(step, docs) for step in pattern] for pattern in self._patterns])
                return list(_matches(matcher, docs))
            except (ValueError, KeyError, TypeError) as error:
                raise WorkbenchError(f"spaCy cannot use the patterns: {error} Correct them.") from error


def _matches(matcher: Matcher, docs: list[Doc]) -> Iterator[tuple[int, int, int]]:
    """The place of a text, and a span in it."""
    deadline = inf
    for place, doc in enumerate(docs):
        ends: dict[int, int] = {}
        for offset in range(0, max(len(doc) - LONGEST_MATCH, 1), LONGEST_MATCH):
            window = doc if len(doc) <= 2 * LONGEST_MATCH else doc[offset : offset + 2 * LONGEST_MATCH]
            deadline = min(deadline, time.thread_time() + _GRACE_SECONDS) + _SECONDS_PER_TOKEN * (len(window) + 1)
            for _, start, end in matcher(window):
                ends[offset + start] = max(ends.get(offset + start, 0), offset + end)
            if time.thread_time() > deadline:
                raise WorkbenchError("the patterns were stopped for taking too long. Use fewer or narrower OP.")
        longest = filter_spans(doc[start:end] for start, end in ends.items() if end > start)
        yield from ((place, span.start_char, span.end_char) for span in longest)


def _normal(value: Any) -> Any:
    """Keys in capitals, as spaCy reads them, and words in NFC, as the texts are."""
    if isinstance(value, dict):
        return {"ORTH" if key.upper() == "TEXT" else key.upper(): _normal(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_normal(inner) for inner in value]
    return unicodedata.normalize("NFC", value) if isinstance(value, str) else value


def _checked(pattern: list[Step], number: int) -> list[Step]:
    if faults := validate_token_pattern(pattern):
        raise WorkbenchError(f'pattern {number} is not valid: {faults[0]}. Write it as in [{{ LOWER = "du" }}].')
    if any("_" in step for step in pattern):
        raise WorkbenchError(f"pattern {number} reads an extension attribute. Write a Python LF for that.")
    if prod(_ways(step.get("OP") or "") for step in pattern) > _MOST_WAYS:
        raise WorkbenchError(
            f"pattern {number} could fit a text in too many ways to be searched. "
            "Use at most two of * and +, and few ? or narrow ranges such as {0,5}."
        )
    return pattern


def _ways(operator: str) -> int:
    if not (bounds := re.fullmatch(r"\{(\d*)(,?)(\d*)\}", operator)):
        return {"?": 2, "*": LONGEST_MATCH, "+": LONGEST_MATCH}.get(operator, 1)
    least, most = int(bounds[1] or 0), int(bounds[3] or bounds[1] or 0)
    if max(least, most) > LONGEST_MATCH:
        return _MOST_WAYS + 1
    return LONGEST_MATCH if bounds[2] and not bounds[3] else 1 << max(most - least, 0)


def _needed(pattern: list[Step]) -> Iterator[list[str]]:
    """For each token that must be one of some words, those words."""
    for step in pattern:
        wanted = step.get("LOWER", step.get("ORTH"))
        words = wanted.get("IN") if isinstance(wanted, dict) else wanted and [wanted]
        if words and step.get("OP") in (None, "+"):
            yield [word.lower().replace("ς", "σ") for word in words]


def _resolved(step: Step, docs: list[Doc]) -> Step:
    """The step with each REGEX replaced by the words that it finds here, since spaCy's own search has no time limit."""
    resolved = dict(step)
    for attribute, tests in step.items():
        if isinstance(tests, dict) and (wanted := tests.get("REGEX")) is not None:
            ids = np.unique(np.concatenate([doc.to_array(attribute) for doc in docs]))
            words = pl.Series([docs[0].vocab.strings[code] for code in ids.tolist()], dtype=pl.String)
            for test, sources in wanted.items() if isinstance(wanted, dict) else [("IN", [wanted])]:
                if test not in ("IN", "NOT_IN"):
                    raise WorkbenchError(f"REGEX takes a pattern, or a list of them under IN or NOT_IN, not {test}.")
                found = sum((_found(source, words) for source in sources), np.zeros(len(words))) > 0
                words = words.filter(found == (test == "IN"))
            allowed = set(words) & set(tests.get("IN", words))
            resolved[attribute] = {test: own for test, own in tests.items() if test != "REGEX"} | {"IN": list(allowed)}
    return resolved


def _found(source: str, words: pl.Series) -> Mask:
    try:
        return compiled(source).found_in(words)
    except WorkbenchError as error:  # its "row" is a place among these words
        raise WorkbenchError(re.sub(r" at row \d+", "", str(error))) from None


@lru_cache(maxsize=4)
def _pipeline(language: str, name: str | None) -> Language:
    if name is None:
        try:
            return spacy.blank(language)
        except ImportError:  # an unknown language, or one whose tokenizer is not installed
            return spacy.blank("xx")
    # spacy.load would import any package of that name.
    if name not in (installed := get_installed_models()):
        others = f", or use {quoted(installed)}" if installed else ""
        raise WorkbenchError(f'the pipeline "{name}" is not installed. Run `python -m spacy download NAME`{others}.')
    return spacy.load(name)
