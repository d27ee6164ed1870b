"""Where a run fails: on slices of the rows, and on HateCheck."""

import streamlit as st

from workbench.analysis.audit.slices import FEWEST_ROWS, Slice, SliceAudit, slice_audit
from workbench.evaluation.results import STACK
from workbench.runs.run import Run
from workbench.ui import session
from workbench.ui.display import COUNT, plain, row_caption, show_comments
from workbench.ui.hatecheck import show_hatecheck
from workbench.ui.run_choice import asked_for_test, choose_run, choose_split, has_runs, show_cautions, with_interval
from workbench.ui.tables import chosen_row, page_of
from workbench.ui.task_form import METRIC_NAMES
from workbench.ui.transfers import progress_bar

project, task = session.project(), session.task()


def show_errors(audit: SliceAudit, chosen: Slice) -> None:
    result, rows, labels = audit.card.result, audit.card.rows, audit.card.result.task.labels
    st.markdown(f"**Errors in “{plain(chosen.title)}”:** {len(chosen.errors):,}")
    listing, comments = st.container(), []
    for place in chosen.errors[page_of(len(chosen.errors), f"errors {chosen.by} {chosen.name}")]:
        row, gold, predicted = int(result.rows[place]), result.gold[place], result.predicted[STACK][place]
        caption = row_caption(rows.ids[row], labels[gold], f"predicted: {labels[predicted]}")
        comments.append((rows.texts.original[row], (), caption))
    with listing:
        show_comments(comments)


def show_slices(run: Run) -> None:
    with (choices := st.container(horizontal=True, vertical_alignment="bottom")):
        split = choose_split()
    if split == "test" and not asked_for_test(run.id):
        return
    with progress_bar() as progress:
        audit = slice_audit(project.workspace, run, task.name, split, progress)
    by = choices.multiselect("Slice by", audit.slicer.ways(), placeholder="Length, the LFs and the columns")
    scores = audit.scores(by)
    slices = [scores.overall, *scores.slices]
    table = [
        {"By": own.by, "Slice": own.name, "Note": own.marks, "Rows": own.rows}
        | {METRIC_NAMES[scores.metric]: with_interval(own.score), "Accuracy": with_interval(own.accuracy)}
        | ({"False alarms": str(own.false_alarms), "Misses": str(own.misses)} if own.misses else {})
        for own in slices
    ]
    place = chosen_row(table, f"slices {run.id} {task.name} {split} {by}", {"Rows": COUNT})
    legend = (
        "The least accurate come first, with 95% intervals. A weak slice is clearly less accurate than all rows, and "
        f"a small one has fewer than {FEWEST_ROWS}. Click a slice to see its errors."
    )
    st.caption(plain(" ".join([legend, *audit.notes])))
    show_errors(audit, slices[min(1, len(scores.slices)) if place is None else place])


st.title("Audit")
if has_runs():
    audited = project.run(choose_run())
    show_cautions(audited.id, bands=False)
    views = {"Slices": show_slices, "HateCheck": show_hatecheck}
    for tab, view in zip(st.tabs(list(views), key="audit-view", on_change="rerun"), views.values(), strict=True):
        if tab.open:
            with tab, session.errors_shown({"--from": "Folder"}):
                view(audited)
