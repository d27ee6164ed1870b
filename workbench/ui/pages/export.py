"""Downloads of explained predictions and of weak labels."""

import weakref
from pathlib import Path

import streamlit as st

from workbench.config import DataSettings
from workbench.data.chunks import input_files
from workbench.data.survey import text_choices
from workbench.progress import Progress
from workbench.ui import session
from workbench.ui.run_choice import choose_run, has_runs, show_cautions
from workbench.ui.transfers import choose_file, offer_download

project = session.project()


@st.cache_data(max_entries=8, show_spinner="Reading", hash_funcs={DataSettings: repr})
def columns_of(path: Path, changed: int, data: DataSettings) -> list[str]:
    return text_choices(path, data, data.text)


def predict_file(run: str) -> None:
    source = choose_file("A file of new comments", "predict")
    if source is None:
        return
    files = {file: file.stat().st_mtime_ns for file in input_files(source)}
    columns = columns_of(*next(iter(files.items())), project.run(run).settings.data)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        text = st.selectbox("Text column", columns, accept_new_options=True, width=220)
        keep = st.checkbox("Keep its other columns")
        missing = st.checkbox("Let LFs abstain if their column is missing")

    def write(target: Path, excel: bool, progress: Progress) -> int:
        return project.predict_file(
            source, target, run, text=text, allow_missing=missing, keep_columns=keep, excel=excel, progress=progress
        )

    version = run, tuple(files.items()), text, keep, missing
    offer_download("Predict", "predictions", version, write)


def predict_train(run: str) -> None:
    def write(target: Path, excel: bool, progress: Progress) -> int:
        return project.predict_train(target, run, excel=excel, progress=progress)

    offer_download("Predict", "predictions", (run, weakref.ref(project.workspace.split().rows)), write)


def predictions() -> None:
    st.caption("For each comment and task: the label, its probabilities, a reason in plain words, and the evidence.")
    sources = {"A new file": predict_file, "The train rows": predict_train}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        run = choose_run()
        source = st.segmented_control("Comments", list(sources), default="A new file", required=True)
    show_cautions(run)
    sources[source](run)


def weak_labels() -> None:
    st.caption(
        "For training other models: each train row with the label model's label and probabilities, its number of "
        "votes and its gold label. It uses the LFs as they are now, and needs no run."
    )
    version = weakref.ref(project.workspace.split()), *(lf.fingerprint for lf in project.workspace.lfs())
    offer_download(
        "Compute", "weak_labels", version, lambda target, excel, _: project.weak_labels_file(target, excel=excel)
    )


st.title("Export")
with st.container(border=True), session.errors_shown():
    st.subheader("Explained predictions")
    if has_runs():
        predictions()
with st.container(border=True), session.errors_shown():
    st.subheader("Weak labels")
    weak_labels()
