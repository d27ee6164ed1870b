"""Trains several recipes on the same folds, and shows them side by side."""

import polars as pl
import streamlit as st

from workbench.evaluation.results import notes_for
from workbench.runs.catalogue import Catalogue
from workbench.runs.reuse import reusable_run
from workbench.runs.standings import Standings, TaskStandings
from workbench.ui import model_charts, session
from workbench.ui.display import plain
from workbench.ui.job_progress import follow, show_interruption
from workbench.ui.run_choice import SPLIT_NAMES, TEST_CAUTION, choose_split, with_interval
from workbench.ui.task_form import METRIC_NAMES
from workbench.wording import duration

project, task = session.project(), session.task()
catalogue = Catalogue(project.workspace)


def finished_run(name: str) -> str | None:
    """The run that a comparison would reuse for the recipe."""
    recipe = catalogue.offer(name).recipe if name in catalogue.groups else None
    return manifest.id if recipe and (manifest := reusable_run(project.workspace, recipe)) else None


def offer_comparison(last: Standings | None) -> None:
    usual = [own.name for own in last.recipes if own.name in catalogue.groups] if last else ["label-model", "quick"]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = st.multiselect("Recipes", list(catalogue.groups), usual, help="Gains are against the first.")
        split = choose_split()
    offers = [catalogue.offer(name) for name in names]
    for offer in offers:
        cost = "Trained already." if finished_run(offer.name) else f"Rough cost on two cores: {offer.cost}."
        if offer.fault:
            st.error(session.readable(offer.fault))
        else:
            st.caption(f"**{plain(offer.name)}:** {plain(offer.description)} {cost}")
    if split == "test":
        st.info(TEST_CAUTION)
    ready = len(offers) > 1 and all(offer.recipe for offer in offers)
    if st.button("Compare", type="primary", icon=":material/play_arrow:", disabled=not ready):
        project.jobs.compare(names, split)
        st.rerun()


def show_scores(standings: Standings, own: TaskStandings) -> None:
    metric, scores = METRIC_NAMES[own.metric], own.scores.values()
    table = {
        "Recipe": list(own.scores),
        metric: [with_interval(one.score) for one in scores],
        f"Gain over {standings.recipes[0].name}": [with_interval(one.gain, signed=True) for one in scores],
        "Training": [duration(entrant.seconds) for entrant in standings.recipes],
    }
    left, right = st.columns([3, 2], gap="medium")
    left.dataframe(table, hide_index=True, height="content")
    with right:
        ranges = 100 * pl.DataFrame([vars(one.score) for one in scores]).rename({"value": "score"})
        model_charts.show_intervals(ranges.with_columns(system=pl.Series(list(own.scores))), metric)
    basis = f"On {own.rows:,} rows, with 95% intervals. A gain whose interval spans zero may be chance."
    st.caption(plain(" ".join([basis, *notes_for(task.name, project.settings.tasks, standings.notes)])))


def offer_runs(standings: Standings) -> None:
    kept = project.runs.ids()
    if runs := {entrant.run: entrant.name for entrant in standings.recipes if entrant.run in kept}:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            run = st.selectbox("Use the run of", list(runs), format_func=runs.__getitem__, width=220)
            current = run == project.runs.current()
            st.button(
                "Is current" if current else "Make current", disabled=current, on_click=project.runs.pin, args=(run,)
            )


def show_standings(standings: Standings) -> None:
    st.subheader(f"{SPLIT_NAMES[standings.split]}, {standings.created.astimezone():%Y-%m-%d %H:%M}", anchor=False)
    if not all(finished_run(entrant.name) for entrant in standings.recipes):
        st.warning("The data, LFs, settings, recipes or runs have changed since this comparison.")
    if task.name in standings.tasks:
        show_scores(standings, standings.tasks[task.name])
    else:
        st.info(plain(f'The comparison has no gold labels of "{task.name}" to score.'))
    offer_runs(standings)


st.title("Compare")
job, last = project.jobs.status(), Standings.latest(project.root)
if job and job.state == "running":
    follow()
else:
    with session.errors_shown():
        offer_comparison(last)
    if job and job.compares and not (last and last.created.timestamp() > job.began):
        show_interruption(job)
    if last:
        show_standings(last)
