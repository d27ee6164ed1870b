"""All LFs of a task side by side: their worth, their overlaps and what is wrong with them."""

from pathlib import Path

import polars as pl
import streamlit as st

from workbench.analysis.flags import Flag
from workbench.analysis.shift import Shift
from workbench.analysis.worth import Without, Worth
from workbench.ui import session
from workbench.ui.display import plain, points
from workbench.ui.drafts import edit_lf
from workbench.ui.navigation import link
from workbench.ui.overlap_map import MOST_LFS, overlap_map
from workbench.ui.task_form import METRIC_NAMES
from workbench.ui.transfers import progress_bar

project, task = session.project(), session.task()
inspector = project.inspector

FLAGS_WITHOUT_SCROLLING = 8
NUMBERS = {
    "Coverage": ("%.1f%%", "The share of rows that it votes on."),
    "Alone": ("%,d", "The rows on which no other LF votes."),
    "Conflicts": ("%,d", "The rows on which another LF votes another label."),
    "Precision": ("%.0f%%", "On the rows with a gold label, without those from a targeted queue."),
    "Weight": ("%.2f", "The log-odds that its vote carries in the label model, which sees no gold labels."),
    "In run": ("%.2f", "Its weight in the current run's stack. Blank if it has changed since."),
    "Without": ("%.1f", f"The quick model's cross-validated {METRIC_NAMES[task.metric]} without this LF."),
    "Gain": ("%+.1f", "The score with it, less that without. Optimistic, since its author saw these rows."),
}


def table_row(worth: Worth, without: Without | None, flags: list[Flag]) -> dict[str, object]:
    lf = worth.statistics
    return {
        "LF": lf.name,
        "Label": lf.label or "any",
        "Kind": lf.kind,
        "Coverage": 100 * lf.coverage,
        "Alone": lf.votes - lf.overlaps,
        "Conflicts": lf.conflicts,
        "Precision": None if lf.precision is None else 100 * lf.precision,
        "Weight": worth.weight,
        "In run": worth.run_weight,
        "Without": without and 100 * without.score,
        "Gain": without and 100 * without.gain.value,
        "95% interval": without and points(without.gain.low, without.gain.high, signed=True),
        "Flags": ", ".join(dict.fromkeys(flag.kind for flag in flags if flag.lf == lf.name)) or None,
    }


def show_table(worths: list[Worth], flags: list[Flag]) -> None:
    scores = inspector.known_scores(task.name)
    rows = [table_row(worth, scores.get(worth.statistics.name), flags) for worth in worths]
    table = pl.DataFrame(rows, infer_schema_length=None)
    st.dataframe(
        table.select(column for column in table if column.null_count() < len(table)),
        column_config={
            name: st.column_config.NumberColumn(format=form, help=about) for name, (form, about) in NUMBERS.items()
        },
        height="content" if len(table) <= 25 else 700,
        placeholder="",
    )


def show_flags(flags: list[Flag]) -> None:
    listing = st.container(height=260, gap="xsmall") if len(flags) > FLAGS_WITHOUT_SCROLLING else st
    for number, flag in enumerate(flags):
        with listing.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.markdown(f":orange-badge[{flag.kind}] **{plain(flag.lf)}:** {plain(flag.message)}", width="stretch")
            if st.button("Open", type="tertiary", icon=":material/edit:", key=f"inspect/open/{number}"):
                edit_lf(task.name, flag.lf)


def show_overlaps() -> None:
    overlaps = inspector.overlaps(task.name, MOST_LFS)
    if not overlaps:
        st.caption("No two LFs vote on the same row.")
        return
    cut = f" It shows the {MOST_LFS} LFs that overlap most." if len(names) > MOST_LFS else ""
    st.caption(
        "Of the rows that the LF on the left votes on, the share where the one on top votes too: "
        f"blue for the same label, red for another.{cut}"
    )
    st.altair_chart(overlap_map(overlaps), width="content")


def compare_files() -> list[Shift]:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        path = st.text_input("Another file", placeholder="A path, such as data/this_week.csv", width=420).strip()
        test = bool(project.settings.data.test) and st.toggle("The test split", help="Its texts, never its labels.")
    shifts = inspector.shifts(task.name)
    with session.errors_shown():
        shifts = inspector.shifts(task.name, Path(path) if path else None, test)
    if not shifts:
        st.caption("Train is one file, and there is no dev split. Name a file to see whether the LFs carry over to it.")
        return shifts
    table = pl.DataFrame(
        {
            "LF": shift.lf,
            "File": shift.file,
            "There": 100 * shift.coverage,
            "In train": 100 * shift.train_coverage,
            "Flag": "shifted" if shift.flagged else "",
        }
        for shift in sorted(shifts, key=lambda shift: (not shift.flagged, -abs(shift.coverage - shift.train_coverage)))
    )
    st.dataframe(
        table, column_config=dict.fromkeys(["There", "In train"], st.column_config.NumberColumn(format="%.1f%%"))
    )
    return shifts


def offer_scores(lfs: int) -> None:
    if not inspector.has_gold(task.name):
        st.caption("Precision and the score without each LF need gold labels. Give some under Label.")
    elif len(inspector.known_scores(task.name)) < lfs and st.button(
        "Score without each LF", help="Cross-validates the quick model once per LF, and flags the harmful ones."
    ):
        with progress_bar() as progress:
            inspector.scores_without(task.name, progress)
        st.rerun()


head = st.container(horizontal=True, vertical_alignment="center")
head.title("Inspect")
if not inspector.votes(task.name).lfs:
    st.info("This task has no LFs yet.")
    link("suggestions", "Take one from the suggestions")
    link("explore", "Make one of a search")
    st.stop()

names = inspector.votes(task.name).names
if name := head.selectbox(
    "LF", names, None, placeholder="Open an LF on Write", label_visibility="collapsed", width=380
):
    edit_lf(task.name, name)
actions, notices, table = st.container(), st.container(gap="xsmall"), st.empty()
flags = inspector.flags(task.name)
if "inspect/weighed" not in st.session_state:  # the first fit loads Snorkel, which the table need not wait for
    with table:
        show_table(inspector.worths(task.name, weighed=False), flags)
with st.spinner("Fitting the label model"):
    worths, st.session_state["inspect/weighed"] = inspector.worths(task.name), True
with table:
    show_table(worths, flags)
st.subheader("Overlaps and conflicts")
show_overlaps()
st.subheader("Coverage in other files")
# Other files may take a while to read, so their flags join a table that is already there.
if (all_flags := inspector.flags(task.name, compare_files())) != flags:
    with table:
        show_table(worths, all_flags)
with notices:
    show_flags(all_flags)
with actions:
    offer_scores(len(worths))
