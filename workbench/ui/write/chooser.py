"""The choice between a task's drafts and saved LFs."""

import streamlit as st

from workbench.labeling.draft import Draft
from workbench.labeling.loading import Loaded
from workbench.labeling.python.functions import PythonLF
from workbench.review.report import counted
from workbench.ui import session
from workbench.ui.drafts import Desk, Sheet, left_elsewhere, recover


def choose(desk: Desk, task: str, loaded: Loaded) -> Sheet | PythonLF:
    files = session.project().editor.files
    lfs, names = {lf.name: lf for lf in loaded.lfs}, files.names(task)
    # A sheet without edits follows its file.
    sheet = desk.sheets.get(current := desk.current or "")
    follows = sheet and sheet.draft.replaces and not sheet.edited
    if sheet and follows and (current not in names or files.open(task, current) != sheet.draft):
        del desk.sheets[current]
    if desk.current not in desk.sheets:
        if desk.current in names:
            desk.put(files.open(task, desk.current))
        elif desk.current not in lfs:
            desk.put(Draft(task))

    new = {key: sheet.draft.name for key, sheet in desk.sheets.items() if key not in names}
    titles = {key: f"Draft {number}" + (name and f": {name}") for number, (key, name) in enumerate(new.items(), 1)}
    for name in sorted({*names, *lfs}):
        lf = lfs.get(name)
        notes = [lf.kind, *([] if lf.enabled else ["disabled"])] if lf else ["does not load"]
        titles[name] = f"{name} ({', '.join(notes)})"
    for key in (key for key, sheet in desk.sheets.items() if sheet.edited):
        titles[key] += " · unsaved"

    # A selectbox keeps showing the title that was picked, so a new title takes a new widget.
    version = f"{task} {desk.current} {titles[desk.current or '']}"
    st.selectbox(
        "Labeling function",
        list(titles),
        list(titles).index(desk.current or ""),
        titles.__getitem__,
        label_visibility="collapsed",
        width=380,
        **session.reacting("write-lf", version, "write-lf", desk.show),
    )
    st.button("New LF", icon=":material/add:", on_click=desk.show, args=(None,))
    if left := left_elsewhere(task):
        about = "Unsaved in another tab, or in this one before a reload."
        st.button(f"Recover {counted(len(left), 'draft')}", help=about, on_click=recover, args=(task,))
    lf = lfs.get(desk.current or "")
    return lf if isinstance(lf, PythonLF) and lf.name not in desk.sheets else desk.sheets[desk.current or ""]
