import streamlit as st

from workbench.errors import WorkbenchError
from workbench.labeling.draft import Draft
from workbench.labeling.python.functions import PythonLF
from workbench.ui import drafts, session
from workbench.ui.display import plain
from workbench.ui.write.chooser import choose
from workbench.ui.write.form import show_form
from workbench.ui.write.preview import show_preview
from workbench.ui.write.saving import show_repair, show_saving

editor, task = session.project().editor, session.task()
desk, loaded = drafts.desk(task.name), editor.loaded(task.name)
if desk.notice:
    st.toast(plain(desk.notice), icon=":material/check:")
    desk.notice = ""

with st.container(horizontal=True, vertical_alignment="center"):
    st.title("Write")
    chosen = choose(desk, task.name, loaded)
fault = None if isinstance(chosen, PythonLF) else chosen.draft.fault
with st.container():
    for other in loaded.faults:
        if str(other) != fault:
            st.warning(plain(str(other)))
form, preview = st.columns([5, 7], gap="medium")

if isinstance(chosen, PythonLF):
    form.caption(plain(f"Written in Python. To change it, open {chosen.file} in an editor."))
    form.code(chosen.source, "python", wrap_lines=True)
    with preview:
        show_preview(st.session_state.setdefault("write-python", drafts.Sheet(Draft(task.name))), chosen)
elif fault:
    with form:
        show_repair(desk, chosen, fault)
else:
    with form:
        show_form(chosen, task)
        show_saving(desk, chosen)
    with preview:
        if chosen.draft.is_blank:
            st.info(
                "Fill in the form, and the rows that the LF would vote on appear here. Nothing is saved until Save."
            )
        else:
            try:
                lf = editor.files.build(chosen.draft)
            except WorkbenchError as error:  # half-typed, most likely
                st.warning(plain(str(error).partition(".toml: ")[2] or str(error)))
            else:
                show_preview(chosen, lf)
