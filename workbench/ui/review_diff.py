"""Text diffs and behavioural diffs on the Review page."""

from collections.abc import Iterable, Sequence
from html import escape

import streamlit as st

from workbench.review import report
from workbench.review.changes import Change
from workbench.review.diff import Diff, TaskDiff
from workbench.ui.display import plain, show_comments

_SHOWN_LINES = 300
_OPEN_FILES = 5
_VERDICTS = "A row is fixed if it gains its gold label or loses a wrong one, and broken if the reverse happens."
_TABLE_STYLE = """<style>
.figures { max-height: 20rem; overflow: auto; }
.figures table { width: 100%; border-collapse: collapse; font-size: 0.875rem; }
.figures :is(th, td) { padding: 0.3rem 0.5rem; border-bottom: 1px solid rgb(128 128 128 / 0.2); text-align: left; }
.figures th { font-weight: 400; opacity: 0.65; }
.figures :is(th, td):nth-child(n + 3) { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }
</style>"""


def show_patches(changes: Sequence[Change]) -> None:
    for change in changes:
        with st.expander(plain(change.path), expanded=len(changes) <= _OPEN_FILES):
            lines = change.patch[:_SHOWN_LINES] or ["(no line of text differs)"]
            st.code("\n".join(lines), language="diff", wrap_lines=True)
            if (more := len(change.patch) - _SHOWN_LINES) > 0:
                st.caption(f"And {report.counted(more, 'more line')}.")


def show_diff(diff: Diff) -> None:
    st.html(_TABLE_STYLE)
    for task in diff.edited:
        _show_task(task)
    if not diff.edited:
        st.caption("The picked files change no LF.")
    for note in diff.notes:
        st.caption(plain(note))


def _show_task(task: TaskDiff) -> None:
    st.subheader(plain(f"Task {task.task}"), anchor=False)
    st.markdown("  \n".join(map(plain, report.outcome(task))), help=_VERDICTS if task.votes_differ else None)
    _table([*report.LF_NAMES, *report.LF_NUMBERS], map(report.lf_cells, task.lfs))
    if warnings := report.warnings(task):
        st.warning("  \n".join(map(plain, warnings)))
    if task.flips and task.flips.rows:
        _table([*report.MOVE_NAMES, *report.MOVE_NUMBERS], report.move_cells(task.flips))
        groups = report.by_verdict(task.flips)
        for tab, examples in zip(st.tabs(list(groups)) if groups else (), groups.values(), strict=True):
            with tab:
                show_comments((example.text, example.spans, report.caption(example)) for example in examples)


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """As HTML, since Streamlit's static table reads cells as Markdown, and its grid cuts long ones off."""
    head = "".join(f"<th>{escape(heading)}</th>" for heading in headings)
    body = "".join(f"<tr>{''.join(f'<td>{escape(cell)}</td>' for cell in row)}</tr>" for row in rows)
    st.html(f'<div class="figures"><table><tr>{head}</tr>{body}</table></div>')
