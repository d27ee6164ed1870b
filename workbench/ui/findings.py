"""What Explore and Suggestions share: showing found rows, and turning a find into an LF."""

from collections.abc import Iterable

import streamlit as st

from workbench.analysis.proposal import Proposal
from workbench.analysis.search import ShownRow
from workbench.ui import session
from workbench.ui.display import plain, row_caption, show_comments, voters
from workbench.ui.drafts import open_draft


def show_rows(rows: Iterable[ShownRow]) -> None:
    show_comments((row.text, row.spans, _caption(row)) for row in rows)


def draft(task: str, proposal: Proposal) -> None:
    open_draft(task, dict(proposal.values), proposal.name, proposal.lexicon_text)


def save(task: str, proposal: Proposal) -> None:
    """Draws the page anew, with the new LF. A second click makes no twin of it."""
    editor, saved = session.project().editor, st.session_state.setdefault("saved finds", {})
    find = repr((task, {**proposal.values, "lexicon": proposal.lexicon_text}))
    if saved.get(find) not in editor.files.names(task):
        saved[find] = proposal.name
        editor.save(task, proposal.name, proposal.values, proposal.lexicon_text)
    st.toast(plain(f'Saved the LF "{saved[find]}", which votes "{proposal.values["label"]}".'))
    st.rerun()


def _caption(row: ShownRow) -> str:
    predicted = row.predicted and f"predicted: {row.predicted}"
    return row_caption(row.id, row.gold, predicted, *(voters(row.votes) or ["no vote"]))
