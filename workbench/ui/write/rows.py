"""The rows behind a preview's figures, each of which can be pinned as an example."""

import polars as pl
import polars.selectors as cs
import streamlit as st

from workbench.analysis.examples import excerpt
from workbench.analysis.preview import Preview, Shown
from workbench.labeling.base import LabelingFunction, TextLF
from workbench.ui import session
from workbench.ui.display import row_caption, show_comments, voters
from workbench.ui.drafts import Sheet

_PAGE = 8
_GROUPS = {
    "right": "Right",
    "wrong": "Wrong",
    "unlabelled": "Unlabelled",
    "new": "Only this LF",
    "conflict": "Disputed",
    "missed": "Missed",
    "below": "Below threshold",
}


def show_rows(sheet: Sheet, preview: Preview) -> None:
    if not len(preview.voted):
        st.info("It votes on no row.")
    entry = _show_entries(preview.entries) if preview.entries is not None and len(preview.voted) else None
    groups = {name: preview.with_entry(rows, entry) if entry else rows for name, rows in preview.groups.items()}
    groups = {name: rows for name, rows in groups.items() if len(rows)}
    if not groups:
        return
    # The choice is kept apart from the widget, whose options change with every count.
    group = sheet.aside.get("group") if sheet.aside.get("group") in groups else next(iter(groups))
    titles = {name: f"{_GROUPS[name]} {len(rows):,}" for name, rows in groups.items()}
    st.pills(
        "Rows",
        list(groups),
        default=group,
        required=True,
        format_func=titles.__getitem__,
        label_visibility="collapsed",
        **session.reacting(
            "write-group", f"{titles} {group}", "write-group", lambda new: sheet.aside.update(group=new)
        ),
    )
    places, view = groups[str(group)], (preview.lf.fingerprint, group, entry)
    page = sheet.aside["page"][1] if sheet.aside.get("page", [None])[0] == view else 0
    page = min(page, (len(places) - 1) // _PAGE)
    for number, row in enumerate(preview.shown(places[page * _PAGE : (page + 1) * _PAGE])):
        _show_row(sheet, preview.lf, row, number)
    if len(places) > _PAGE:
        with st.container(horizontal=True, vertical_alignment="center"):
            for label, turned in (("Previous", page - 1), ("Next", page + 1)):
                beyond = not 0 <= turned * _PAGE < len(places)
                st.button(label, disabled=beyond, on_click=sheet.aside.update, kwargs={"page": (view, turned)})
            st.caption(f"{page * _PAGE + 1:,} to {min((page + 1) * _PAGE, len(places)):,} of {len(places):,}")


def _show_entries(entries: pl.DataFrame) -> str | None:
    """The table of a lexicon's entries. Returns the one whose rows are wanted."""
    judged = ["right", "wrong", "precision"] if entries["precision"].is_not_null().any() else []
    with st.expander("Hits per entry", expanded=True):
        chosen = st.dataframe(
            entries.select("entry", "hits", "alone", *judged).with_columns(cs.float().round(2)),
            height=min(36 + 28 * len(entries), 176),
            row_height=28,
            hide_index=True,
            placeholder="",
            on_select="rerun",
            selection_mode="single-row",
            key=f"write-entries {hash(tuple(entries['entry']))}",  # a selection would outlive a change of rows
            column_config={
                "entry": st.column_config.TextColumn("Entry", help="Tick one to see only its rows."),
                "hits": st.column_config.NumberColumn("Hits", width=55),
                "alone": st.column_config.NumberColumn("Alone", width=55, help="Rows that no other entry matches."),
                "right": st.column_config.NumberColumn("Right", width=55),
                "wrong": st.column_config.NumberColumn("Wrong", width=55),
                "precision": st.column_config.NumberColumn("Precision", width=75, format="percent", step=0.01),
            },
        )
    return next((entries["entry"][row] for row in chosen.selection.rows if row < len(entries)), None)


def _show_row(sheet: Sheet, lf: LabelingFunction, row: Shown, number: int) -> None:
    score = None if row.score is None else f"score {row.score:.2f}"
    with st.container(horizontal=True, wrap=False):
        show_comments([(row.text, row.spans, row_caption(row.id, row.gold, score, *voters(row.others)))])
        if not isinstance(lf, TextLF):
            return
        pin = {"pin": (row.id, row.text)}
        st.button("Pin", type="tertiary", key=f"write-pin {number}", on_click=sheet.aside.update, kwargs=pin)
    if sheet.aside.get("pin") == pin["pin"]:
        _show_pinning(sheet, excerpt(lf, row.text), number)


def _show_pinning(sheet: Sheet, suggested: str, number: int) -> None:
    key = f"write-excerpt {number} {hash(suggested)}"

    def close(as_key: str | None) -> None:
        if sheet.aside.pop("pin", None) and as_key and (text := st.session_state[key].strip()):
            for examples in ("matches", "ignores"):
                kept = [other for other in sheet.draft.values.get(examples, ()) if other != text]
                sheet.set(examples, kept + ([text] if examples == as_key else []))
            sheet.redraw()

    with st.container(border=True):
        st.text_area("Excerpt", suggested, key=key)
        st.caption("It goes into git with the LF. Mentions are masked; remove whatever else is private.")
        with st.container(horizontal=True):
            st.button("Must match", on_click=close, args=("matches",))
            st.button("Must ignore", on_click=close, args=("ignores",))
            st.button("Cancel", type="tertiary", on_click=close, args=(None,))
