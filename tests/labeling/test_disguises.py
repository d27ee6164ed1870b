import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.config import Task
from workbench.data.rows import Rows
from workbench.labeling.kinds.lexicon import LexiconLF
from workbench.text.spans import by_row

TASK = Task.model_validate({"name": "toxic", "labels": ["ok", "toxic"]})


def highlighted(entries, texts, language="de", disguised=True, **keys):
    """Per text, the stretches that the LF votes for."""
    lf = LexiconLF(
        task=TASK, name="x", language=language, kind="lexicon", label="toxic", lexicon="x", entries=entries,
        disguised=disguised, **keys,
    )  # fmt: skip
    rows = Rows.of_texts(texts)
    voted = (lf.votes(rows) == 1).nonzero()[0]
    spans = by_row(lf.spans(rows.texts, voted), len(texts))
    assert [row for row, own in enumerate(spans) if own] == voted.tolist()
    return [[text[start:end] for start, end in own] for text, own in zip(texts, spans, strict=True)]


@pytest.mark.parametrize(
    ("entry", "disguise"),
    [
        *[("idiot", word) for word in ("Id1ot", "1d10t", "Idio7", "Id!ot", "Idiooot", "IIIdiooootttt", "Id1ooot")],
        *[("idiot", word) for word in ("I d i o t", "I.d.i.o.t", "i_d_i_o_t", "I-D-1-O-T")],
        *[
            ("idiot", word)
            for word in ("Idiоt", "Ιdiοt", "Ｉｄｉｏｔ", "𝐈𝐝𝐢𝐨𝐭", "ɪᴅɪᴏᴛ", "Ⓘⓓⓘⓞⓣ", "Ídíot", "Idi\u0301ot")
        ],
        *[("idiot", word) for word in ("Id\u200biot", "I\u00addi\u2060ot", "Idi\u3164ot")],
        ("dämlich", "daemlich"),
        ("daemlich", "DÄMLICH"),
        ("depp", "Deeeppppp"),
        ("scheiße", "Sch3isse"),
        ("ass", "a$$"),
        ("arsch", "Ar$ch"),
        ("*idiot*", "Voll1d1oten"),
        ("halt die klappe", "h4lt die K l a p p e"),
    ],
)
def test_a_disguise_is_found_and_highlighted_as_typed(entry, disguise):
    text = f"Scho\u0308n 👍, du {disguise}, oder?"
    assert highlighted([entry], ["Nichts.", text]) == [[], [disguise]]
    assert highlighted([entry], [text], disguised=False) == [[]]


@pytest.mark.parametrize(
    ("entry", "innocent"),
    [
        ("god", "a good day"),
        ("ass", "as it is"),
        ("ratte", "die Rate steigt"),
        ("hure", "Hurre"),
        ("ass", "455 Euro auf der A55, 4 5 5"),
        ("ist", "the 1st"),
        ("sos", "the 50s"),
        ("schwul", "es ist schwül"),
        ("cop", "сор"),
        ("*idiot*", "https://t.co/x1d10t @1d10t"),
        ("idiot", "Idi ot"),
        ("sau", "Das Auto"),
    ],
)
def test_innocent_text_is_left_alone(entry, innocent):
    assert highlighted([entry], [innocent]) == [[]]


def test_an_accent_makes_another_word_in_spanish():
    assert highlighted(["ano"], ["un año"], language="es") == [[]]


def test_a_one_letter_word_may_stand_before_spaced_letters():
    texts = ["such a b i t c h", "you a s s", "D u  B i t c h"]
    assert highlighted(["bitch", "ass"], texts, language="en") == [["b i t c h"], ["a s s"], ["B i t c h"]]


def test_disguises_combine_with_inflection_and_quotes():
    texts = ["Ihr Id1oten", "Er schrieb „I d i o t“.", "„Zitat“, du I d i o t"]
    assert highlighted(["Idiot"], texts, inflected=True, skip_quotes=True) == [["Id1oten"], [], ["I d i o t"]]


@given(st.lists(st.text("abi1$! .ä\u0308\u200bоⓐ") | st.text(), max_size=6))
def test_the_option_only_adds_matches(texts):
    entries = ["ab", "*ai*", "a b", "!"]
    plain, disguised = highlighted(entries, texts, disguised=False), highlighted(entries, texts)
    assert all(set(few) <= set(more) for few, more in zip(plain, disguised, strict=True))
