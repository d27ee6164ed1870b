import numpy as np
import pytest

from workbench.config import Task
from workbench.data.rows import Rows
from workbench.errors import WorkbenchError
from workbench.labeling.kinds.tokens import TokensLF
from workbench.text import patterns as text_patterns
from workbench.text import token_patterns
from workbench.text.spans import by_row

TASK = Task.model_validate({"name": "toxic", "labels": ["ok", "toxic"]})


def highlighted(patterns, texts, **keys):
    values = {"task": TASK, "name": "x", "language": "de", "kind": "tokens", "label": "toxic", "patterns": patterns}
    lf, rows = TokensLF.parse(values | keys, "x.toml"), Rows.of_texts(texts)
    spans = by_row(lf.spans(rows.texts, np.flatnonzero(lf.votes(rows) == 1)), len(texts))
    return [[text[start:end] for start, end in own] for text, own in zip(texts, spans, strict=True)]


def test_the_longest_match_is_highlighted_in_the_original_text():
    pattern = [{"LOWER": "du"}, {"IS_ALPHA": True, "OP": "{0,2}"}, {"lower": {"in": ["narr", "tölpel"]}}]
    texts = ["Scho\u0308n, DU alter To\u0308lpel!", "du, Narr", "", "Du Narr Narr"]
    assert highlighted([pattern], texts) == [["DU alter To\u0308lpel"], [], [], ["Du Narr Narr"]]


def test_any_of_the_patterns_may_fit():
    patterns = [[{"LIKE_NUM": True}, {"TEXT": "%"}], [{"LIKE_URL": True}]]
    assert highlighted(patterns, ["um 5 % mehr", "auf example.org", "5 Leute"]) == [["5 %"], ["example.org"], []]


def test_an_optional_or_negated_word_need_not_occur():
    pattern = [{"LOWER": "nicht", "OP": "!"}, {"LOWER": "sehr", "OP": "?"}, {"LOWER": "dumm"}]
    assert highlighted([pattern], ["echt dumm", "nicht dumm"]) == [["echt dumm"], []]


@pytest.mark.parametrize(
    ("tests", "found"),
    [
        ({"REGEX": "^dumm"}, ["Dumme", "dummer"]),
        ({"REGEX": "^dumm", "NOT_IN": ["dumme"]}, ["dummer"]),
        ({"REGEX": {"IN": ["er$", "^k"]}}, ["dummer", "Kerl"]),
        ({"REGEX": {"NOT_IN": ["mm"]}}, ["Kerl"]),
        ({"REGEX": "xyz"}, []),
    ],
)
def test_a_regex_picks_tokens(tests, found):
    assert highlighted([[{"LOWER": tests}]], ["Dumme dummer Kerl"]) == [found]


def test_a_runaway_regex_is_stopped(monkeypatch):
    monkeypatch.setattr(text_patterns, "_GRACE_SECONDS", 0.1)
    assert highlighted([[{"TEXT": {"REGEX": "(a+)+$"}}]], ["a" * 60 + "b"]) == [[]]
    with pytest.raises(WorkbenchError, match="taking too long"):
        highlighted([[{"TEXT": {"REGEX": r"^(a|aa|a{3})+\1(?=c)b"}}]], ["a" * 150 + "b"])


def test_a_pattern_that_fits_every_way_is_stopped(monkeypatch):
    monkeypatch.setattr(token_patterns, "_GRACE_SECONDS", 0.1)
    with pytest.raises(WorkbenchError, match="taking too long"):
        highlighted([[{"OP": "*"}, {"OP": "*"}, {"OP": "?"}]], ["und " * 120] * 1000)


def test_a_match_is_found_anywhere_in_a_long_text():
    texts = ["und " * before + "du alter Narr" + " und" * 100 for before in (0, 59, 118, 119, 500)]
    assert highlighted([[{"LOWER": "du"}, {"OP": "*"}, {"LOWER": "narr"}]], texts) == [["du alter Narr"]] * 5


@pytest.mark.parametrize(
    ("pattern", "keys", "message"),
    [
        ([{"LOWR": "du"}], {}, "pattern 1 is not valid.*LOWR"),
        ([], {}, "pattern 1 is not valid"),
        ([{"OP": "*"}] * 3, {}, "too many ways"),
        ([{"OP": "{1000000000}"}], {}, "too many ways"),
        ([{"POS": "NOUN"}], {}, "trained pipeline"),
        ([{"LEMMA": {"REGEX": "^a"}}], {}, "trained pipeline"),
        ([{"TEXT": {"REGEX": "("}}], {}, "not a Python regular expression"),
        ([{"LOWER": "du"}], {"pipeline": "pytest"}, '"pytest" is not installed'),
    ],
)
def test_a_bad_pattern_is_refused_with_its_file(pattern, keys, message):
    with pytest.raises(WorkbenchError, match=rf"x\.toml: .*{message}"):
        highlighted([pattern], ["du"], **keys)
