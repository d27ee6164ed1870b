"""Reads through the ways in which people spell a word so that a filter misses it."""

import unicodedata
from collections.abc import Iterator
from itertools import islice, product
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl
import regex

from workbench.arrays import Ints
from workbench.text.spans import Rewritten, Spans
from workbench.text.texts import Texts

# Disguises that cut a word into several tokens are undone in the text.
_CHARACTER = r"[\p{L}\p{N}]"
_GAP = r"[ .*_/·-]"
_INVISIBLE = r"[\p{Cf}\u034f\u115f\u1160\u3164\ufe00-\ufe0f]"
_ENCLOSED = r"[Ⓐ-ⓩ🄰-🅉]"
_SYMBOLS = {"@": "a", "$": "s", "!": "i", "|": "l", "€": "e"}
_MAY_BE_CUT = (
    rf"(?:^|[^\p{{L}}\p{{N}}])(?:{_CHARACTER}{_GAP}){{2}}{_CHARACTER}(?:$|[^\p{{L}}\p{{N}}])"
    rf"|{_CHARACTER}{_INVISIBLE}+{_CHARACTER}|\p{{L}}[@!|€]\p{{L}}|\p{{L}}\$|\$\p{{L}}|{_ENCLOSED}"
)
_SPACED = rf"(?P<spaced>{_CHARACTER}(?P<gap>{_GAP}){_CHARACTER}(?:(?P=gap){_CHARACTER})+)(?!{_CHARACTER})"
_INSIDE_WORDS = (
    rf"(?P<invisible>(?<={_CHARACTER}){_INVISIBLE}+(?={_CHARACTER}))|{_ENCLOSED}"
    r"|(?<=\p{L})(?:[@!|€$](?=\p{L})|\$\$)|(?<=\p{L}{3})\$|\$(?=\p{L}{3})"
)
# In "such a b i t c h" the first letter is a word of its own, so such a run is read both ways.
_CUTS = [regex.compile(rf"{_INSIDE_WORDS}|(?<!{_CHARACTER}){lead}{_SPACED}") for lead in ("", r"(?:(?i:[aiu]) )?\K")]

# The others are undone in the vocabulary.
_FOREIGN = "авгеікмнорстухјѕԁһпиьαβεηικμνορτυχςАВЕІЈКМНОРСЅТУХΑΒΕΖΗΙΚΜΝΟΡΤΥΧ"
_LATIN = "abreikmhopctyxjsdhnubabenikuvoptuxsABEIJKMHOPCSTYXABEZHIKMNOPTYX"
_TO_LATIN = str.maketrans(_FOREIGN, _LATIN)
_TO_CYRILLIC = str.maketrans("aceopxyABCEHKMOPTX", "асеорхуАВСЕНКМОРТХ")
_DIGITS = {"0": "o", "1": "il", "3": "e", "4": "a", "5": "s", "7": "t", "8": "b", "9": "g"}
_UMLAUTS = {"ae": "ä", "oe": "ö", "ue": "ü", "ä": "ae", "ö": "oe", "ü": "ue"}
_PARTS = regex.compile(r"(\p{L})\1{2,}|[aou]e(?!ee)|.")
_LEET = regex.compile(r"\p{L}\d{1,2}\p{L}|^\d\p{L}{3,}$|^\p{L}{3,}\d$")  # not 1st, 50s, A55 or Top10
_MAY_BE_DISGUISED = r"[^A-Za-z]|(?i:[aou]e|" + "|".join(letter * 3 for letter in "abcdefghijklmnopqrstuvwxyz") + ")"
_MOST_READINGS = 64
# Elsewhere an accent makes another word, as in año.
_ACCENTS = {"en": regex.compile(r"\p{Mn}"), "de": regex.compile(r"(?<![aou])\u0308|(?!\u0308)\p{Mn}")}


class Mended:
    """The rows in which a word was cut apart, with that word put together. A row may have two such readings."""

    def __init__(self, texts: Texts) -> None:
        rows, self._rewritten = [], []
        suspects = texts.normal.str.contains(_MAY_BE_CUT).arg_true()
        for row, text in zip(suspects.to_list(), texts.normal.gather(suspects).to_list(), strict=True):
            for edits in filter(None, dict.fromkeys(tuple(_mends(cuts, text)) for cuts in _CUTS)):
                rows.append(row)
                self._rewritten.append(Rewritten.of(text, edits))
        self.rows: Ints = np.array(rows, np.int64)
        self.texts = Texts.of([rewritten.text for rewritten in self._rewritten])

    def to_source(self, spans: Spans) -> Spans:
        """Moves spans from the mended texts to the normal form of the rows that they came from."""
        spans = self.texts.to_original(spans)
        starts, ends = np.array(spans["start"]), np.array(spans["end"])
        for row, places in spans.with_row_index("place").group_by("row").agg("place").iter_rows():
            starts[places], ends[places] = self._rewritten[row].to_original(starts[places], ends[places])
        return spans.with_columns(row=self.rows[spans["row"].to_numpy()], start=starts, end=ends)


_MENDED: WeakKeyDictionary[Texts, Mended] = WeakKeyDictionary()


def mended(texts: Texts) -> Mended:
    if texts not in _MENDED:
        _MENDED[texts] = Mended(texts)
    return _MENDED[texts]


def readings(vocabulary: pl.Series, language: str) -> pl.DataFrame:
    """Pairs of a token's `id` and a `word`, without letter case, that it may be a disguise of."""
    suspects = (vocabulary.str.contains(_MAY_BE_DISGUISED) & vocabulary.str.contains(r"\p{L}")).arg_true()
    tokens = zip(suspects.to_list(), vocabulary.gather(suspects).to_list(), strict=True)
    pairs = [(place, word) for place, token in tokens for word in _readings(token, language) - {token.casefold()}]
    return pl.DataFrame(pairs, {"id": pl.Int32, "word": pl.String}, orient="row")


def _mends(cuts: regex.Pattern[str], text: str) -> Iterator[tuple[int, int, str]]:
    for cut in cuts.finditer(text):
        if cut["spaced"]:
            yield from ((gap, gap + 1, "") for gap in range(cut.start() + 1, cut.end(), 2))
        else:
            letters = "".join(_SYMBOLS.get(sign, sign) for sign in unicodedata.normalize("NFKC", cut[0]))
            yield cut.start(), cut.end(), "" if cut["invisible"] else letters


def _readings(token: str, language: str) -> set[str]:
    found: set[str] = set()
    for word in {token.casefold()} if token.isascii() else _in_plain_letters(token, language):
        digits = _DIGITS if _LEET.search(word) else {}
        choices = [_meanings(part[0], digits) for part in _PARTS.finditer(word)]
        found.update(map("".join, islice(product(*choices), _MOST_READINGS)))
    return found


def _meanings(part: str, digits: dict[str, str]) -> list[str]:
    if len(part) >= 3:  # a doubled letter is spelling, as in "good"; three or more are a drawl
        return [part[0], part[:2]]
    return [part, _UMLAUTS[part]] if part in _UMLAUTS else list(digits.get(part, part))


def _in_plain_letters(token: str, language: str) -> set[str]:
    word = regex.sub(_INVISIBLE, "", unicodedata.normalize("NFKC", token))
    word = regex.sub(r"[\u0250-\u02af\u1d00-\u1d2b\ua730\ua731]", lambda letter: _unstyled(letter[0]), word)
    # A word that is all Cyrillic or Greek is a word of that script.
    mixed = regex.search(r"\p{Latin}", word) and regex.search(r"[\p{Cyrillic}\p{Greek}]", word)
    words = {word.translate(table).casefold() for table in ([_TO_LATIN, _TO_CYRILLIC] if mixed else [{}])}
    if accents := _ACCENTS.get(language):
        words |= {unicodedata.normalize("NFC", accents.sub("", unicodedata.normalize("NFD", word))) for word in words}
    return words


def _unstyled(letter: str) -> str:
    small_capital = regex.fullmatch(r"LATIN LETTER SMALL CAPITAL (\w)", unicodedata.name(letter, ""))
    return small_capital[1] if small_capital else letter
