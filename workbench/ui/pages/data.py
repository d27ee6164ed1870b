"""What the rows look like, what to do next, and the settings of tasks and folds."""

import streamlit as st

from workbench.analysis.overview import Overview
from workbench.data.columns import find_column
from workbench.data.labels import labels_in
from workbench.errors import WorkbenchError
from workbench.review.report import counted
from workbench.ui import session
from workbench.ui.display import plain, show_comments
from workbench.ui.model_charts import show_balance, show_lengths
from workbench.ui.navigation import link
from workbench.ui.task_form import aims, new_task

project, task = session.project(), session.task()
rows = project.workspace.split().rows


def first_steps(has_gold: bool) -> None:
    with st.container(border=True):
        st.subheader("Write your first labeling function")
        st.write(
            "A labeling function (LF) is a rule that votes for a label: a word list, a pattern, some emoji. "
            "It may be rough. A dozen of them label enough rows to train a model that goes beyond them."
        )
        link("explore", f"Search for a word that gives “{plain(task.labels[-1])}” away, and turn the search into an LF")
        link("write", "Or write an LF directly, and see its matches as you go")
        link("suggestions", "Or let the gold labels suggest words" if has_gold else "Or start from the frequent words")
        if not has_gold:
            link("label", "Label a hundred random rows when you want to know how good the LFs are")


def show_quality(overview: Overview) -> None:
    duplicates = overview.duplicates
    for (first, second), count in overview.shared.items():
        st.warning(f"{first.title()} and {second} share {count:,} of their texts, which flatters scores on {second}.")
    if len(overview.rows) > 1 and not overview.shared:
        st.caption("The splits have no text in common.")
    if duplicates.disputed:
        st.warning(f"The copies of {counted(duplicates.disputed, 'repeated text')} have different gold labels.")
    if duplicates.commonest:
        with st.expander("The most repeated texts"):
            st.caption("Equal texts always share a fold.")
            show_comments((text[:500], (), f"{count:,} times") for text, count in duplicates.commonest)


def settings_form() -> None:
    data, changes = project.settings.data, dict[tuple[str, ...], object]()
    with st.form(f"settings-{task.name}", border=False):
        with st.container(horizontal=True):
            chosen = aims(task.name, task.labels, task.metric, task.share)
            changes |= {("tasks", task.name, key): value for key, value in chosen.items()}
            for role, now, purpose in (
                ("time", data.time, "Folds are then blocks of time."),
                ("group", data.group, "A thread or an author, whose rows share a fold."),
            ):
                columns = spare_columns()
                name = find_column(columns, now or "")
                picked = st.multiselect(
                    f"{role.title()} column", columns, name, max_selections=1, placeholder="None", help=purpose
                )
                changes["data", role] = picked[0] if picked else None
        if st.form_submit_button("Save"):
            project.configure(changes)
            st.toast("Saved the settings.")
            st.rerun()


def offer_removal() -> None:
    with st.popover("Remove the task"):
        st.caption("Only its settings go. Its gold labels stay, and count again for a new task of the same name.")
        if st.button(plain(f"Remove {task.name}"), type="primary"):
            project.configure({("tasks", task.name): None})
            st.rerun()


def task_form() -> None:
    st.caption("All tasks are trained together, so a new one needs LFs or gold labels before the next run.")
    column = st.selectbox("Gold label column", spare_columns(), None, placeholder="None", width=300)
    name, table = new_task(f"new-{column}", column, labels_in(rows.columns[column]) if column else ())
    if st.button("Add the task"):
        if name in project.settings.tasks:
            raise WorkbenchError(f'There is a task "{name}" already. Choose another name.')
        project.configure({("tasks", name): table})
        st.toast(f"Added the task {plain(name)}. Choose it in the sidebar.")
        st.rerun()


def spare_columns() -> list[str]:
    return [name for name in rows.columns.columns if name != rows.texts.original.name]


st.title("Data")
overview = project.overview(task.name)
gold = sum(overview.balance["train"].values())
lfs = sum(lf.task.name == task.name for lf in project.workspace.loaded().lfs)
if not lfs:
    first_steps(gold > 0)

figures = {f"{name.title()} rows": count for name, count in overview.rows.items()}
figures |= {"Gold labels in train": gold, "Repeated rows": overview.duplicates.copies, "LFs": lfs}
for place, (name, count) in zip(st.columns(len(figures)), figures.items(), strict=True):
    place.metric(name, f"{count:,}")

left, right = st.columns(2, gap="large")
with left:
    st.subheader("Label balance")
    if any(any(counts.values()) for counts in overview.balance.values()):
        st.caption("The test split's labels stay hidden." if "test" in overview.rows else "Of the gold labels.")
        show_balance({str(name): counts for name, counts in overview.balance.items()})
    else:
        st.caption("No row has a gold label yet. LFs can train a model without any.")
with right:
    lengths = overview.lengths
    st.subheader("Lengths")
    st.caption(f"Median {lengths.median:,} characters, longest {lengths.longest:,}, {lengths.empty:,} empty.")
    show_lengths(lengths.histogram)
show_quality(overview)

first_rows, settings, another = st.tabs(["First rows", "Settings", "Add a task"])
first_rows.dataframe(rows.columns.head(100), hide_index=True, height=280)
with settings, session.errors_shown():
    settings_form()
    if not lfs and len(project.settings.tasks) > 1:
        offer_removal()
with another, session.errors_shown():
    task_form()
