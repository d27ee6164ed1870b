"""Finds a Python pattern in a column of texts: fast, exactly as `re` would, and never for ever."""

import re
import time
import unicodedata
import warnings
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache

import numpy as np
import polars as pl
import regex

from workbench.arrays import Ints, Mask
from workbench.errors import WorkbenchError
from workbench.text.spans import Spans, spans_of
from workbench.text.translation import Sieve, Translation

# A search may take this long, and a thousand times what a sound pattern needs per character on top.
_GRACE_SECONDS = 3.0
_SECONDS_PER_CHARACTER = 1e-5


class Pattern:
    def __init__(self, source: str) -> None:
        normal = unicodedata.normalize("NFC", source)  # as the texts are
        try:
            with warnings.catch_warnings(action="ignore", category=FutureWarning):
                re.compile(normal)
                self._sieve = Sieve(normal)
                self._translation = Translation(normal)
        except (re.error, OverflowError, RecursionError) as error:
            raise WorkbenchError(f"'{source}' is not a Python regular expression: {error}. Correct it.") from error
        self.source = source

    def found_in(self, texts: pl.Series) -> Mask:
        found, exact = self._sift(texts)
        if not exact:
            rows = np.flatnonzero(found)
            found[rows] = list(
                self._each(texts, rows, lambda text, limit: bool(self._regex.search(text, timeout=limit)))
            )
        return found

    def spans(self, texts: pl.Series, rows: Ints) -> Spans:
        """All matches in these rows."""
        matches = self._each(texts, rows, lambda text, limit: list(self._regex.finditer(text, timeout=limit)))
        found = [(row, *match.span()) for row, inside in zip(rows.tolist(), matches, strict=True) for match in inside]
        return spans_of(*np.reshape(found, (-1, 3)).T)

    @cached_property
    def _regex(self) -> regex.Pattern[str]:
        return regex.compile(self._translation.pattern, regex.VERSION1)

    def _sift(self, texts: pl.Series) -> tuple[Mask, bool]:
        sieve = self._sieve
        try:
            found = texts.str.contains(sieve.rough).to_numpy(writable=True)
            if sieve.rough != sieve.pattern and len(rows := np.flatnonzero(found)):
                found[rows] = texts.gather(rows).str.contains(sieve.pattern).to_numpy()
            return found, sieve.exact
        except pl.exceptions.ComputeError:  # too large for Rust's engine
            return np.ones(len(texts), bool), False

    def _each[T](self, texts: pl.Series, rows: Ints, search: Callable[[str, float], T]) -> Iterator[T]:
        allowance = _GRACE_SECONDS
        for text in texts.gather(rows).to_list():
            allowance = min(allowance, _GRACE_SECONDS) + _SECONDS_PER_CHARACTER * (len(text) + 100)
            began = time.thread_time()
            try:
                result = search(text, max(allowance, 1e-3))
            except TimeoutError:
                raise WorkbenchError(
                    f"the pattern '{self.source}' was stopped for taking too long on a text of {len(text)} characters. "
                    "Rewrite it without a repetition inside a repetition, such as (a+)+."
                ) from None
            allowance -= time.thread_time() - began
            yield result


@lru_cache(maxsize=2048)
def compiled(source: str) -> Pattern:
    return Pattern(source)
