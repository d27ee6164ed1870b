import unicodedata

import pytest
import regex
from hypothesis import example, given, settings
from hypothesis import strategies as st

from workbench import Project
from workbench.data.rows import Rows
from workbench.explain.explanation import Explanation
from workbench.explain.words import Words, without
from workbench.text.texts import Texts

FAMILY = "👨\u200d👩\u200d👧"
EMOJI = ["👍🏽", FAMILY, "🇩🇪", "🇫🇷", "❤\ufe0f", "😡", "🖕🏿", "#\ufe0f\u20e3"]
WORDS = [
    "Idiot",
    "Vollidioten",
    "u\u0308bel",
    "Lu\u0308gner",
    "Dumm\xadkopf",
    "한",
    "\u1112\u1161\u11ab",
    "LAUT",
    "30%",
]
pieces = st.sampled_from([*EMOJI, *WORDS, " ", " ", "\n", "!!!", ", ", "Xyzzy😡Geld " * 40])


def words(text):
    return [text[start:end] for start, end in Words(Texts.of([text])).of_row(0)]


def test_what_a_reader_sees_as_one_thing_is_one_word():
    assert words("".join(EMOJI)) == EMOJI
    assert words("So u\u0308bel, Dumm\xadkopf!!! 🇩 🇩🇪") == ["So", "u\u0308bel", ",", "Dumm\xadkopf", "!!!", "🇩", "🇩🇪"]


@given(st.lists(st.lists(pieces | st.text(max_size=4), max_size=5).map("".join), max_size=3))
@settings(max_examples=50)
def test_words_cover_any_text_in_order(texts):
    found = Words(Texts.of(texts))
    for row, text in enumerate(texts):
        spans = found.of_row(row)
        assert spans == sorted(spans)
        covered = {at for start, end in spans for at in range(start, end)}
        assert all(at in covered or character.isspace() for at, character in enumerate(text))


@pytest.mark.parametrize(
    ("text", "word", "left"),
    [("a b c", 1, "a c"), ("a b", 0, "b"), ("a b", 1, "a"), ("a,b", 1, "a b"), ("a b!", 1, "a !"), ("a! b", 1, "a b")],
)
def test_a_deleted_word_leaves_no_trace(text, word, left):
    assert without(text, [Words(Texts.of([text])).of_row(0)[word]]) == left


@pytest.fixture(scope="module")
def full(_trained):
    project = Project(_trained)
    return project.run(next(name for name in project.runs.ids() if "full" in name))


def explained(run, texts):
    table = next(run.predictions(Rows.of_texts(texts)))
    return [Explanation.of(row, task) for row in table.to_dicts() for task in run.settings.tasks.values()]


@settings(max_examples=8)
@given(st.lists(st.lists(pieces, max_size=10).map("".join), min_size=10, max_size=10))
@example([f"u\u0308bel {'und ' * shift}{FAMILY * 60} Idiot" for shift in range(6)])
def test_evidence_is_whole_words_of_the_original_text(full, texts):
    for explanation in explained(full, texts):
        text = explanation.text
        edges = {0, *(letter.end() for letter in regex.finditer(r"\X", text))}
        edges -= {at for word in regex.finditer(r"[\pL\pN][\pL\pN\u0308\xad]*", text) for at in range(*word.span())[1:]}
        for part in explanation.parts:
            stretches = [span[:2] for span in part["spans"]]
            if gap := part.get("unread"):
                assert all(end <= gap[0] or start >= gap[1] for start, end in stretches)
                stretches.append(gap)
            for start, end in stretches:
                assert {start, end} <= edges
                assert text[start:end] == text[start:end].strip() != ""


def test_decomposed_letters_get_the_same_words(full):
    text = "Übel, für solche Lügner zahle ich Gebühren 👍🏽"
    composed, decomposed = (
        [
            unicodedata.normalize("NFC", own.text[start:end])
            for start, end, _ in own.spans("lf:lying") + own.spans("svc")
        ]
        for own in explained(full, [text, unicodedata.normalize("NFD", text)])[::3]
    )
    assert composed[0] == "Lügner"
    assert composed == decomposed


def test_every_face_says_what_was_not_read(trained, workbench, open_page):
    trained.runs.pin(next(name for name in trained.runs.ids() if "full" in name))
    text = "Anfang " + "und " * 150 + "Mitte " + "und " * 150 + "Ende"
    long, short = explained(trained.run(), [text, "Anfang und Ende"])[::3]
    start, end = next(part["unread"] for part in long.parts if part["source"] == "bert")
    assert 0 < start < text.index("Mitte") < end < text.index("Ende")
    assert "nicht gelesen" in long.reason
    assert "nicht gelesen" not in short.reason
    message = f"did not read the characters {start} to "
    assert message in workbench("-C", trained.root, "explain", text).out
    app = open_page(trained.root, "explain")
    app.text_area[0].set_value(text)
    assert message in app.button[0].click().run().info[0].value
