"""Runs the callbacks of the Review page's buttons, and shows the outcome of the last one.

A click during a callback starts a second script run beside the first, which Streamlit then stops at its next access to
the session state. A later click can also rerun the script without a callback. The outcome must survive both.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Lock

import streamlit as st

from workbench.errors import WorkbenchError
from workbench.ui.display import plain

type Action = Callable[[], str | None]


@dataclass
class _LastAction:
    lock: Lock = field(default_factory=Lock)
    action: Action | None = None
    outcome: str | WorkbenchError | None = None
    repository_version: object = None
    """The version at which the outcome was first shown."""


def run_action(action: Action) -> None:
    """Run `action` unless it has just succeeded, and store its message or error for `show_outcome`."""
    last = _get_last_action()
    with last.lock:
        if action is last.action and not isinstance(last.outcome, WorkbenchError):
            return
        try:
            last.outcome = action()
        except WorkbenchError as error:
            last.outcome = error
        last.action, last.repository_version = action, None


def wait_for_action() -> None:
    """Block while an interrupted script run is still changing the repository."""
    with _get_last_action().lock:
        pass


def show_outcome(repository_version: object) -> None:
    """Show the last action's outcome until the next action, or until `repository_version` changes."""
    last = _get_last_action()
    with last.lock:
        if last.repository_version is None:
            last.repository_version = repository_version
        elif last.repository_version != repository_version:
            last.outcome = None
        outcome = last.outcome
    with st.container():  # Always present, or the tabs below would move and lose their selection.
        if isinstance(outcome, WorkbenchError):
            message, _, output = str(outcome).partition("\n\n")
            st.error(plain(message))
            if output:
                st.code(output, language=None, wrap_lines=True)
        elif outcome:
            st.success(plain(outcome))


def _get_last_action() -> _LastAction:
    last: _LastAction = st.session_state.setdefault("review action", _LastAction())
    return last
