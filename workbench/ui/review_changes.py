"""The part of the Review page that picks files and commits them."""

from collections.abc import Sequence

import streamlit as st

from workbench.errors import WorkbenchError
from workbench.files import digest
from workbench.review.changes import Change
from workbench.review.exposure import Exposure
from workbench.review.git import State
from workbench.review.report import counted
from workbench.review.review import Proposal, Review
from workbench.ui.display import plain, show_comments
from workbench.ui.review_actions import run_action
from workbench.ui.review_diff import show_diff, show_patches
from workbench.ui.review_repository import ask_identity

_COLOURS = {"added": "green", "removed": "red", "changed": "orange"}
_FILES_WITHOUT_SCROLLING = 6
_MESSAGE = "commit message"


def show_changes(review: Review, state: State, changes: Sequence[Change]) -> None:
    if not changes:
        st.info("Everything is committed. New and edited LFs, lexicons and gold labels appear here.")
        return
    left, right = st.columns([2, 3], gap="large")
    with left:
        picked = _pick(changes)
    with right:
        behaviour, text = st.tabs(["Behaviour", "Text"])
        with text:
            show_patches(picked)
        with behaviour:
            quick = review.scores_quickly()
            score = quick or st.toggle("Cross-validate the quick model, which takes a while on this many rows")
            with st.spinner("Comparing with the last commit"):
                proposal = review.propose(picked, score=score)
            _show_behaviour(proposal)
    with left:
        if not state.has_identity:
            ask_identity(review)
        if picked:
            _offer_commit(review, state, picked, proposal)


def _pick(changes: Sequence[Change]) -> list[Change]:
    keys = [f"pick {change.path}" for change in changes]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{counted(len(changes), 'file')}**", width="stretch")
        for label, value in {"All": True, "None": False}.items():
            st.button(label, type="tertiary", on_click=st.session_state.update, args=[dict.fromkeys(keys, value)])
    with st.container(border=True, height=220 if len(changes) > _FILES_WITHOUT_SCROLLING else "content", gap="xsmall"):
        picked = []
        for change, key in zip(changes, keys, strict=True):
            st.session_state.setdefault(key, True)
            if st.checkbox(f"{plain(change.short_path)} :{_COLOURS[change.status]}-badge[{change.status}]", key=key):
                picked.append(change)
    return picked


def _show_behaviour(proposal: Proposal) -> None:
    for fault in proposal.faults:
        st.error(plain(str(fault)))
    if proposal.diff:
        show_diff(proposal.diff)
    else:
        st.caption("With just the picked files, the LFs would not work. Correct them, or pick the files they need.")


def _offer_commit(review: Review, state: State, picked: list[Change], proposal: Proposal) -> None:
    memory = st.session_state
    # The proposal follows the picked files until the user edits it. The edit lasts until the next commit.
    edited = f"message after {state.head}"
    memory[_MESSAGE] = memory.get(edited, proposal.message)
    message = st.text_area(
        "Commit message", key=_MESSAGE, height=170, on_change=lambda: memory.update({edited: memory[_MESSAGE]})
    )
    if edited in memory:
        st.button("Use the proposed message", type="tertiary", on_click=memory.pop, args=[edited, None])
    staying = f"Leave empty to stay on {state.branch}" if state.branch else "Needed, since no branch is checked out"
    branch_key = f"new branch after {state.head}"
    st.text_input("New branch", key=branch_key, placeholder=staying)

    exposures = review.exposures(picked, message or "")
    if exposures:
        st.warning("This would put comment text into git, which keeps it for good. Reword it, or accept it.")
        with st.container(height=180 if len(exposures) > 2 else "content", border=False):
            show_comments((e.text, (), f"in {e.place} · {e.source or 'may be a comment'}") for e in exposures)
    accepted = not exposures or st.checkbox("Commit this text all the same", key=_consent(exposures))

    commit_ids = memory.setdefault("review commits", set())

    def commit() -> str:
        found = review.exposures(picked, memory[_MESSAGE])  # the message may have changed with the same click
        if found and not memory.get(_consent(found)):
            raise WorkbenchError("Nothing is committed, since comment text would enter git. See below.")
        branch = memory[branch_key].strip() or None
        # From here on, an access to the session state could stop this script run before it reports the commit.
        commit_ids.add(commit_id := review.commit(picked, memory[_MESSAGE], branch))
        return f"Committed {counted(len(picked), 'file')} as {commit_id[:7]} on {branch or state.branch}."

    ready = accepted and proposal.diff and state.has_identity and not state.obstacle
    label = f"Commit {counted(len(picked), 'file')}"
    st.button(label, key="commit", type="primary", disabled=not ready, on_click=run_action, args=[commit])


def _consent(exposures: Sequence[Exposure]) -> str:
    """A key for these very texts, so that accepting them accepts no later ones."""
    return f"accept {digest(repr(exposures))}"
