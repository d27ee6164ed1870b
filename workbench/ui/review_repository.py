"""The parts of the Review page that concern the repository as a whole."""

from functools import partial

import streamlit as st

from workbench.review.git import State
from workbench.review.report import counted
from workbench.review.review import Review
from workbench.ui.display import plain, show_comments
from workbench.ui.review_actions import run_action

_SHOWN_DISPUTES = 5


def offer_repository(review: Review) -> None:
    st.info("This project is not in a git repository yet. With one, you can see what each edit does, and commit it.")
    st.button("Create a repository", type="primary", on_click=run_action, args=[review.create_repository])


def ask_identity(review: Review) -> None:
    with st.form("identity"):
        st.caption("Git records who commits. This is stored for this repository only.")
        st.text_input("Name", key="git name")
        st.text_input("E-mail address", key="git email")
        st.form_submit_button(
            "Save",
            on_click=run_action,
            args=[lambda: review.set_identity(st.session_state["git name"], st.session_state["git email"])],
        )


def show_push(state: State) -> None:
    with st.container():
        if state.push_command:
            fresh = state.head in st.session_state.get("review commits", ())
            with st.expander(plain(f"The branch {state.branch} has commits that are not pushed"), expanded=fresh):
                st.caption("The app never pushes. To share them, run:")
                st.code(state.push_command, language=None, wrap_lines=True)


def show_disputes(review: Review) -> None:
    with st.container():
        if disputes := review.disputes():
            st.warning(
                f"Merged branches disagree on {counted(len(disputes), 'gold label')}. "
                "Neither side counts until you choose."
            )
        for dispute in disputes[:_SHOWN_DISPUTES]:
            comment, choices = st.columns([3, 1], vertical_alignment="center")
            with comment:
                text = "(not among the train rows)" if dispute.text is None else dispute.text
                show_comments([(text, (), f"task {dispute.task} · {dispute.key}")])
            with choices.container(horizontal=True):
                for label in dispute.labels:
                    settle = partial(review.settle, dispute, label)
                    key = f"settle {dispute.task} {dispute.key} {label}"
                    st.button(plain(label), key=key, on_click=run_action, args=[settle])
