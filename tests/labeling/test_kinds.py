import re
import unicodedata
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.config import Settings
from workbench.data.rows import Rows
from workbench.errors import WorkbenchError
from workbench.labeling.loading import build_lf
from workbench.text.spans import by_row

SETTINGS = Settings.parse({"language": "de", "data": {"train": "-"}, "tasks": {"t": {"labels": ["ok", "bad"]}}}, "-")


def lf(kind, entries=None, **keys):
    keys |= {"lexicon": "words"} if entries else {}
    return build_lf(Path(), SETTINGS, SETTINGS.task("t"), "x", {"kind": kind, "label": "bad", **keys}, entries)


def matches(function, text):
    """What the LF highlights, or None if it abstains."""
    rows = Rows.of_texts(["", text, "idiot"])
    if function.votes(rows)[1] != 1:
        return None
    return [text[start:end] for start, end in by_row(function.spans(rows.texts, np.array([1])), 3)[1]]


@pytest.mark.parametrize(
    ("entries", "text", "expected"),
    [
        ("idiot", "Du IDIOT!", ["IDIOT"]),
        ("idiot", "Idiotie", None),
        ("# idiot\n\ndepp", "idiot", None),
        ("scheiße", "SCHEISSE", ["SCHEISSE"]),
        ("blöd", "so blo\u0308d", ["blo\u0308d"]),
        ("blo\u0308d", "so blöd", ["blöd"]),
        ("halt die klappe", "Halt  die\nKlappe.", ["Halt  die\nKlappe"]),
        ("halt die klappe", "Halt, die Klappe klemmt", None),
        ("du idiot", "und du", None),
        ("*idiot*", "Vollidioten, idiot", ["Vollidioten", "idiot"]),
        ("du *depp", "du Volldepp, er Depp", ["du Volldepp"]),
        ("sh*t\na**", "sh*t shirt alle a**", ["sh*t", "a**"]),
        ("wtf!\nz.b.", "wtf, wtf!!! z.B...", ["wtf!!!", "z.B..."]),
        ("don't\nit’s", "don’t it's", ["don’t", "it's"]),
        ("c++\n*\ne-mail", "C++ per E-Mail", ["C++", "E-Mail"]),
    ],
)
def test_lexicon_matches_whole_words_in_any_case(entries, text, expected):
    assert matches(lf("lexicon", entries), text) == expected


def test_inflected_lexicon_matches_other_forms():
    assert matches(lf("lexicon", "dummer kerl", inflected=True), "ihr dummen Kerle") == ["dummen Kerle"]
    assert matches(lf("lexicon", "dummer kerl"), "ihr dummen Kerle") is None


@pytest.mark.parametrize(
    ("listed", "text", "expected"),
    [
        ("👎", "nein 👎🏽", ["👎🏽"]),
        ("👎🏿", "👎", ["👎"]),
        ("☹️", "so ☹", ["☹"]),
        ("☹", "so ☹️", ["☹️"]),
        ("🤦‍♂️", "🤦🏻‍♂", ["🤦🏻‍♂"]),
        ("🇩🇪", "🇩🇪🇫🇷", ["🇩🇪"]),
        ("🇩🇪", "🇸🇩🇪🇸", None),
        ("😡", "😀", None),
    ],
)
def test_emoji_match_in_any_skin_tone_or_presentation(listed, text, expected):
    assert matches(lf("emoji", emojis=[listed]), text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Das ist ÜBLER MIST", ["ÜBLER", "MIST"]),
        ("GROßER MIST", ["GROßER", "MIST"]),
        ("Nur EINMAL laut", None),
        ("Die SPD und die CDU", None),
        ("@USER @MEDIUM HALLO", None),
        ("@USER\nHALLO,LEUTE", ["HALLO", "LEUTE"]),
        ("https://example.org/ABCD/EFGH WWW.EXAMPLE.ORG", None),
        ("1234 5678 McDONALD", None),
    ],
)
def test_caps_counts_words_but_no_mentions_or_links(text, expected):
    assert matches(lf("caps", min_length=4, min_words=2), text) == expected


def test_length_counts_words_not_signs():
    short = lf("length", min_words=1, max_words=2)
    assert short.votes(Rows.of_texts(["!!!", "Ja, gut!", "eins zwei drei"])).tolist() == [-1, 1, -1]


def test_unless_vetoes_a_vote():
    insult = lf("regex", pattern="Idiot", unless="(?i)kein")
    assert (matches(insult, "Ein Idiot"), matches(insult, "Kein Idiot")) == (["Idiot"], None)


@pytest.mark.parametrize("quote", ['"Idiot"', "„Idiot“", "“Idiot”", "»Idiot«", "\n> Idiot\n"])
def test_quoted_passages_can_be_skipped(quote):
    for function in (lf("lexicon", "idiot", skip_quotes=True), lf("regex", pattern="(?i)idiot", skip_quotes=True)):
        assert matches(function, f"Er sagte {quote} zu mir") is None
        assert matches(function, f"Wer {quote} sagt, ist ein IDIOT") == ["IDIOT"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"kind": "regexp"}, '"regexp" is not a kind of LF. Use "regex"'),
        ({"kind": "regex"}, '"pattern" is missing'),
        ({"kind": "regex", "patern": "a"}, 'unknown key "patern". Use "pattern"'),
        ({"kind": "regex", "pattern": "("}, "is not a Python regular expression"),
        ({"kind": "regex", "pattern": "a", "label": "toxik"}, 'label "toxik" is not a label of the task "t". Use "ok"'),
        ({"kind": "regex", "pattern": "\bidiot"}, "single quotes"),
        ({"kind": "caps", "matches": "LAUT"}, "Write a list"),
        ({"kind": "caps", "min_words": 0}, "min_words = 0"),
        ({"kind": "emoji", "emojis": ["😡🤮"]}, "is not one emoji"),
        ({"kind": "lexicon", "lexicon": "../secret.txt"}, "cannot name a lexicon"),
        ({"kind": "lexicon", "lexicon": "absent.txt"}, "lexicons/absent.txt does not exist"),
    ],
)
def test_a_bad_lf_names_its_file_and_the_remedy(keys, message):
    with pytest.raises(WorkbenchError, match=f"^labeling_functions/t/x.toml: .*{re.escape(message)}"):
        lf(**keys)


def words_of(text):
    """A plain reading of a word: a letter or digit, then also marks other than variation selectors."""
    words, current = [], ""
    for c in unicodedata.normalize("NFC", text) + " ":
        mark = unicodedata.category(c) in ("Mn", "Mc") and not "\ufe00" <= c <= "\ufe0f"
        if c.isalnum() or c == "_" or (current and mark):
            current += c
        else:
            words, current = [*words, current] if current else words, ""
    return words


def has_same_category_in_polars(character):
    """Tokens are part of a run's format and follow polars' Unicode version, while `words_of` follows Python's."""
    return pl.Series([character]).str.contains(rf"\p{{{unicodedata.category(character)}}}").item()


anything = st.characters(exclude_categories=["Cn", "Cs"], exclude_characters="@:.").filter(has_same_category_in_polars)
familiar = st.sampled_from(
    ["idiot", "IDIOT", "blo\u0308d", "BLÖD", "LAUT", " ", " ", "\n", "👎", "🏽", "\ufe0f", "!!!"]
)
READINGS = [
    (
        lf("regex", pattern=r"(?i)\bidiot|!{3}"),
        lambda t: re.search(r"(?i)\bidiot|!{3}", unicodedata.normalize("NFC", t)),
    ),
    (lf("lexicon", "idiot\nblöd"), lambda t: {"idiot", "blöd"} & {word.casefold() for word in words_of(t)}),
    (lf("emoji", emojis=["👎🏿"]), lambda t: "👎" in t),
    (
        lf("caps", min_length=4, min_words=1),
        lambda t: any(
            (kinds := [unicodedata.category(c) for c in word]).count("Lu") >= 4 and "Ll" not in kinds
            for word in words_of(t)
        ),
    ),
]


@given(st.lists(st.lists(anything | familiar, max_size=10).map("".join), max_size=8))
def test_votes_agree_with_a_plain_reading_and_have_spans(texts):
    rows = Rows.of_texts(texts)
    for function, reading in READINGS:
        voted = function.votes(rows) == 1
        assert voted.tolist() == [bool(reading(text)) for text in texts]
        spans = by_row(function.spans(rows.texts, np.flatnonzero(voted)), len(texts))
        assert [bool(own) for own in spans] == voted.tolist()
        assert all(0 <= start < end <= len(text) for text, own in zip(texts, spans, strict=True) for start, end in own)
