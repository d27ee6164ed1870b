"""Finds any number of words and phrases in a token stream, in one pass per word of the longest."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl
import Stemmer

from workbench.errors import WorkbenchError
from workbench.text.disguises import readings
from workbench.text.texts import Texts
from workbench.text.tokens import Tokens

_WILDCARD = "\u01c2"  # a letter that stands in for `*`, so that the tokenizer keeps it inside its word
_STAR_AT_WORD = re.compile(r"(?<=\w)\*(?![\w*])|(?<![\w*])\*(?=\w)")  # those in sh*t and a** censor, and are literal
_ROOT = 0
_MOST_REMEMBERED = 10_000  # occurrences. The app keeps a split's tokens, and many drafts of a lexicon
_WORDS: WeakKeyDictionary[Tokens, dict[tuple[str | None, str | None], pl.DataFrame]] = WeakKeyDictionary()


class Phrases:
    """A trie of terms, walked by all places of the stream at once. `*` at a word's edge stands for any letters."""

    def __init__(self, entries: Sequence[str], stem_language: str | None = None) -> None:
        self._stem_language = stem_language
        self._found: WeakKeyDictionary[Tokens, dict[str | None, pl.DataFrame]] = WeakKeyDictionary()
        tokens = Texts.of([_STAR_AT_WORD.sub(_WILDCARD, entry) for entry in entries]).tokens
        wild = tokens.folded.str.contains(_WILDCARD)
        vocabulary = tokens.folded.zip_with(wild, _words(tokens, stem_language)["term"])
        # A run of marks is one token, and "wtf!" should find "wtf!!!".
        vocabulary = vocabulary.str.replace(r"\A[!?.]+\z", f"${{0}}{_WILDCARD}")
        terms = vocabulary.gather(tokens.ids).to_list()

        children: dict[tuple[int, str], int] = {}
        ends = []
        for number, (start, end) in enumerate(pairwise(tokens.bounds.tolist())):
            node = _ROOT
            for term in terms[start:end]:
                node = children.setdefault((node, term), len(children) + 1)
            ends.append((node, number))
        edges = [(node, term, child) for (node, term), child in children.items()]
        self._edges = pl.DataFrame(edges, {"node": pl.Int64, "term": pl.String, "child": pl.Int64}, orient="row")
        self._ends = pl.DataFrame(ends, {"node": pl.Int64, "entry": pl.Int64}, orient="row")
        self._wildcards = vocabulary.filter(vocabulary.str.contains(_WILDCARD)).unique().to_list()

    def find(self, tokens: Tokens, disguise_language: str | None = None) -> pl.DataFrame:
        """Each occurrence: the `entry`'s number, and the places of its `first` and `last` token.

        Given a `disguise_language`, a token also counts as the words that it may be a disguise of.
        """
        known = self._found.setdefault(tokens, {})  # a prediction asks twice, for the votes and for their spans
        found = known[disguise_language] if disguise_language in known else self._walk(tokens, disguise_language)
        if len(found) <= _MOST_REMEMBERED:
            known[disguise_language] = found
        return found

    def _walk(self, tokens: Tokens, disguise_language: str | None) -> pl.DataFrame:
        words = _words(tokens, self._stem_language, disguise_language)
        steps = self._edges.join(self._term_ids(words), on="term").drop("term").unique()
        opens = np.zeros(len(tokens.vocabulary), bool)
        opens[steps.filter(node=_ROOT)["id"].to_numpy()] = True
        first = tokens.where(opens)
        row_end = tokens.bounds[np.searchsorted(tokens.bounds, first, side="right")]
        walks = pl.DataFrame({"first": first, "last": first, "row_end": row_end})
        walks = walks.with_columns(node=pl.lit(_ROOT, pl.Int64))
        found: list[pl.DataFrame] = []
        while not found or len(walks):
            walks = walks.with_columns(id=tokens.ids[walks["last"].to_numpy()])
            walks = walks.join(steps, on=["node", "id"]).select("first", "last", "row_end", node="child")
            found.append(walks.join(self._ends, on="node").select("entry", "first", "last"))
            walks = walks.with_columns(pl.col("last") + 1).filter(pl.col("last") < pl.col("row_end"))
        return pl.concat(found)

    def _term_ids(self, words: pl.DataFrame) -> pl.DataFrame:
        """Pairs of a `term` and the `id` of a token of the vocabulary that it matches."""
        plain = words.select("term", "id")
        if not self._wildcards:
            return plain
        cores = [max(term.split(_WILDCARD), key=len) for term in self._wildcards]
        candidates = (
            words.select("word", "id")
            .filter(pl.col("word").str.contains_any(cores))
            .with_columns(core=pl.col("word").str.extract_many(list(set(cores)), overlapping=True).list.unique())
            .explode("core", empty_as_null=False)
            .join(pl.DataFrame({"term": self._wildcards, "core": cores}), on="core")
        )
        pairs = candidates.select("word", "term").iter_rows()
        fits = pl.Series([fnmatchcase(word, term.replace(_WILDCARD, "*")) for word, term in pairs], dtype=pl.Boolean)
        return pl.concat([plain, candidates.filter(fits).select("term", "id")])


def _words(tokens: Tokens, stem_language: str | None, disguise_language: str | None = None) -> pl.DataFrame:
    """What the vocabulary can be read as: a token's `id`, a `word` without letter case, and that word's `term`."""
    known, key = _WORDS.setdefault(tokens, {}), (stem_language, disguise_language)
    if key not in known:
        words = pl.DataFrame({"id": np.arange(len(tokens.vocabulary), dtype=np.int32), "word": tokens.folded})
        words = words.with_columns(pl.col("word").str.replace("[’‘ʼ´`]", "'"))  # phones and editors curl apostrophes
        if disguise_language:
            words = pl.concat([words, readings(tokens.vocabulary, disguise_language)])
        known[key] = words.with_columns(term=_stems(words["word"], stem_language) if stem_language else "word")
    return known[key]


def _stems(words: pl.Series, language: str) -> pl.Series:
    try:
        stemmer = Stemmer.Stemmer(language, 0)
    except KeyError:
        raise WorkbenchError(
            f'there is no stemmer for the language "{language}". Use wildcards instead of inflected.'
        ) from None
    return pl.Series(stemmer.stemWords(words.to_list()), dtype=pl.String)
