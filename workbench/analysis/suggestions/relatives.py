"""More words for a lexicon: other forms and compounds of its words, and words from the same rows."""

import numpy as np
import polars as pl

from workbench.analysis.suggestions.candidates import Candidate, Suggestion
from workbench.analysis.suggestions.mining import mine
from workbench.analysis.suggestions.pool import Pool
from workbench.analysis.suggestions.terms import presence, stems
from workbench.arrays import Mask
from workbench.labeling.kinds.lexicon import LexiconLF
from workbench.text.stop_words import stop_words
from workbench.text.texts import Texts

_SHORTEST_PART = 5  # shorter words occur inside others by chance


def more_words(pool: Pool, lf: LexiconLF, limit: int) -> list[Suggestion]:
    label, terms = lf.task.index(lf.label), pool.terms
    reached: Mask = pool.votes.matrix[:, pool.votes.names.index(lf.name)] == label
    kin = _kin(pool, lf, ~reached)[:limit]

    entries = terms.table.select("entries").with_row_index("term").explode("entries", empty_as_null=False)
    listed = entries["entries"].is_in([entry for item in kin for entry in item.candidate.entries]).to_numpy()
    allowed = terms.are("word", "phrase").copy()
    allowed[entries["term"].filter(listed | lf.fires(Texts(entries["entries"]))).to_numpy()] = False
    # Of the words that point to the label, those that are likelier beside this lexicon's than in its other rows.
    own, others = reached & pool.mined, ~reached & pool.mined & (pool.truth == label)
    allowed &= terms.counts(own) * max(int(others.sum()), 1) > terms.counts(others) * own.sum()
    company = mine(pool, label, ~reached, limit, allowed)
    return kin[: max(limit // 2, limit - len(company))] + company[: max(limit - limit // 2, limit - len(kin))]


def _kin(pool: Pool, lf: LexiconLF, wanted: Mask) -> list[Suggestion]:
    """Found by spelling and not by labels, so all rows can check them."""
    tokens, label = pool.rows.texts.tokens, lf.task.index(lf.label)
    known = pl.Series([entry.casefold() for entry in lf.entries if entry.isalpha()], dtype=pl.String)
    words = tokens.folded
    related = stems(words, lf.language).is_in(stems(known, lf.language).implode())
    related |= words.str.contains_any(known.filter(known.str.len_chars() >= _SHORTEST_PART).to_list())
    related &= ~words.is_in(stop_words(lf.language))
    missed = related.to_numpy(writable=True)
    missed[missed] = ~lf.fires(Texts(tokens.vocabulary.filter(missed)))

    places = tokens.where(missed)
    _, first, ids = np.unique(words.gather(tokens.ids[places]).to_numpy(), return_index=True, return_inverse=True)
    spellings = tokens.vocabulary.gather(tokens.ids[places[first]]).str.to_lowercase()
    rows = presence(tokens, places, ids, len(first))
    everywhere, base = np.ones(len(wanted), bool), pool.base_rate(label)
    found = [
        pool.suggestion(Candidate.of_entries("word", [word]), hits, label, wanted, everywhere)
        for word, hits in zip(spellings, np.split(rows.indices, rows.indptr[1:-1]), strict=False)
    ]
    # Without gold, a rare form's rows have no vote and so look wrong. Only gold can rule one out.
    kept = [item for item in found if item.new and (pool.basis != "gold" or item.right >= base * item.checked)]
    return sorted(kept, key=lambda item: -item.new * ((item.right + 1) / (item.checked + 2)) ** 2)
