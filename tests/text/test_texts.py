import sys
import unicodedata

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from workbench.text.spans import by_row
from workbench.text.texts import Texts


def cut(texts):
    column = Texts.of(texts)
    places = np.arange(len(column.tokens))
    spans = by_row(column.to_original(column.tokens.spans(places, places)), len(texts))
    return [[text[start:end] for start, end in own] for text, own in zip(texts, spans, strict=True)]


def test_tokens_are_words_runs_and_single_signs():
    assert cut(["Hau  ab,\ndu E-Mail?!! 😡😡...", "", "हिंदी"]) == [
        ["Hau", "ab", ",", "du", "E", "-", "Mail", "?!!", "😡", "😡", "..."],
        [],
        ["हिंदी"],
    ]


def test_spans_index_the_original_where_letters_were_decomposed():
    assert cut(["u\u0308ble scho\u0308ne Sache"]) == [["u\u0308ble", "scho\u0308ne", "Sache"]]


def test_every_character_that_nfc_changes_is_normalised():
    characters = [c for c in map(chr, range(sys.maxunicode)) if not 0xD800 <= ord(c) <= 0xDFFF]
    texts = [form for c in characters if (split := unicodedata.normalize("NFD", c)) != c for form in (c, split)]
    assert Texts.of(texts).normal.to_list() == [unicodedata.normalize("NFC", text) for text in texts]


@given(st.lists(st.text(), max_size=5))
def test_tokens_cover_all_but_the_spaces(texts):
    column = Texts.of(texts)
    tokens = column.tokens
    places = np.arange(len(tokens))
    for (row, start, end), word in zip(tokens.spans(places, places).rows(), tokens.vocabulary[tokens.ids], strict=True):
        assert column.normal[row][start:end] == word
    assert "".join("".join(tokens.vocabulary[tokens.ids]).split()) == "".join("".join(column.normal).split())


def test_a_long_column_of_many_different_words_keeps_each_in_its_place():
    words = [[f"Wort{row}", f"Straße{row % 7}", "!"] for row in range(60_000)]
    tokens = Texts.of([f"{first}\n{second}{mark}" for first, second, mark in words]).tokens
    stream = [word for row in words for word in row]
    assert tokens.vocabulary.to_list() == sorted(set(stream))
    assert tokens.folded.gather(tokens.ids).to_list() == [word.casefold() for word in stream]
    assert tokens.bounds.tolist() == list(range(0, 180_001, 3))
