"""Scores a run, shows where it errs, and compares it with another."""

from collections.abc import Callable

import polars as pl
import streamlit as st

from workbench.analysis.scorecard import Scorecard
from workbench.arrays import Ints
from workbench.evaluation.curves import calibration, commonest_error, confusion, precision_recall
from workbench.evaluation.results import STACK
from workbench.evaluation.scores import Estimate
from workbench.runs.evaluating import OUT_OF_FOLD
from workbench.ui import model_charts, session
from workbench.ui.bands import show_bands
from workbench.ui.display import COUNT, plain, points, row_caption, show_comments, voters
from workbench.ui.navigation import link
from workbench.ui.run_choice import asked_for_test, choose_run, choose_split, has_runs, show_cautions, with_interval
from workbench.ui.tables import page_of
from workbench.ui.task_form import METRIC_NAMES
from workbench.ui.transfers import progress_bar

_SYSTEMS = {
    STACK: "Stack",
    "label_model": "Label model",
    "svc": "SVC",
    "bert": "BERT",
    "combined": "Combined",
    "vote": "Baseline: vote",
    "no_lfs": "Baseline: no LFs",
}

project, task = session.project(), session.task()


def scored(run: str, split: str) -> Scorecard:
    with progress_bar() as progress:
        return project.scorecard(task.name, split, run, progress)


def show_scores(card: Scorecard) -> None:
    metric, systems = card.summary["metric"], card.summary["scores"]
    names = [_SYSTEMS.get(system, system) for system in systems]
    ranges = [(scores[metric], *scores["interval"]) for scores in systems.values()]
    table = {
        "Model": names,
        METRIC_NAMES[metric]: [with_interval(Estimate(*own)) for own in ranges],
        "The stack gains": [
            with_interval(Estimate(**own["stack_gain"]), signed=True) if "stack_gain" in own else ""
            for own in systems.values()
        ],
    }
    left, right = st.columns([3, 2], gap="medium")
    left.dataframe(table, hide_index=True)
    with right:
        scaled = 100 * pl.DataFrame(ranges, ["score", "low", "high"], orient="row")
        model_charts.show_intervals(scaled.with_columns(system=pl.Series(names)), METRIC_NAMES[metric])
    basis = (
        f"Calibration error {card.summary['calibration_error']:.3f}. On {card.summary['rows']:,} rows, with 95% "
        "intervals. Gains are paired, and one whose interval spans zero may be chance."
    )
    st.caption(plain(" ".join([basis, *card.notes, card.baseline_note])))


def show_other_metrics(card: Scorecard) -> None:
    metrics = METRIC_NAMES | {"precision": "Macro precision", "recall": "Macro recall"}
    rows = [
        {"Model": _SYSTEMS.get(system, system)} | {name: points(own[key]) for key, name in metrics.items()}
        for system, own in card.summary["scores"].items()
    ]
    st.dataframe(rows, hide_index=True)
    st.caption("The stack, by label.")
    st.dataframe(card.result.label_table(), hide_index=True)


def show_rows(card: Scorecard, rows: Ints, caption: Callable[[int], str], key: str) -> None:
    """A page of `rows`. `caption` takes a place among them."""
    if not len(rows):
        st.caption("No rows.")
        return
    source, listing = card.rows, st.container()
    page = page_of(len(rows), f"{key}-{card.run}")
    first, shown = page.start, rows[page]
    votes = [voters(own) or ["no vote"] for own in card.votes(project.run(card.run), shown)]
    with listing:
        show_comments(
            (source.texts.original[row], (), row_caption(source.ids[row], None, caption(first + place), *votes[place]))
            for place, row in enumerate(shown.tolist())
        )


def show_confusion(card: Scorecard) -> None:
    result, counts = card.result, confusion(card.result)
    labels, key = result.task.labels, f"cell-{task.name}-{len(counts)}"
    left, right = (
        st.columns([len(labels) + 1, 5], gap="large") if len(labels) <= 5 else (st.container(), st.container())
    )
    with left:
        st.caption("Rows are gold labels and columns predictions. Click a number to see its comments.")
        table = {"Gold": labels} | {f"→ {label}": column for label, column in zip(labels, counts.T, strict=True)}
        formats = dict.fromkeys(list(table)[1:], COUNT)
        cells = st.dataframe(
            table, hide_index=True, column_config=formats, key=key, on_select="rerun", selection_mode="single-cell"
        )
        link("suggestions", "Find LFs for the errors")
    # Until a cell is clicked, the commonest error is open.
    gold, predicted = commonest_error(counts)
    for row, column in cells.selection.cells:
        if column != "Gold":
            gold, predicted = row, list(table).index(column) - 1
    with right:
        places = card.cell(gold, predicted)
        st.markdown(f"**Gold {plain(labels[gold])}, predicted {plain(labels[predicted])}:** {len(places):,}")
        sureness = result.probabilities[places, predicted]
        show_rows(
            card, result.rows[places], lambda at: f"{sureness[at]:.0%} {labels[predicted]}", f"{gold}-{predicted}"
        )


def show_curves(card: Scorecard) -> None:
    labels = card.result.task.labels
    label = st.selectbox("Label", labels, len(labels) - 1, width=220)
    left, right = st.columns(2, gap="large")
    with left:
        st.caption("Precision and recall as the threshold moves.")
        model_charts.show_precision_recall(precision_recall(card.result, label))
    with right:
        st.caption(
            f"Calibration: the closer to the diagonal, the better. Mean error {card.summary['calibration_error']:.3f}."
        )
        model_charts.show_calibration(calibration(card.result, label))


def show_comparison(card: Scorecard, split: str) -> None:
    if len(project.runs.ids()) < 2:
        st.caption("Change an LF or the recipe and train again, to see here what that changed.")
        return
    other = choose_run("Compare with", besides=card.run)
    if split == "test" and not asked_for_test(other):
        return
    compared, labels = card.against(scored(other, split)), card.result.task.labels
    sides = ("The other run", other, compared.before_score), ("This run", card.run, compared.after_score)
    *places, last = st.columns(3)
    for place, (title, run, score) in zip(places, sides, strict=True):
        place.metric(title, points(score.value))
        current = run == project.runs.current()
        if place.button("Is current" if current else "Make current", key=f"use-{title}", disabled=current):
            project.runs.pin(run)
            st.rerun()
    gain = compared.gain
    last.metric("Gain of this run", points(gain.value, signed=True))
    last.caption(f"95% interval {points(gain.low, gain.high, signed=True)}, on {len(compared.rows):,} rows.")
    changes = {kind: found for kind, found in compared.changes().items() if len(found)}
    if not changes:
        st.caption("Both runs give every row the same label.")
        return
    kind = st.radio(
        "Changed rows", list(changes), format_func=lambda own: f"{len(changes[own]):,} {own}", horizontal=True
    )
    before, after, gold = (column[changes[kind]] for column in (compared.before, compared.after, compared.gold))
    show_rows(
        card,
        compared.rows[changes[kind]],
        lambda at: f"gold: {labels[gold[at]]} · {labels[before[at]]} → {labels[after[at]]}",
        kind,
    )


def show_run() -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        run = choose_run()
        split = choose_split()
    if split == "test" and not asked_for_test(run):
        return
    if split == OUT_OF_FOLD and not any(project.labeler.counts(task.name).values()):
        st.info("Scores and bands need gold labels. Label a hundred random rows or more, then train again.")
        link("label", "Label rows")
        return
    show_cautions(run, bands=False)
    card = scored(run, split)
    show_scores(card)
    views: dict[str, Callable[[], None]] = {
        "Errors": lambda: show_confusion(card),
        "Curves": lambda: show_curves(card),
        "Bands": lambda: show_bands(card, split),
        "All metrics": lambda: show_other_metrics(card),
        "Compare runs": lambda: show_comparison(card, split),
    }
    for tab, view in zip(st.tabs(list(views), key="view", on_change="rerun"), views.values(), strict=True):
        if tab.open:
            with tab, session.errors_shown():
                view()


st.title("Evaluate")
if has_runs():
    show_run()
