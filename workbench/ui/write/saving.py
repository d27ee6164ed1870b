"""The buttons that write to the project, and what a user must know before pressing them."""

from collections.abc import Callable

import streamlit as st

from workbench.labeling.draft import Draft
from workbench.ui import session
from workbench.ui.display import plain
from workbench.ui.drafts import Desk, Sheet
from workbench.ui.write.fields import Fields
from workbench.wording import quoted


def show_saving(desk: Desk, sheet: Sheet) -> None:
    files, draft = session.project().editor.files, sheet.draft
    _show_changes(sheet)
    shared = False
    if users := files.sharing(draft):
        label = f"Change the lexicon for {quoted(users, 'and')} too"
        shared = st.checkbox(plain(label), key=sheet.key(f"shared {users}"), help='Or choose "New list" for a copy.')
    _show_buttons(desk, sheet, lambda: files.save(draft, shared))


def show_repair(desk: Desk, sheet: Sheet, fault: str) -> None:
    """A file that does not load is corrected as text."""
    st.error(plain(fault))
    typed = sheet.aside.get("file", sheet.draft.file_text)

    def keep(text: str) -> None:
        sheet.aside["file"] = text
        sheet.edit()

    st.text_area("File", typed, height=300, **Fields(sheet).calling("file", keep))
    _show_changes(sheet)
    _show_buttons(desk, sheet, lambda: session.project().editor.files.repair(sheet.draft, typed))


def _show_buttons(desk: Desk, sheet: Sheet, write: Callable[[], Draft]) -> None:
    draft = sheet.draft
    with st.container(horizontal=True, vertical_alignment="center"):
        save = st.button("Save", type="primary", key="write-save")
        if sheet.edited:
            st.button("Discard", on_click=_discard, args=(desk, sheet), key="write-discard")
        delete = bool(draft.replaces) and _confirmed_delete(sheet)
        if draft.replaces and not draft.fault:
            Fields(sheet).flag("enabled", "Enabled")
    with session.errors_shown():
        if save:
            _reopen(desk, write(), f"Saved {draft.name}.")
        if delete:
            session.project().editor.files.delete(draft)
            _reopen(desk, Draft(draft.task), f"Deleted {draft.replaces}.")


def _show_changes(sheet: Sheet) -> None:
    files = session.project().editor.files
    if changes := files.changed_elsewhere(sheet.draft):
        st.warning(plain(f"{' and '.join(changes)} changed elsewhere since you opened it. Discard loads that version."))
        st.code("\n".join(changes.values()), "diff", wrap_lines=True)
        # Leave is given for the change that is shown, and for no later one.
        seen = files.overruling(sheet.draft)
        st.button("Keep my version", on_click=lambda: sheet.edit(seen=seen.seen, replaces=seen.replaces))


def _confirmed_delete(sheet: Sheet) -> bool:
    with st.popover("Delete", key=sheet.key("delete")):
        st.caption("The LF's file is removed. A lexicon that it reads stays.")
        return st.button(plain(f"Delete {sheet.draft.replaces}"), type="primary", key="write-delete")


def _discard(desk: Desk, sheet: Sheet) -> None:
    desk.close()
    desk.show(sheet.draft.replaces)


def _reopen(desk: Desk, draft: Draft, notice: str) -> None:
    desk.close()
    desk.put(draft)
    desk.notice = notice
    st.rerun()
