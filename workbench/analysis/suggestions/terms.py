"""Which rows hold which word, phrase, emoji, opening or pattern, worked out by column from the token stream."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
import scipy.sparse as sparse
import Stemmer

from workbench.analysis.suggestions.candidates import PATTERNS, Candidate, CandidateKind
from workbench.arrays import NO_LABEL, Floats, Ints, Mask
from workbench.data.rows import Rows
from workbench.text.stop_words import stop_words
from workbench.text.texts import Texts
from workbench.text.tokens import Tokens
from workbench.workspace import Workspace

_FEWEST_ROWS = 3
_BOUND_SHARE = 0.3


@dataclass(frozen=True)
class Terms:
    matrix: sparse.csc_array
    """A row per text and a column per term, with a one where it occurs."""
    table: pl.DataFrame
    """Each term's `kind` and `entries`. The patterns come first."""

    @classmethod
    def of(cls, workspace: Workspace, rows: Rows) -> Self:
        settings, tokens = workspace.settings, rows.texts.tokens
        task = next(iter(settings.tasks.values()))
        fired = [pattern.proposal.build(workspace, task).votes(rows) != NO_LABEL for pattern in PATTERNS]
        matrices = [sparse.csc_array(np.column_stack(fired).astype(np.float32))]
        tables = [pl.DataFrame({"kind": "pattern", "entries": [[pattern.text] for pattern in PATTERNS]})]
        words = _Words.of(tokens, settings.language)
        for kind, (places, ids, entries) in {
            "word": words.stems(),
            "phrase": words.pairs(),
            "emoji": words.emoji(),
            "opening": _openings(rows.texts, settings.language),
        }.items():
            matrix = presence(tokens, places, ids, len(entries))
            common = np.flatnonzero(np.diff(matrix.indptr) >= _FEWEST_ROWS)
            matrices.append(matrix[:, common])
            tables.append(entries.gather(common).to_frame("entries").select(pl.lit(kind).alias("kind"), "entries"))
        return cls(sparse.hstack(matrices, format="csc"), pl.concat(tables))

    def candidate(self, term: int) -> Candidate:
        kind: CandidateKind = self.table["kind"][term]
        if kind == "pattern":
            return PATTERNS[term]
        entries = self.table["entries"][term].to_list()
        return Candidate.of_opening(entries[0]) if kind == "opening" else Candidate.of_entries(kind, entries)

    def rows(self, term: int) -> Ints:
        return np.asarray(self.matrix.indices[self.matrix.indptr[term] : self.matrix.indptr[term + 1]])

    def counts(self, rows: Mask) -> Floats:
        """Per term, how many of these rows hold it."""
        return np.asarray(rows.astype(np.float64) @ self.matrix)

    def are(self, *kinds: CandidateKind) -> Mask:
        return self.table["kind"].is_in(kinds).to_numpy()


type Occurrences = tuple[Ints, Ints, pl.Series]
"""Places in the token stream, the term at each, and each term's entries."""


@dataclass(frozen=True)
class _Words:
    """The token stream without letter case."""

    tokens: Tokens
    language: str
    forms: pl.Series
    ids: Ints
    """Each token's index in `forms`."""
    whole: Mask
    """The forms that are words in their own right: not numbers, nor mostly pieces of links, contractions and &amp;."""
    telling: Mask
    """Those that are not stop words either."""

    @classmethod
    def of(cls, tokens: Tokens, language: str) -> Self:
        forms = tokens.folded.unique().sort()
        ids = tokens.folded.cast(pl.Enum(forms)).to_physical().to_numpy().astype(np.int32)[tokens.ids]
        apostrophe = forms.is_in(["'", "’", "´", "`"]).to_numpy()[ids]
        piece = tokens.in_address(np.arange(len(ids))) | np.roll(apostrophe, 1) | np.roll(apostrophe, -1)
        piece |= np.roll((forms == "&").to_numpy()[ids], 1) & np.roll((forms == ";").to_numpy()[ids], -1)
        mostly_piece = 2 * np.bincount(ids[piece], minlength=len(forms)) > np.bincount(ids, minlength=len(forms))
        whole = forms.str.contains(r"\p{L}").to_numpy() & ~mostly_piece
        telling = whole & (~forms.is_in(stop_words(language)) & (forms.str.len_bytes() > 1)).to_numpy()
        return cls(tokens, language, forms, ids, whole, telling)

    def stems(self) -> Occurrences:
        """A word's forms are one term, which gives rare words enough rows to be judged."""
        kept = np.flatnonzero(self.telling)
        words = pl.DataFrame({"form": kept, "entry": self._spellings(kept), "count": np.bincount(self.ids)[kept]})
        words = words.with_columns(term=stems(self.forms.gather(kept), self.language).rank("dense") - 1)
        term_of = np.full(len(self.forms), -1, np.int32)
        term_of[kept] = words["term"].to_numpy()
        places = np.flatnonzero(self.telling[self.ids])
        entries = words.sort("term", "count", "entry", descending=[False, True, False])
        return places, term_of[self.ids[places]], entries.group_by("term", maintain_order=True).agg("entry")["entry"]

    def pairs(self) -> Occurrences:
        whole, telling, rows = self.whole[self.ids], self.telling[self.ids], self.tokens.rows
        places = np.flatnonzero(whole[:-1] & whole[1:] & (telling[:-1] | telling[1:]) & (rows[:-1] == rows[1:]))
        codes = self.ids[places].astype(np.int64) * len(self.forms) + self.ids[places + 1]
        distinct, ids, counts = np.unique(codes, return_inverse=True, return_counts=True)
        first, second = np.divmod(distinct, max(len(self.forms), 1))
        # A stop word belongs to a phrase only if the other word often has it: "check out", but not "tax and".
        uses = np.bincount(self.ids)[np.where(self.telling[first], first, second)]
        bound = (self.telling[first] & self.telling[second]) | (counts >= _BOUND_SHARE * uses)
        common = bound & (counts >= _FEWEST_ROWS)
        entries = _listed(self._spellings(first[common]) + " " + self._spellings(second[common]))
        return places[common[ids]], (np.cumsum(common) - 1)[ids[common[ids]]], entries

    def emoji(self) -> Occurrences:
        pictures = self.forms.str.contains(r"^\p{Extended_Pictographic}$").to_numpy()
        places = np.flatnonzero(pictures[self.ids])
        return places, (np.cumsum(pictures) - 1)[self.ids[places]], _listed(self.forms.filter(pictures))

    def _spellings(self, forms: Ints) -> pl.Series:
        """In lower case, as people write them: folding turns ß into ss."""
        lower = pl.DataFrame({"form": self.tokens.folded, "lower": self.tokens.vocabulary.str.to_lowercase()})
        return lower.group_by("form").max().sort("form")["lower"].gather(forms)


def _openings(texts: Texts, language: str) -> Occurrences:
    """A stop word that opens a text, alone and with the next word: "who" says little, unless it comes first."""
    words = texts.original.str.extract_groups(r"^\s*(?<first>\w+)(?:\s+(?<second>\w+))?").struct.unnest()
    found = (
        words.select(pl.all().str.to_lowercase(), place=texts.tokens.bounds[:-1])
        .filter(pl.col("first").is_in(stop_words(language)))
        .with_columns(second=pl.concat_str("first", "second", separator=" "))
        .unpivot(index="place")
        .drop_nulls()
    )
    ids = found["value"].rank("dense") - 1
    return found["place"].to_numpy(), ids.to_numpy(), _listed(found["value"].unique().sort())


def presence(tokens: Tokens, places: Ints, terms: Ints, size: int) -> sparse.csc_array:
    """A one for each row and each term that it holds, from the terms at some places of the token stream."""
    matrix = sparse.csc_array((np.ones(len(terms), bool), (tokens.rows[places], terms)), (len(tokens.bounds) - 1, size))
    return matrix.astype(np.float32)


def stems(words: pl.Series, language: str) -> pl.Series:
    try:
        return pl.Series(Stemmer.Stemmer(language, 0).stemWords(words.to_list()), dtype=pl.String)
    except KeyError:  # a language without a stemmer
        return words


def _listed(entries: pl.Series) -> pl.Series:
    return entries.to_frame("entry").select(pl.concat_list("entry")).to_series()
