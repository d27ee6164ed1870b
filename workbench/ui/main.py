"""The frame around every page."""

import os
from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from workbench.bundle import ROOT_VARIABLE
from workbench.config import SETTINGS_FILE
from workbench.data.notes import collected
from workbench.errors import WorkbenchError
from workbench.ui import session
from workbench.ui.display import STYLE
from workbench.ui.isolation import stop_address_lookups
from workbench.ui.navigation import SECTIONS, link, page


def main(default_root: Path) -> None:
    stop_address_lookups()
    st.set_page_config(page_title="Labeling workbench", page_icon="🏷️", layout="wide", initial_sidebar_state=220)
    st.html(STYLE)
    task_place = st.sidebar.container()
    just_opened = session.choose_project(Path(os.environ.get(ROOT_VARIABLE, default_root)).resolve())
    if not (session.root() / SETTINGS_FILE).exists():
        with session.errors_shown():
            st.navigation([page("start")]).run()
        return
    pages = {section: [page(name) for name in names] for section, names in SECTIONS.items()}
    chosen = st.navigation(pages, expanded=True)
    if just_opened:
        st.switch_page(page("data"))
    if chosen.url_path == "start":
        with session.errors_shown():
            chosen.run()
        return

    notes, notes_place = session.file_notes(session.root()), st.container(key="file-notes")
    with collected(notes), session.errors_shown():
        if _loads(task_place):
            chosen.run()
    if notes:
        with notes_place:
            for note in notes:
                st.warning(session.readable(note))
            st.button("Dismiss", on_click=notes.clear, type="tertiary", icon=":material/close:")


def _loads(task_place: DeltaGenerator) -> bool:
    """Whether the project's settings and rows can be read. If not, shows why, and the ways out."""
    try:
        project = session.project()
        task_place.selectbox("Task", list(project.settings.tasks), key="task", bind="query-params")
        with st.spinner("Reading the data"):
            project.workspace.split()
    except WorkbenchError as error:
        st.title("The project cannot be read")
        st.error(session.readable(str(error)))
        st.text(f"Its files are in {session.root()}. Correct them in an editor, then try again.")
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Try again", type="primary")
            link("start", "Make or open another project")
        return False
    return True
