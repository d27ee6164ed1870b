"""The form of a draft: what all kinds share, around the kind's own part."""

from dataclasses import replace

import streamlit as st

from workbench.config import Task
from workbench.labeling.base import TextLF
from workbench.labeling.kinds import KINDS
from workbench.ui import session
from workbench.ui.drafts import Sheet
from workbench.ui.write.fields import Fields
from workbench.ui.write.kinds import FORMS


def show_form(sheet: Sheet, task: Task) -> None:
    _complete(sheet, task)
    fields, kind = Fields(sheet), sheet.draft.values["kind"]
    about, own_form = FORMS[kind]
    with st.container(horizontal=True):
        on_kind = fields.calling("kind", lambda new: _change_kind(sheet, new))
        st.selectbox("Kind", list(FORMS), list(FORMS).index(kind), **on_kind)
        if votes_one_label := issubclass(KINDS[kind], TextLF):
            fields.choice("label", "Votes", task.labels)
    st.caption(about)
    own_form(fields)
    on_name = fields.calling("name", lambda name: sheet.edit(name=name.strip()))
    st.text_input("Name", sheet.draft.name, placeholder="Names its file, as in insults", **on_name)
    fields.text("description", "Description", placeholder="One sentence, shown as a prediction's reason")
    pinned = sum(len(sheet.draft.values.get(key, ())) for key in ("matches", "ignores"))
    with st.expander("Exceptions and examples" + (f" ({pinned} pinned)" if pinned else ""), key="write-more"):
        fields.text("unless", "Unless this pattern is found", help="A Python regular expression.")
        fields.flag("skip_quotes", "Skip quoted text")
        if votes_one_label:
            fields.lines("matches", "Examples that it must match", placeholder="One a line, or pin a row")
            fields.lines("ignores", "Examples that it must ignore", placeholder="One a line, or pin a row")


def _complete(sheet: Sheet, task: Task) -> None:
    """Fills in what the form shows as chosen from the start. That is no edit."""
    draft = sheet.draft
    values = {"kind": next(iter(FORMS))} | draft.values
    if issubclass(KINDS[values["kind"]], TextLF):
        values.setdefault("label", task.labels[-1])
    if values != draft.values:
        sheet.draft = replace(draft, values=values)
    if draft.lexicon and draft.lexicon_text is None:
        sheet.draft = session.project().editor.files.with_lexicon(sheet.draft, draft.lexicon)


def _change_kind(sheet: Sheet, kind: str) -> None:
    """Keeps the keys that kinds have in common, and sets the others aside for a change of mind."""
    values, typed = sheet.draft.values, sheet.aside.setdefault("kinds", {})
    typed[values["kind"]] = values
    common = TextLF.model_fields.keys() & KINDS[kind].model_fields.keys()
    replaced = common & KINDS[values["kind"]].model_fields.keys()
    own = {key: value for key, value in typed.get(kind, {}).items() if key not in replaced}
    sheet.edit(values=own | {key: value for key, value in values.items() if key in common} | {"kind": kind})
    sheet.redraw()
