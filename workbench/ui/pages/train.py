"""Starts, follows and cancels training, and lists the runs."""

import streamlit as st

from workbench.runs.catalogue import GROUPS, Catalogue, Offer
from workbench.runs.job_status import JobStatus
from workbench.runs.recipe import EVERYDAY_RECIPES
from workbench.runs.store import NEWEST
from workbench.ui import session
from workbench.ui.display import COUNT, plain
from workbench.ui.job_progress import follow, show_interruption
from workbench.ui.navigation import link
from workbench.wording import duration

_OTHER = "another recipe"

project = session.project()
catalogue = Catalogue(project.workspace)


def described(offer: Offer) -> str:
    cost = f" For these rows, roughly {offer.cost} on two cores." if offer.cpu_seconds else ""
    return plain(offer.description + cost)


def choose_other() -> Offer | None:
    names = {name: f"{name} · {GROUPS[group]}" for name, group in catalogue.groups.items() if group != "everyday"}
    if not (name := st.selectbox("Which one", list(names), format_func=names.__getitem__, width=380)):
        return None
    offer = catalogue.offer(name)
    if offer.recipe:
        st.markdown(described(offer))
        if offer.recipe.paper:
            st.caption(plain(offer.recipe.paper))
        if offer.recipe.substitutes:
            st.caption("Unlike the paper:\n" + "".join(f"\n- {plain(line)}" for line in offer.recipe.substitutes))
    return offer


def offer_training() -> None:
    everyday = {name: catalogue.offer(name) for name in sorted(EVERYDAY_RECIPES, key=lambda name: name != "quick")}
    captions = [*map(described, everyday.values()), "One of the project's own, or the system of a published paper."]
    offer = everyday.get(st.radio("Recipe", [*everyday, _OTHER], captions=captions)) or choose_other()
    if offer and offer.fault:
        st.error(session.readable(offer.fault))
    elif offer and offer.encoders:
        st.caption("An encoder is downloaded once, about half a gigabyte, and trains far faster on a GPU.")
    if (
        st.button("Train", type="primary", icon=":material/play_arrow:", disabled=not (offer and offer.recipe))
        and offer
    ):
        project.jobs.start(offer.name)
        st.rerun()


def show_outcome(status: JobStatus) -> None:
    show_interruption(status)
    if status.run and (manifest := project.runs.manifests().get(status.run)):
        st.success(f"Trained the run {plain(manifest.id)} in {duration(manifest.seconds)}.")
        for note in manifest.notes:
            st.caption(plain(note))
        with st.container(horizontal=True):
            link("evaluate", "See its scores")
            link("explain", "Try it on a comment")
            link("export", "Export predictions")


def show_runs() -> None:
    task, current = session.task().name, project.runs.current()
    rows = [
        {"Run": name, "Current": name == current}
        | (
            {
                "Recipe": f"{own.recipe} (comparison)" if own.comparison else own.recipe,
                "Rows": own.rows,
                "Gold labels": own.gold_rows.get(task),
                "Took": duration(own.seconds),
            }
            if own
            else {"Recipe": "cannot be opened"}
        )
        for name, own in reversed(project.runs.manifests().items())
    ]
    st.subheader("Runs")
    st.dataframe(rows, hide_index=True, column_config={"Rows": COUNT, "Gold labels": COUNT}, placeholder="")
    if project.runs.pinned():
        st.caption("The current run is pinned, so a new one does not take its place.")
        st.button("Always use the newest run", on_click=project.runs.pin, args=(NEWEST,))


st.title("Train")
latest = project.jobs.status()
if latest and latest.state == "running":
    follow()
else:
    with session.errors_shown():
        offer_training()
    if latest and not latest.compares:
        show_outcome(latest)
if project.runs.ids():
    show_runs()
