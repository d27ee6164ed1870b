"""Tables that lead to a list of comments."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

_PAGE_ROWS = 10


def chosen_row(rows: Sequence[Mapping[str, object]], key: str, formats: dict[str, Any] | None = None) -> int | None:
    """Shows a table, and gives the row that was clicked. A selection outlives the data, so `key` must name that."""
    event = st.dataframe(
        rows, hide_index=True, column_config=formats, key=key, on_select="rerun", selection_mode="single-cell"
    )
    return next((row for row, _ in event.selection.cells if row < len(rows)), None)


def page_of(count: int, key: str) -> slice:
    """Offers pages of so many items, and gives those of the chosen one."""
    pages = -(-count // _PAGE_ROWS)
    first = (st.pagination(pages, key=f"{key} {pages}") - 1) * _PAGE_ROWS if pages > 1 else 0
    return slice(first, first + _PAGE_ROWS)
