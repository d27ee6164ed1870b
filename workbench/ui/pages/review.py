import streamlit as st

from workbench.review.git import NoRepositoryError
from workbench.ui import session
from workbench.ui.display import plain
from workbench.ui.review_actions import show_outcome, wait_for_action
from workbench.ui.review_changes import show_changes
from workbench.ui.review_history import show_history
from workbench.ui.review_repository import offer_repository, show_disputes, show_push

st.title("Review")
review = session.project().review
wait_for_action()
try:
    state, changes = review.state(), review.changes()
except NoRepositoryError:
    show_outcome("no repository")
    offer_repository(review)
    st.stop()
show_outcome((state, changes))

if state.obstacle:
    st.warning(plain(state.obstacle), icon=":material/merge:")
with session.errors_shown():
    show_disputes(review)

changes_tab, history_tab = st.tabs(["Uncommitted changes", "History"])
with history_tab, session.errors_shown():  # first, so that it need not wait for a score
    show_history(review, session.task().name)
with changes_tab, session.errors_shown():
    show_push(state)
    show_changes(review, state, changes)
