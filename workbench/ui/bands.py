"""The view that tries out a task's bands and saves them."""

from typing import Any

import streamlit as st

from workbench.analysis.scorecard import Scorecard
from workbench.config import SETTINGS_FILE, Bands, Task
from workbench.evaluation.cutoffs import DEFAULT_RECALL
from workbench.evaluation.decisions import Decisions
from workbench.evaluation.tradeoff import Tradeoff
from workbench.runs.evaluating import OUT_OF_FOLD
from workbench.ui import session
from workbench.ui.display import plain
from workbench.ui.model_charts import show_tradeoff

_MODES = {
    "Precision target": ("precision", "recall"),
    "Review budget": ("review",),
    "Both": ("precision", "review"),
}
_TARGETS = {  # the title, and the value to start from
    "precision": ("Precision: at least this % of hidden comments are flagged", 0.9),
    "recall": ("Recall: at least this % of flagged comments are hidden or reviewed", DEFAULT_RECALL),
    "review": ("Budget: at most this % of comments go to review", 0.1),
}


def show_bands(card: Scorecard, split: str) -> None:
    project, task = session.project(), session.task()
    run, saved = project.run(card.run), project.settings.bands.get(task.name)
    left, right = st.columns(2, gap="large")
    with left:
        if split == "test":
            st.caption("The test split only checks saved bands. Choose another split to set them.")
        targets = saved if split == "test" else _chosen(task, saved)
        if targets is None:
            return
        cutoffs = run.cutoffs({task.name: targets})[task.name]
        decisions = Decisions(cutoffs, card.result, split == OUT_OF_FOLD)
        for note in decisions.warnings:
            st.warning(plain(note))
        if split != "test":
            _offer_saving(task, targets, saved)
    with right:
        st.dataframe(decisions.band_table(), hide_index=True)
        st.dataframe(decisions.measure_table(), hide_index=True)
    if cutoffs.rows:
        show_tradeoff(Tradeoff.of(run.out_of_fold[task.name], cutoffs.flagged).curve(), cutoffs.allow, cutoffs.hide)
        st.caption(
            f"On the {cutoffs.rows:,} out-of-fold rows that the cut-offs come from, so only a dev split can check "
            "them. Risk is the probability of a flagged label. Grey is the review band, with allow to its left and "
            "hide to its right. The orange area reaches down to the precision that the rows vouch for."
        )


def _chosen(task: Task, saved: Bands | None) -> Bands | None:
    key = f"bands-{task.name}-{saved!r}"  # so that the widgets follow an edit of the file
    mode = "Precision target" if not saved or saved.review is None else "Both" if saved.precision else "Review budget"
    mode = st.segmented_control("Set by", list(_MODES), default=mode, required=True, key=f"{key}-mode")
    # The order of more than two labels does not tell which are harmless.
    values: dict[str, Any] = {"flagged": saved.flagged if saved else task.labels[1:] if len(task.labels) == 2 else []}
    for name in _MODES[mode]:
        title, default = _TARGETS[name]
        start = default if (own := getattr(saved, name, None)) is None else own
        low, high = min(0.0 if name == "review" else 50.0, 100 * start), max(99.5, 100 * start)
        values[name] = round(st.slider(title, low, high, 100.0 * start, 0.5, "%g", key=f"{key}-{name}") / 100, 6)
    if len(task.labels) > 2:
        values["flagged"] = st.multiselect("Flagged labels", task.labels, values["flagged"], key=f"{key}-flagged")
        if not 0 < len(values["flagged"]) < len(task.labels):
            st.info("Choose the labels that call for hiding: some, but not all.")
            return None
    return Bands(**values)


def _offer_saving(task: Task, targets: Bands, saved: Bands | None) -> None:
    project, row = session.project(), st.container(horizontal=True)
    if row.button("Save bands", type="primary", disabled=targets == saved):
        project.set_bands(task.name, **targets.model_dump(mode="json"))
        st.rerun()
    if saved and row.button("Remove bands"):
        project.set_bands(task.name)
        st.rerun()
    column = f"the column {task.name}_band"
    state = f"These bands are saved in {SETTINGS_FILE}, and exports have {column}."
    st.caption(plain(state if targets == saved else f"Saving needs no training, and gives exports {column}."))
