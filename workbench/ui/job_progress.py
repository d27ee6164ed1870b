"""Follows the project's background job, on the pages that can start one."""

import time

import streamlit as st

from workbench.runs.job_status import JobStatus
from workbench.ui import session
from workbench.ui.display import plain
from workbench.wording import duration


@st.fragment(run_every=1)
def follow() -> None:
    jobs = session.project().jobs
    status = jobs.status()
    if status is None or status.state != "running":
        st.rerun()
    left = "" if status.seconds_left is None else f", about {duration(status.seconds_left)} left"
    with st.container(border=True):
        st.progress(min(status.done / max(status.total, 1), 1.0), plain(status.stage) + left)
        st.caption(
            f"{_activity(status)} for {duration(time.time() - status.began)}. "
            "It goes on if you leave this page or close the tab."
        )
        st.button("Cancel", on_click=jobs.cancel)


def show_interruption(status: JobStatus) -> None:
    """Says so if the job failed or was cancelled."""
    if status.state == "failed":
        st.error(f"{_activity(status)} failed. {session.readable(status.error or '')}")
    elif status.state == "cancelled" and status.compares:
        st.info("The comparison was cancelled. The runs that it had finished are kept, and the next one reuses them.")
    elif status.state == "cancelled":
        st.info("Training was cancelled, and nothing of it was kept.")


def _activity(status: JobStatus) -> str:
    return f"{'Comparing' if status.compares else 'Training'} {plain(', '.join(status.recipes))}"
