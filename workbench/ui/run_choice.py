"""What the pages that use a run have in common."""

import streamlit as st

from workbench.evaluation.scores import Estimate
from workbench.runs.evaluating import OUT_OF_FOLD
from workbench.ui import session
from workbench.ui.display import plain, points
from workbench.ui.navigation import link

SPLIT_NAMES = {"dev": "Dev", OUT_OF_FOLD: "Train, out of fold", "test": "Test"}
TEST_CAUTION = "Score the test split when you are done. Each choice that you make after seeing it flatters the score."


def has_runs() -> bool:
    """If there are none, shows the way to the first."""
    if not (found := bool(session.project().runs.ids())):
        st.info("There is no run yet. The recipe quick trains one in seconds.")
        link("train", "Train a run")
    return found


def choose_run(label: str = "Run", besides: str | None = None) -> str:
    """The current run comes preselected, or else the newest."""
    runs = session.project().runs
    current, ids = runs.current(), [name for name in reversed(runs.ids()) if name != besides]
    names = {name: f"{name} (comparison)" if run and run.comparison else name for name, run in runs.manifests().items()}
    if current:
        names[current] = f"{current} (current)"
    key = f"{label} {current}"  # a selectbox keeps showing the title that was picked
    return st.selectbox(label, ids, ids.index(current) if current in ids else 0, names.__getitem__, key=key, width=380)


def show_cautions(run: str, bands: bool = True) -> None:
    project = session.project()
    for caution in project.cautions(project.run(run), bands=bands):
        st.warning(plain(caution))


def choose_split() -> str:
    """Dev comes preselected if there is one, and test never."""
    data = session.project().settings.data
    splits = [name for name in SPLIT_NAMES if name == OUT_OF_FOLD or getattr(data, name)]
    return st.segmented_control(
        "Scored on", splits, default=splits[0], required=True, format_func=SPLIT_NAMES.__getitem__
    )


def asked_for_test(run: str) -> bool:
    """Whether this tab has asked for the run's test scores."""
    asked: set[str] = st.session_state.setdefault("tested", set())
    if run not in asked:
        st.info(TEST_CAUTION)
        st.button("Score the test split", key=f"test-{run}", on_click=asked.add, args=(run,))
    return run in asked


def with_interval(estimate: Estimate | None, signed: bool = False) -> str:
    if estimate is None:
        return ""
    return f"{points(estimate.value, signed=signed)} ({points(estimate.low, estimate.high, signed=signed)})"
