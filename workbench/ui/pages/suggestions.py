"""Ranked candidates for new LFs, and more words for a lexicon."""

from dataclasses import dataclass
from typing import cast

import streamlit as st

from workbench.analysis.search import ShownRow
from workbench.analysis.suggestions.candidates import Candidate, Suggestion, Suggestions
from workbench.analysis.suggestions.mining import Source
from workbench.ui import findings, session
from workbench.ui.display import marked, plain
from workbench.ui.drafts import edit_lf

SOURCES = {
    "uncovered": "Uncovered rows",
    "errors": "The model's errors",
    "lexicon": "More words for a lexicon",
    "starts": "Frequent words",
}
NEW = {
    "uncovered": "that no LF reaches yet",
    "errors": "of this label that the model gets wrong",
    "lexicon": "that the lexicon misses",
}
LIMITS = [20, 50]
WIDTHS = [2.9, 1.6, 2, 5, 1.1, 1]

inspector, task = session.project().inspector, session.task()
lf_count = len(inspector.votes(task.name).lfs)


@dataclass(frozen=True)
class Request:
    source: str
    label: str
    lexicon: str | None = None
    """The LF whose lexicon gets the candidates, in place of a new LF."""

    def open(self, candidates: list[Candidate], name: str = "") -> None:
        if self.lexicon:
            edit_lf(task.name, self.lexicon, [entry for candidate in candidates for entry in candidate.entries])
        else:
            findings.draft(task.name, inspector.propose(task.name, candidates, self.label, name))

    def key(self, *widget: str) -> str:
        """A new LF changes the keys, which clears the ticks and the name."""
        return "/".join(["suggestions", task.name, str(lf_count), self.source, self.lexicon or self.label, *widget])


def ask() -> Request:
    lexicons = {lf.name: lf for lf in inspector.lexicon_lfs(task.name)}
    judging = inspector.basis(task.name) != "nothing"
    possible = {"uncovered": judging, "errors": inspector.has_gold(task.name), "lexicon": lexicons, "starts": True}
    sources = [source for source in SOURCES if possible[source]]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        source = st.segmented_control(
            "From",
            sources,
            default=sources[0],
            required=True,
            format_func=SOURCES.__getitem__,
            key=f"suggestions/{task.name}/source/{judging}",
            persist_state="session",
        )
        if source == "lexicon":
            name = st.selectbox(
                "LF", list(lexicons), width=220, key=f"suggestions/{task.name}/lexicon", persist_state="session"
            )
            return Request(source, lexicons[name].label, name)
        key = f"suggestions/{task.name}/label"
        return Request(source, st.selectbox("To vote", task.labels[::-1], width=220, key=key, persist_state="session"))


def find(request: Request, limit: int) -> Suggestions:
    if request.lexicon:
        return inspector.more_words(task.name, request.lexicon, limit)
    if request.source == "starts":
        return inspector.starts(task.name, limit)
    return inspector.suggest(task.name, request.label, cast(Source, request.source), limit)


def explanation(request: Request, found: Suggestions) -> str:
    counted = f"Counts are of {found.rows:,} distinct texts."
    if found.base_rate is None:
        return (
            "These words and patterns are frequent, and each marks out a kind of text. Read the examples of one: "
            f'if they are all "{request.label}", make it an LF. The suggestions then learn from its votes. {counted}'
        )
    random = f"Voting at random would reach {found.base_rate:.0%}. {counted}"
    if found.basis == "gold":
        return f"Precision is by gold labels, on rows that the candidate was not mined from. {random}"
    return (
        "With few gold labels, agreement is with the label model's confident rows, on rows that the candidate was "
        f"not mined from. It says little about the new rows, so read the examples. {random}"
    )


def offer_together(request: Request, ticked: list[Candidate]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        if request.lexicon:
            if st.button("Add ticked to the lexicon", type="primary", disabled=not ticked):
                request.open(ticked)
            return
        name = st.text_input(
            "Name", key=request.key("name"), placeholder="Name (optional)", label_visibility="collapsed", width=180
        )
        if st.button("Open ticked as one draft", type="primary", disabled=not ticked):
            request.open(ticked, name)
        if st.button("Save ticked as one LF", disabled=not ticked):
            findings.save(task.name, inspector.propose(task.name, ticked, request.label, name))


def show_head(request: Request, found: Suggestions) -> None:
    name, reach, quality, example, *_ = st.columns(WIDTHS)
    name.caption("Candidate")
    if request.source == "starts":
        reach.caption("Rows")
    else:
        reach.caption("New / rows", help=f"Of all rows that it matches, the new ones are those {NEW[request.source]}.")
        quality.caption("Precision" if found.basis == "gold" else "Agreement")
    example.caption("Example")


def show(request: Request, item: Suggestion, examples: list[ShownRow]) -> bool:
    """Returns whether the candidate is ticked."""
    candidate = item.candidate
    name, reach, quality, example, more, action = st.columns(WIDTHS, vertical_alignment="center")
    ticked = bool(candidate.entries) and name.checkbox(plain(candidate.title), key=request.key("tick", candidate.text))
    if not candidate.entries:  # a pattern cannot join a lexicon
        name.markdown(f":small[:material/regular_expression: &nbsp;*{plain(candidate.title)}*]")
    reach.text(f"{item.new:,} / {item.hits:,}" if item.label else f"{item.hits:,}")
    if item.precision is not None:
        quality.markdown(f"{item.precision:.0%} :small[:gray[{item.right:,} of {item.checked:,}]]")
    example.html(marked(*examples[0].excerpt()))
    with more.popover("Rows", type="tertiary", key=request.key("rows", candidate.text)):
        findings.show_rows(examples)
    if action.button("Add" if request.lexicon else "Draft", key=request.key("draft", candidate.text)):
        request.open([candidate])
    return ticked


st.title("Suggestions")
with st.spinner("Reading the texts"):
    request = ask()
limit = st.session_state.get("suggestions/limit", LIMITS[0])
slow = "Finding the model's errors. Without a run on these rows, that takes a cross-validation"
with st.spinner(slow if request.source == "errors" else "Finding candidates", show_time=True):
    found = find(request, limit)
st.caption(plain(explanation(request, found)))
if found.items:
    toolbar = st.container()
    with st.container(gap="xsmall"):
        show_head(request, found)
        shown = zip(found.items, inspector.examples(task.name, found.items), strict=True)
        ticked = [item.candidate for item, examples in shown if show(request, item, examples)]
    with toolbar, session.errors_shown():
        offer_together(request, ticked)
    if len(found.items) >= LIMITS[0]:
        st.segmented_control(
            "At most", LIMITS, default=LIMITS[0], required=True, key="suggestions/limit", persist_state="session"
        )
else:
    st.info("No candidate holds up on held-out rows. Try another source or label, or search under Explore.")
