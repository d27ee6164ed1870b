"""Makes a project from a file, a public set or the sample, or opens one."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import streamlit as st

from workbench import scaffold
from workbench.config import SETTINGS_FILE, Layout
from workbench.data.notes import collected
from workbench.data.plan import Plan, guess_language
from workbench.data.public import PUBLIC_SETS
from workbench.data.survey import Survey
from workbench.errors import WorkbenchError
from workbench.ui import session
from workbench.ui.display import plain
from workbench.ui.task_form import new_task
from workbench.ui.transfers import choose_file, typed_path

_DELIMITERS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar"}
_FIELDS = {
    "--columns": "Columns",
    "--from": "Folder with its files",
    "--language": "Language",
    "--sheet": "Sheet",
    "--starter": "Add starter LFs",
    "--test-share": "Test split",
    "--text": "Text column",
}


def from_file() -> None:
    if (path := choose_file("A file of comments", "start")) is None:
        return
    preview = st.container()
    with st.expander("If the preview looks wrong"):
        layout, key = layout_fields()
    with preview:
        survey = surveyed(path, layout, key)
        for note in survey.notes:
            st.warning(session.readable(note))
        st.caption(f"{len(survey.table):,} rows")
        st.dataframe(survey.table.head(5), hide_index=True)

    columns, form = survey.table.columns, f"{path}-{survey.table.columns}"
    left, middle, right = st.columns(3)
    text = left.selectbox(
        "Text column", columns, columns.index(survey.text) if survey.text else None, key=f"text-{form}"
    )
    others = [name for name in columns if name != text]
    guessed = others.index(survey.id) if survey.id in others else None
    row_id = middle.selectbox("Id column", others, guessed, key=f"id-{form}", placeholder="None: count the rows")
    others = [name for name in others if name != row_id]
    guesses = [name for name in survey.gold_columns if name in others]
    gold = right.multiselect("Gold label columns", others, guesses, key=f"gold-{form}", placeholder="None yet")
    if text is None:
        st.info("Several columns could hold the comments. Choose the text column.")
        return
    tasks = [new_task(f"{form}-{name}", name, survey.labels(name)) for name in gold] or [new_task(form)]
    if len(dict(tasks)) < len(tasks):
        raise WorkbenchError("Two tasks have the same name. Give each its own.")

    plan = Plan(path, text, row_id or "", tasks=dict(tasks), layout=layout)
    plan = with_options(plan, [name for name in others if name not in gold], guess_language(survey.table[text]))
    offer_creation("file", path.name.partition(".")[0], lambda root: scaffold.create_from_file(root, plan))


def layout_fields() -> tuple[Layout, str | None]:
    row = st.container(horizontal=True)
    names = row.text_input("Columns, if it has no header", placeholder="text, label")
    key = row.text_input("Text column", help="Its name finds the header below a title, and the right sheet.")
    values = {
        "columns": [name.strip() for name in names.split(",")] if names else None,
        "delimiter": row.selectbox("Delimiter", _DELIMITERS, None, _DELIMITERS.__getitem__, placeholder="detect"),
        "encoding": row.text_input("Encoding", placeholder="detect") or None,
        "sheet": row.text_input("Sheet", placeholder="detect") or None,
    }
    return Layout.parse(values, "The file"), key.strip() or None


def surveyed(path: Path, layout: Layout, key: str | None) -> Survey:
    version = path, path.exists() and path.stat().st_mtime_ns, layout, key
    if st.session_state.get("survey", [None])[0] != version:
        with st.spinner("Reading the file"):
            st.session_state["survey"] = version, Survey.of(path, layout, key)
    survey: Survey = st.session_state["survey"][1]
    return survey


def with_options(plan: Plan, columns: list[str], language: str) -> Plan:
    row = st.container(horizontal=True)
    language = row.text_input("Language", language, help="A code such as de or en.")
    percent = row.number_input(
        "Test split, in %", 0, 90, 0, 5, help="These rows are frozen: nothing is fitted to them. They need gold labels."
    )
    time = row.selectbox(
        "Time column",
        columns,
        None,
        placeholder="None",
        help="The latest rows go to test, and folds are blocks of time.",
    )
    time_format = row.text_input("Time format", placeholder="detect", help="As in %d/%m/%Y.") if time else None
    group = row.selectbox(
        "Group column", columns, None, placeholder="None", help="A thread or an author, whose rows stay on one side."
    )
    starter = st.checkbox("Add starter LFs for toxic comments (German or English)")
    return replace(
        plan,
        language=language,
        test_share=percent / 100 or None,
        time=time,
        time_format=time_format or None,
        group=group,
        starter="toxic" if starter else None,
    )


def from_public_set() -> None:
    name = st.radio("Data set", list(PUBLIC_SETS), captions=[plain(own.credit) for own in PUBLIC_SETS.values()])
    typed = st.text_input(
        "Folder with its files, if you have them", placeholder="Else they are downloaded from its makers"
    )
    source = typed_path(typed, session.root()) if typed else None
    offer_creation("public", name, lambda root: scaffold.create_from_public_set(root, name, source))


def from_sample() -> None:
    st.write("A few hundred made-up German comments with starter LFs, to try the workbench on. Nothing is downloaded.")
    offer_creation("sample", "sample", scaffold.create_from_sample)


def offer_creation(key: str, name: str, create: Callable[[Path], object]) -> None:
    here = session.root()
    usual = here.parent / name if (here / SETTINGS_FILE).exists() else here
    row = st.container(horizontal=True, vertical_alignment="bottom")
    typed = row.text_input("Folder of the new project", str(usual), key=f"{key}-folder-{usual}").strip()
    if row.button("Create the project", type="primary", key=f"{key}-create-{here}-{usual}", disabled=not typed):
        root = typed_path(typed, here.parent).resolve()
        with st.spinner("Creating the project"), collected(session.file_notes(root)):
            # A late second click still names the project before, so the keys outlive the switch.
            session.create_once((key, usual, root), lambda: create(root))
        session.open_project(root)
        st.rerun()


def existing() -> None:
    row = st.container(horizontal=True, vertical_alignment="bottom")
    typed = row.text_input(f"Folder that holds a {SETTINGS_FILE}", key="open-folder").strip()
    st.caption("A project's Python LFs run on this machine, so open only projects that you trust.")
    if row.button("Open the project", type="primary") and typed:
        session.open_project(typed_path(typed, session.root().parent))
        st.rerun()


st.title("Start")
st.caption("A project is a folder of comments and the rules that label them. Gold labels are welcome, but not needed.")
_WAYS = {"Your file": from_file, "Public data": from_public_set, "Sample": from_sample, "Open a project": existing}
for tab, way in zip(st.tabs(list(_WAYS)), _WAYS.values(), strict=True):
    with tab, session.errors_shown(_FIELDS):
        way()
st.session_state.pop("creations", None)  # the page is drawn afresh, so the next click is a new wish
