"""What the draft would do: its figures, and the score change that follows them."""

from concurrent.futures import Future

import streamlit as st

from workbench.analysis.editor import SAMPLE_ROWS
from workbench.analysis.examples import failing
from workbench.analysis.preview import Preview
from workbench.analysis.score_change import ScoreChange
from workbench.errors import WorkbenchError
from workbench.labeling.base import LabelingFunction, TextLF
from workbench.labeling.kinds.scored import ScoredLF
from workbench.ui import session
from workbench.ui.display import plain, points
from workbench.ui.drafts import Sheet
from workbench.ui.write.rows import show_rows
from workbench.wording import quoted

_SCORED_UNASKED = 200_000  # rows; beyond that, cross-validation would slow the app for minutes
_SCORE = "Score change"
_SCORE_HELP = (
    "The quick model's cross-validated score with this LF, less that without it, with a 95% interval. "
    "It is optimistic, since you have seen the rows that it is measured on."
)


def show_preview(sheet: Sheet, lf: LabelingFunction) -> None:
    editor, total = session.project().editor, len(session.project().workspace.split().rows)
    rows = _sample_size(lf, total)
    if isinstance(lf, ScoredLF) and sheet.aside.get("model") != lf.model:
        st.info("The preview downloads the model if need be and runs it, so it waits for you to ask.")
        st.button("Run the model", on_click=sheet.aside.update, kwargs={"model": lf.model})
        return
    with st.spinner("Applying the LFs", show_time=True):
        preview = editor.preview(sheet.draft if lf.kind != "python" else lf, rows)
    if preview.others.skipped:
        st.warning(plain(f"Left out, since they fail: {quoted(preview.others.skipped, 'and')}. Open them to see why."))
    coverage, precision, score = st.columns(3)
    with coverage:
        _figure("Coverage", _percent(preview.coverage), f"{len(preview.voted):,} of {len(preview.rows):,} rows")
    with precision:
        _show_precision(preview)
    _show_overlap(preview)
    if isinstance(lf, TextLF):
        for key, texts in failing(lf).items():
            if texts:
                verb = "does not match" if key == "matches" else "does not ignore"
                st.warning(plain(f"It {verb} {quoted(texts, 'and', most=3)}, so it would fail its check."))
    show_rows(sheet, preview)
    with score:
        _show_score(preview)


def _sample_size(lf: LabelingFunction, total: int) -> int | None:
    least = SAMPLE_ROWS.get(lf.kind, total)
    if least >= total:
        return None
    sizes = {f"{size:,} random rows": size for size in (least, least * 10) if size < total} | {f"All {total:,}": total}
    return sizes[st.radio("Preview on", list(sizes), horizontal=True, key=f"write-sample {lf.kind}")]


def _show_precision(preview: Preview) -> None:
    if (precision := preview.precision) is None:
        _figure("Precision", "–", "no gold label on its rows")
        return
    chance = "" if preview.chance is None else f" · chance {preview.chance:.0%}"
    about = "The share of its votes that gold labels confirm, with a 95% interval. Targeted queues' labels don't count."
    _figure("Precision", f"{precision.value:.0%}", f"{precision.low:.0%} to {precision.high:.0%}{chance}", about)


def _show_overlap(preview: Preview) -> None:
    if not len(preview.voted):
        return
    line = f"No other LF covers **{len(preview.groups['new']):,}** of its rows."
    if nearest := preview.nearest:
        line += f" Nearest LF: **{plain(nearest.name)}**, {nearest.similarity:.0%} alike."
    st.markdown(
        line, help="Alike: the rows that both vote on, as a share of those that either does." if nearest else None
    )


def _show_score(preview: Preview) -> None:
    """Asks for it in the background and looks again now and then, so that nothing else waits."""
    scored, future = st.session_state.get("write-score", (None, None))
    if scored != preview.version:
        if future:
            future.cancel()
        st.session_state.pop("write-score", None)
        if reason := _why_no_score(preview):
            _figure(_SCORE, "–", reason, _SCORE_HELP)
            return
        if len(preview.rows) > _SCORED_UNASKED and not st.button("Work out the score change", help=_SCORE_HELP):
            return
        future = session.project().editor.score_change(preview)
        st.session_state["write-score"] = preview.version, future
    if future.done():
        _show_change(future)
    else:
        st.fragment(_await, run_every=0.5)(future)


def _why_no_score(preview: Preview) -> str | None:
    if not preview.has_gold:
        return "needs gold labels"
    if preview.sample is not None:
        return "needs a preview on all rows"
    return None if len(preview.voted) else "it never votes"


def _await(future: Future[ScoreChange | None]) -> None:
    if future.done() and st.session_state.get("write-awaited") is future:
        st.rerun()  # only a run of the whole page ends the polling
    st.session_state["write-awaited"] = future
    _figure(_SCORE, "…", "cross-validating", _SCORE_HELP)


def _show_change(future: Future[ScoreChange | None]) -> None:
    try:
        change = future.result()
    except WorkbenchError as error:
        _figure(_SCORE, "–", plain(str(error)), _SCORE_HELP)
        return
    if change is None:
        _figure(_SCORE, "–", "needs more gold labels", _SCORE_HELP)
        return
    gain = change.gain
    about = f"From {points(change.without, change.with_it)}. {_SCORE_HELP}"
    _figure(_SCORE, points(gain.value, signed=True), f"{points(gain.low, gain.high, signed=True)} · optimistic", about)


def _figure(label: str, value: str, note: str, about: str | None = None) -> None:
    with st.container(gap=None):
        st.metric(label, value, help=about)
        st.caption(note)


def _percent(share: float) -> str:
    return f"{share:.2%}" if 0 < share < 0.001 else f"{share:.1%}"
