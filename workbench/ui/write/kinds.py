"""The part of the form that each kind of LF has to itself."""

from collections.abc import Callable

import streamlit as st

from workbench.labeling.documents import patterns_text
from workbench.ui import session
from workbench.ui.write.fields import Fields
from workbench.ui.write.lexicon import lexicon_form


def _regex(fields: Fields) -> None:
    fields.text(
        "pattern",
        "Pattern",
        live="400ms",
        placeholder=r"(?i)\bshut up\b",
        help=r"A Python regular expression. Start it with `(?i)` to ignore letter case. `\b` marks the edge of a word.",
    )


def _emoji(fields: Fields) -> None:
    draft = fields.sheet.draft
    counts = session.project().editor.emoji(draft.task, draft.values["label"])
    notes = {
        emoji: f" {rows:,} {'row' if rows == 1 else 'rows'}" + (f", {precision:.0%} right" if judged else "")
        for emoji, rows, judged, precision in counts.iter_rows()
    }
    chosen = list(fields.value("emojis") or ())
    st.multiselect(
        "Emoji",
        list(dict.fromkeys([*notes, *chosen])),
        chosen,
        lambda emoji: emoji + notes.get(emoji, ""),
        accept_new_options=True,
        select_all=False,
        wrap=True,
        placeholder="Pick from those in the data, or paste one",
        # New figures take a new widget, which would else read its old titles as pasted emoji.
        **fields.calling(f"emojis {hash(tuple(notes.values()))}", lambda picked: fields.sheet.set("emojis", picked)),
    )


def _caps(fields: Fields) -> None:
    with st.container(horizontal=True):
        fields.count("min_words", "Words in capitals", 1, help="At least this many. Mentions and links don't count.")
        fields.count("min_length", "Letters per word", 1, help="At least this many. Shorter ones are abbreviations.")


def _length(fields: Fields) -> None:
    with st.container(horizontal=True):
        fields.count("min_words", "Fewest words", 0)
        fields.count("max_words", "Most words", 0, placeholder="No limit")


def _tokens(fields: Fields) -> None:
    patterns = fields.value("patterns") or ""
    st.text_area(
        "Token patterns",
        patterns if isinstance(patterns, str) else patterns_text(patterns),
        placeholder='[{LOWER = "you"}, {OP = "?"}, {LOWER = {IN = ["fool", "clown"]}}]',
        help="Patterns of spaCy's Matcher, one a line, in TOML or JSON.",
        height=130,
        **fields.bound("patterns"),
    )
    fields.text("pipeline", "Trained pipeline", placeholder="Only for LEMMA, POS and the like")


def _similar(fields: Fields) -> None:
    fields.lines("examples", "Example sentences", placeholder="One a line", height=130)
    _threshold(fields, "The cosine to the nearest example.")
    fields.text("model", "Sentence encoder", help="A name on the model hub, or a folder.")


def _model(fields: Fields) -> None:
    fields.text("model", "Model", placeholder="facebook/bart-large-mnli", help="A name on the model hub, or a folder.")
    fields.text("output", "Output", placeholder="NEGATIVE", help="For a classifier: the class to vote on.")
    fields.text("hypothesis", "Or a hypothesis", placeholder="This is an insult.", help="For a zero-shot (NLI) model.")
    _threshold(fields, "The model's probability.")


def _threshold(fields: Fields, meaning: str) -> None:
    note = f"{meaning} Scores are cached, so moving it costs nothing."
    st.slider("Threshold", 0.0, 1.0, float(fields.value("threshold")), 0.01, help=note, **fields.bound("threshold"))
    st.caption("Once the LF is saved, the model reads all rows once. Without a GPU that can take hours.")


def _column(fields: Fields) -> None:
    fields.choice("column", "Column", session.project().editor.columns(), help="Its cells hold labels, or are blank.")


FORMS: dict[str, tuple[str, Callable[[Fields], None]]] = {
    "lexicon": ("Votes where a word or phrase of a list occurs.", lexicon_form),
    "regex": ("Votes where a pattern is found.", _regex),
    "emoji": ("Votes where one of some emoji occurs, in any skin tone.", _emoji),
    "caps": ("Votes on shouting.", _caps),
    "length": ("Votes on short or long texts.", _length),
    "tokens": ("Votes where a sequence of tokens fits.", _tokens),
    "similar": ("Votes on texts that are close in meaning to an example.", _similar),
    "model": ("Votes where a pretrained model is sure enough.", _model),
    "column": ("Votes the label that a column holds, such as another model's.", _column),
}
