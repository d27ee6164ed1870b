"""The form of a lexicon LF, with its list editable in place."""

from typing import Any

import streamlit as st

from workbench.files import as_utf8
from workbench.labeling.lexicons import is_scored, lexicon_names, lexicon_path
from workbench.ui import session
from workbench.ui.drafts import Sheet
from workbench.ui.write.fields import Fields

_NEW = "New list"
_SCORE_KEYS = ("min_score", "max_score")


def lexicon_form(fields: Fields) -> None:
    sheet, text = fields.sheet, fields.sheet.draft.lexicon_text or ""
    root = session.project().root
    current = lexicon_path(root, sheet.draft.lexicon).name if sheet.draft.lexicon else _NEW
    with st.container(horizontal=True, vertical_alignment="bottom"):
        choices = list(dict.fromkeys([_NEW, *lexicon_names(root), current]))
        on_choice = fields.calling("lexicon", lambda name: _choose(sheet, current, name))
        st.selectbox("Lexicon", choices, choices.index(current), **on_choice)
        with st.popover("From a file", icon=":material/upload:"):
            st.caption("A word list, or a scored list such as SentiWS or VADER. Its lines are added to the entries.")
            st.file_uploader("Word list", max_upload_size=20, **fields.calling("file", lambda file: _add(sheet, file)))
    st.text_area(
        "Entries",
        text,
        height=170,
        placeholder="One word or phrase a line\n*idiot*\nshut up",
        help="In any letter case. A star stands for any letters, and `#` starts a comment line. "
        "A score may follow each entry after a tab or a comma. The preview follows on Ctrl+Enter.",
        **fields.calling("entries", lambda typed: sheet.edit(lexicon_text=typed)),
    )
    with st.container(horizontal=True):
        fields.flag("inflected", "Inflected forms", help="Words with the same stem count too.")
        fields.flag("disguised", "Disguises", help="Id1ot, I d i o t, Idiooot, ae for ä and look-alike letters.")
    if any(key in sheet.draft.values for key in _SCORE_KEYS) or is_scored(text):
        with st.container(horizontal=True):
            fields.number("min_score", "Score from", placeholder="Any")
            fields.number("max_score", "Score up to", placeholder="Any")
            fields.choice("total", "Total", ["sum", "strongest"], help="What counts as a text's score.")


def _choose(sheet: Sheet, previous: str, name: str) -> None:
    """What was typed for each list is there again on coming back to it. A new list starts as a copy."""
    typed = sheet.aside.setdefault("lexicons", {})
    typed[previous] = sheet.draft.lexicon_text, sheet.draft.seen
    if name == _NEW:
        sheet.set("lexicon", None)
    else:
        with session.errors_shown():
            sheet.edit(**vars(session.project().editor.files.with_lexicon(sheet.draft, name)))
    if name in typed:
        sheet.edit(lexicon_text=typed[name][0] or sheet.draft.lexicon_text, seen=sheet.draft.seen | typed[name][1])
    sheet.redraw()


def _add(sheet: Sheet, file: Any) -> None:
    if file is not None:
        lines = as_utf8(file.getvalue(), file.name).decode().splitlines()
        sheet.edit(lexicon_text="\n".join([*(sheet.draft.lexicon_text or "").splitlines(), *lines]))
        sheet.redraw()
