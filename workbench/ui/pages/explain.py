"""One prediction, with the words and the parts behind it."""

import random
from collections.abc import Callable
from functools import partial

import streamlit as st

from workbench.errors import WorkbenchError
from workbench.explain.explanation import Explanation
from workbench.ui import session
from workbench.ui.display import marked, plain, weighted
from workbench.ui.model_charts import show_waterfall
from workbench.ui.run_choice import choose_run, has_runs, show_cautions
from workbench.ui.transfers import progress_bar

type Explainer = Callable[..., list[Explanation]]

project, task = session.project(), session.task()


def typed_comment(run: str) -> tuple[object, Explainer] | None:
    with st.form("comment", border=False):
        text = st.text_area("Comment", key="explained-text", height=100, persist_state="session")
        st.form_submit_button("Explain", type="primary")
    return (text, partial(project.run(run).explain, text)) if text else None


def picked_row(run: str) -> tuple[object, Explainer] | None:
    rows = project.workspace.split().rows
    ids = rows.ids
    with st.container(horizontal=True, vertical_alignment="bottom"):
        row_id = st.text_input("Row id", key="explained-row", width=300, persist_state="session")
        st.button(
            "Pick at random",
            on_click=lambda: st.session_state.update({"explained-row": ids[random.randrange(len(ids))]}),
            disabled=ids.is_empty(),
        )
    st.caption("The run has learned from the train rows, so it is surer of them than of new comments.")
    return ((rows, row_id), partial(project.explain_row, row_id, run)) if row_id else None


def explained(run: str, subject: object, explain: Explainer, occlusion: bool) -> list[Explanation]:
    if not occlusion:
        return explain()
    with progress_bar() as progress:  # remembered, so that looking at another part does not read it all again
        version = run, project.settings.bands, subject
        return project.workspace.remembered("occlusion", version, lambda: explain(occlusion=True, progress=progress))


def show(explanation: Explanation) -> None:
    label = plain(explanation.label)
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader(f"{label} ({explanation.probabilities[explanation.label]:.1%})", anchor=False)
        if explanation.band:
            st.badge(f"Band: {explanation.band}", color="gray")
        words = st.container(border=True)
        sources = [None, *(part["source"] for part in explanation.parts)]
        source = st.selectbox("Words of", sources, format_func=lambda own: own or "The whole stack", width=300)
        words.html(weighted(explanation.segments(source)))
        exact = " Point at one to see what the score loses without it." if explanation.occlusion else ""
        st.caption(f"Orange words speak for “{label}”, blue ones against it.{exact}")
        st.markdown("**Reason**")
        st.html(marked(explanation.reason))
    with right:
        st.subheader("From base to score", anchor=False)
        show_waterfall(explanation)
    if explanation.score < 0:
        st.caption("Another label is likelier. The threshold, which aims at the task's metric, picks this one.")
    for note in explanation.notes():
        st.info(plain(note))


def show_run() -> None:
    sources = {"A comment": typed_comment, "A train row": picked_row}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        run = choose_run()
        source = st.segmented_control("Explain", list(sources), default="A comment", required=True)
        occlusion = st.toggle("Occlusion", help="Measures each word by deleting it. Exact, but slower.")
    if task.name not in project.run(run).settings.tasks:
        raise WorkbenchError(f'The run "{run}" is older than the task "{task.name}". Train again.')
    if chosen := sources[source](run):
        show(next(own for own in explained(run, *chosen, occlusion) if own.task == task.name))
    show_cautions(run)


st.title("Explain")
if has_runs():
    show_run()
