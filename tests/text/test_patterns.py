import re
import sys

import numpy as np
import polars as pl
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from workbench.errors import WorkbenchError
from workbench.text.patterns import Pattern
from workbench.text.spans import by_row

# Characters on which regex engines disagree: marks, odd digits and spaces, and letters with unusual case partners.
TRICKY = "abAB1_ .-\nßẞäÄıİiIkKſsS²٣\u0301\ufe0f\u200d\x1c\x85❤‿"
TRICKY += "\U00011db0\U00011de0\u0558"  # A letter and a digit of Unicode 17, and a letter of Unicode 18.
ATOMS = [
    *"abAäßiIks1 _",
    r"\w",
    r"\W",
    r"\d",
    r"\D",
    r"\s",
    r"\S",
    ".",
    "[a-k]",
    "[^a]",
    r"[^\W\d]",
    r"[\W_]",
    "[a&&b]",
]
ANCHORS = [r"\b", r"\B", "^", "$", r"\A", r"\Z", r"\z", "(?<=a)", r"(?<!\w)"]
bodies = st.recursive(
    st.sampled_from(ATOMS + ANCHORS),
    lambda inner: st.one_of(
        st.lists(inner, min_size=2, max_size=3).map("".join),
        st.builds("(?:{}|{})".format, inner, inner),
        st.builds("(?:{}){}".format, inner, st.sampled_from(["?", "+", "*", "{2}", "+?"])),
        st.builds("({}{})".format, st.sampled_from(["", "?=", "?!", "?i:", "?-i:", "?>"]), inner),
    ),
    max_leaves=5,
)
edges = st.sampled_from(["", r"\b"])
patterns = st.builds(
    "{}{}{}{}".format, st.sampled_from(["", "(?i)", "(?m)", "(?s)", "(?a)", "(?ai)"]), edges, bodies, edges
)


@pytest.mark.filterwarnings("ignore::FutureWarning")
@settings(max_examples=400)
@given(patterns, st.lists(st.text(TRICKY, max_size=8), min_size=8, max_size=20))
def test_finds_what_python_finds(source, texts):
    pattern, column = Pattern(source), pl.Series(texts)
    assert pattern.found_in(column).tolist() == [bool(re.search(source, text)) for text in texts]
    assume(not any(match.end() == match.start() for text in texts for match in re.finditer(source, text)))
    spans = by_row(pattern.spans(column, np.arange(len(texts))), len(texts))
    assert spans == [[match.span() for match in re.finditer(source, text)] for text in texts]


@pytest.mark.parametrize(
    "source", [r"\w", r"\W", r"\d", r"\s", r"[^\W\d]", r"(?i)[a-zäöüßσ]", r"(?i)[^k]", r"(?i)[\U00016EA0-\U00016EB8]"]
)
def test_both_engines_match_pythons_classes_on_every_code_point(source):
    characters = [*map(chr, range(0xD800)), *map(chr, range(0xE000, sys.maxunicode + 1))]
    expected = re.compile(source)
    assert Pattern(source).found_in(pl.Series(characters)).tolist() == [bool(expected.search(c)) for c in characters]
    text = "".join(characters)
    spans = by_row(Pattern(f"{source}+").spans(pl.Series([text]), np.arange(1)), 1)
    assert spans == [[match.span() for match in re.finditer(f"{source}+", text)]]


@pytest.mark.parametrize(
    ("source", "text", "found"),
    [
        (r"\bIdiot\b", "❤️Idiot", True),
        (r"ab$", "ab\n", True),
        (r"ab\z", "ab\n", False),
        (r"\B", "", True),
        (r"(\w)\1{2}", "neiiin", True),
        (r"(\w)\1{2}", "nein", False),
        (r"(?i)(a)\1", "aA", True),
        (r"(<)?a(?(1)>|!)", "<a", False),
        (r"a++a", "aaa", False),
        (r"\<b", "<b", True),
        ("(?x) a \\ b # comment", "a b", True),
        ("u\u0308bel", "übel", True),
        (r"[\ud800-\udfff]|x", "x", True),
        (r"\w{1,900}x{2000}", "a" + "x" * 2000, True),
    ],
)
def test_reads_special_syntax_as_python_does(source, text, found):
    assert Pattern(source).found_in(pl.Series([text])).tolist() == [found]


@pytest.mark.parametrize("source", [r"(a+)+$", r"(?=(a+)+b)", r"(a|aa)+\1(?<!a)$"])
def test_a_runaway_pattern_answers_or_is_stopped(source, monkeypatch):
    monkeypatch.setattr("workbench.text.patterns._GRACE_SECONDS", 0.2)
    try:
        assert not Pattern(source).found_in(pl.Series(["a" * 5000 + "!"] * 50)).any()
    except WorkbenchError as error:
        assert "taking too long" in str(error)


def test_a_broken_pattern_is_named():
    with pytest.raises(WorkbenchError, match=r"'\(ab' is not a Python regular expression: missing \)"):
        Pattern("(ab")


@pytest.mark.parametrize("source", [r"(?i)\bdank\b", r"\bab|cd\b", r"\b(?<!-)dank\b", r"\bnie\b"])
def test_a_word_edge_rules_out_texts_that_hold_the_rest_of_the_pattern(source):
    texts = ["Dank!", "danke", "Gedank", "ädank", "x-dank", "dank", "ab", "xab cdx", "xcd", ""]
    found = Pattern(source).found_in(pl.Series(texts))
    assert found.tolist() == [bool(re.search(source, text)) for text in texts]
