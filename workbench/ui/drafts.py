"""The drafts of a browser tab. They are kept apart from the widgets, whose state a change of page drops."""

from collections import deque
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from uuid import uuid4

import streamlit as st

from workbench.labeling.draft import Draft
from workbench.labeling.kinds import KINDS
from workbench.labeling.lexicons import with_entries
from workbench.ui import session
from workbench.ui.navigation import page

_KEPT_DESKS = 50


@dataclass
class Sheet:
    """A draft, and the state of the page that shows it."""

    draft: Draft
    edited: bool = False
    revision: str = field(default_factory=lambda: uuid4().hex[:8])
    aside: dict[str, Any] = field(default_factory=dict)
    """What the page remembers besides, such as the keys that were typed for another kind."""

    def key(self, name: str) -> str:
        """A widget's key. A new revision makes the widgets read the draft again."""
        return f"{name}-{self.revision}"

    def edit(self, **changes: Any) -> None:
        self.draft, self.edited = replace(self.draft, **changes), True

    def set(self, key: str, value: Any) -> None:
        """A blank value removes the key. One of another kind is ignored: its edit came along with a change of kind."""
        if key in KINDS[self.draft.values["kind"]].model_fields:
            values = {other: kept for other, kept in self.draft.values.items() if other != key}
            self.edit(values=values if value in (None, "", []) else values | {key: value})

    def redraw(self) -> None:
        self.revision = uuid4().hex[:8]


@dataclass(eq=False)
class Desk:
    """A task's sheets. That of a saved LF is under its name, and a new one under a key that no file can have."""

    sheets: dict[str, Sheet] = field(default_factory=dict)
    current: str | None = None
    notice: str = ""

    def show(self, key: str | None) -> None:
        """Turns to a sheet. Of the others, only those with unsaved edits are kept."""
        self.sheets = {other: sheet for other, sheet in self.sheets.items() if sheet.edited or other == key}
        self.current = key

    def put(self, draft: Draft) -> Sheet:
        key = draft.replaces or f"/{uuid4().hex[:8]}"
        self.sheets[key] = Sheet(draft)
        self.show(key)
        return self.sheets[key]

    def close(self) -> None:
        self.sheets.pop(self.current or "", None)
        self.current = None


@st.cache_resource(show_spinner=False)
def _recent_desks(root: Path, task: str) -> deque[Desk]:
    """Those of all tabs. A reload makes a new tab, so they outlive theirs."""
    return deque(maxlen=_KEPT_DESKS)


def desk(task: str) -> Desk:
    desks: dict[tuple[Path, str], Desk] = st.session_state.setdefault("desks", {})
    own, recent = desks.setdefault((session.root(), task), Desk()), _recent_desks(session.root(), task)
    if own not in list(recent):
        recent.append(own)
    return own


def left_elsewhere(task: str) -> dict[str, Sheet]:
    """The unsaved sheets of other tabs that this one has no edits of."""
    own = desk(task)
    return {
        key: sheet
        for other in list(_recent_desks(session.root(), task))
        for key, sheet in list(other.sheets.items())
        if sheet.edited and not (key in own.sheets and own.sheets[key].edited)
    }


def recover(task: str) -> None:
    """Takes copies, since the other tab may still be open. If it is, its next step offers its sheets again."""
    own, recent = desk(task), _recent_desks(session.root(), task)
    for key, sheet in left_elsewhere(task).items():
        own.sheets[key] = Sheet(sheet.draft, edited=True, aside=deepcopy(sheet.aside))
        own.show(key)
    recent.clear()


def open_draft(task: str, values: Mapping[str, Any], name: str = "", lexicon_text: str | None = None) -> None:
    """Makes a new LF with these keys the Write page's draft, and switches to that page."""
    # A new list is named on saving, after the name that the LF has by then.
    values = {key: value for key, value in values.items() if key != "lexicon" or lexicon_text is None}
    desk(task).put(Draft(task, name, values, lexicon_text))
    st.switch_page(page("write"))


def edit_lf(task: str, name: str, add_entries: Sequence[str] = ()) -> None:
    """Opens a saved LF on the Write page, optionally with more entries in its lexicon. Unsaved edits to it stay."""
    desk(task).show(name)
    if add_entries:
        sheet = desk(task).sheets.get(name) or desk(task).put(session.project().editor.open(task, name))
        sheet.edit(lexicon_text=with_entries(sheet.draft.lexicon_text or "", add_entries))
        sheet.redraw()
    st.switch_page(page("write"))
