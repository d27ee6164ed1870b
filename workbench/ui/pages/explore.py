"""Search and filter the rows of train, and turn a search into an LF."""

from typing import Any

import streamlit as st

from workbench.analysis.search import Found, Query
from workbench.ui import findings, session
from workbench.ui.display import plain
from workbench.ui.transfers import progress_bar

PAGE_SIZE = 25

inspector, task = session.project().inspector, session.task()


def choose(title: str, options: dict[str, dict[str, Any]], help: str | None = None) -> dict[str, Any]:
    """A filter. Each option stands for some fields of the query."""
    chosen = st.selectbox(
        title,
        list(options),
        index=None,
        placeholder="Any",
        key=f"explore/{task.name}/{title}",
        help=help,
        disabled=not options,
        persist_state="session",
    )
    return options.get(chosen or "", {})


def ask() -> Query:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        box = st.container()
        regex = st.toggle("Regex", key="explore/regex", persist_state="session")
        match_case = st.toggle("Match case", key="explore/case", disabled=not regex, persist_state="session")
    hint = (
        r"A Python pattern, such as !{3,}|\d{5}"
        if regex
        else "Words or phrases between commas. * stands for any letters"
    )
    text = box.text_input(
        "Search", key="explore/text", placeholder=hint, icon=":material/search:", persist_state="session"
    )

    gold: dict[str, dict[str, Any]] = {f"Is {label}": {"gold": label} for label in task.labels}
    gold |= {"Has one": {"has_gold": True}, "Has none": {"has_gold": False}}
    votes = {"No vote": {"votes": "none"}, "Conflict": {"votes": "conflict"}, "Some vote": {"votes": "some"}}
    votes |= {f"Together say {label}": {"combined": label} for label in task.labels}
    predictions = {f"Is {label}": {"predicted": label} for label in task.labels}
    predictions |= {"Differs from gold": {"differs_from": "gold"}, "Differs from the LFs": {"differs_from": "lfs"}}
    has_run = inspector.has_run(task.name)
    with st.container(horizontal=True):
        filters = dict(choose("Gold label", gold))
        filters |= choose("Votes", votes)
        filters |= choose("LF", {name: {"lf": name} for name in inspector.votes(task.name).names})
        about_run = "The current run's, out of fold on gold rows." if has_run else "Train a model to filter by it."
        filters |= choose("Prediction", predictions if has_run else {}, about_run)
    return Query(text, regex, match_case, **filters)


def summarise(found: Found) -> None:
    st.markdown(f"**{len(found.rows):,} of {found.total:,} rows** ({len(found.rows) / max(found.total, 1):.1%})")
    if judged := sum(found.gold.values()):
        shares = (f"{count:,} {label} ({count / judged:.0%})" for label, count in found.gold.items() if count)
        st.caption(plain(f"Gold labels: {', '.join(shares)}"))
    if found.uncovered < len(found.rows):
        counts = (f"{count:,} for {label}" for label, count in found.voted.items() if count)
        st.caption(plain(f"Votes: {', '.join(counts)}, {found.uncovered:,} without one"))


def offer_lf(query: Query, found: Found) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", horizontal_alignment="right"):
        label = st.selectbox("An LF that votes", task.labels, task.index(found.leaning), width=130)
        name = st.text_input("Name", placeholder=inspector.propose(task.name, query, label).name, width=130)
        proposal = inspector.propose(task.name, query, label, name)
        about = "It votes on every row that the search text finds. The filters are no part of it."
        if st.button("Open as draft", type="primary", help=about):
            findings.draft(task.name, proposal)
        if st.button("Save as LF", help=about):
            findings.save(task.name, proposal)


def show(query: Query, found: Found) -> None:
    listing = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        # A new query gets a new key, and so starts on its first page.
        page = st.pagination(-(-len(found.rows) // PAGE_SIZE), key=f"explore/page/{hash((query, len(found.rows)))}")
        shuffled = st.toggle("Random order", key="explore/shuffled", persist_state="session")
    with listing:
        findings.show_rows(inspector.show(task.name, found, found.page(page, PAGE_SIZE, shuffled)))


st.title("Explore")
query = ask()
with progress_bar() as progress:
    found = inspector.search(task.name, query, progress)
left, right = st.columns([2, 3])
with left.container(gap="xxsmall"):
    summarise(found)
if query.proposal:
    with right, session.errors_shown():
        offer_lf(query, found)
if len(found.rows):
    show(query, found)
else:
    st.info("No row matches. Loosen a filter, or put * around a word to find it inside others.")
