"""The app's pages, and links between them."""

from pathlib import Path

import streamlit as st

SECTIONS = {
    "Data": {"start": "folder_open", "data": "table_chart", "explore": "search", "label": "label"},
    "Labeling functions": {"write": "edit", "suggestions": "lightbulb", "inspect": "fact_check", "review": "commit"},
    "Model": {
        "train": "model_training",
        "evaluate": "analytics",
        "audit": "policy",
        "compare": "leaderboard",
        "explain": "psychology",
        "export": "download",
    },
}
_ICONS = {name: icon for pages in SECTIONS.values() for name, icon in pages.items()}


def page(name: str) -> st.Page:
    path = Path(__file__).parent / "pages" / f"{name}.py"
    return st.Page(path, title=name.title(), icon=f":material/{_ICONS[name]}:", default=name == "data")


def link(name: str, label: str) -> None:
    st.page_link(page(name), label=label)
