"""The project and the task that a browser tab is working on."""

import os
import re
import tempfile
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Any

import streamlit as st

from workbench.config import Task
from workbench.errors import WorkbenchError
from workbench.project import Project
from workbench.ui.display import plain

_QUOTE_OR_OPTION = re.compile(r'"[^"]*"|(?<!\S)--[a-z-]+')


@st.cache_resource(max_entries=2, show_spinner=False)
def _project(root: Path) -> Project:
    return Project(root)


@st.cache_resource(show_spinner=False)
def _opened(home: Path) -> dict[str, Path]:
    """The folders that were opened here, by name. An address can name only these, since opening one runs its code."""
    return {home.name or str(home): home}


@st.cache_resource(show_spinner=False)
def file_notes(root: Path) -> list[str]:
    """The warnings from reading a project's files. They are given once, so all tabs share them."""
    return []


def choose_project(home: Path) -> bool:
    """Keeps the tab's project in its address, so that a reload stays there. Says whether it was just opened."""
    state, opened = st.session_state, _opened(home)
    if wanted := state.pop("opening", None):
        name = wanted.name if opened.get(wanted.name, wanted) == wanted else str(wanted)
        opened[name] = wanted
        state["project"] = name
    root = opened[st.sidebar.selectbox("Project", list(opened), key="project", bind="query-params")]
    if state.setdefault("root", root) != root:
        for key in state.keys() - {"project", "desks", "creations"}:  # filters and queues belong to the project before
            del state[key]
        state["root"] = root
    return wanted is not None


def open_project(root: Path) -> None:
    """Takes effect when the script next runs."""
    st.session_state["opening"] = Project(root).root


def root() -> Path:
    return Path(st.session_state["root"])


def project() -> Project:
    return _project(root())


def task() -> Task:
    """The task chosen in the sidebar."""
    tasks = project().settings.tasks
    return tasks.get(st.session_state.get("task", "")) or next(iter(tasks.values()))


def scratch(name: str) -> Path:
    """A place for a tab's uploads and downloads, which goes when the tab does."""
    if "scratch" not in st.session_state:
        st.session_state["scratch"] = tempfile.TemporaryDirectory(prefix="workbench-", ignore_cleanup_errors=True)
    return Path(st.session_state["scratch"].name, name)


def readable(message: str) -> str:
    """A message as Markdown, with files named as the user knows them."""
    if "scratch" in st.session_state:
        for folder in Path(st.session_state["scratch"].name).iterdir():
            message = message.replace(f"{folder}{os.sep}", "")
    return plain(message.replace(f"{root()}{os.sep}", "") if "root" in st.session_state else message)


def create_once(key: Hashable, create: Callable[[], object]) -> None:
    """Call `create` once per `key`, since a double click runs the script twice, side by side."""
    lock, created_keys = st.session_state.setdefault("creations", (Lock(), set()))
    with lock:
        if key not in created_keys:
            create()
            created_keys.add(key)


def reacting(group: str, version: str, name: str, react: Callable[[Any], None]) -> dict[str, Any]:
    """The arguments that make a widget hand each new value to `react`, until its group is drawn in another version."""
    key, drawn = f"{name}-{version}", st.session_state.setdefault("drawn", {})
    drawn[group] = version

    def on_change() -> None:
        # After quick clicks the browser still reports widgets that are gone, and Streamlit takes that for a change.
        if drawn[group] == version and key in st.session_state:
            react(st.session_state[key])

    return {"key": key, "on_change": on_change}


@contextmanager
def errors_shown(fields: Mapping[str, str] | None = None) -> Iterator[None]:
    """Shows a user's error in place of what follows it. `fields` stand in for the command line's options."""
    names = {option: f"“{field}”" for option, field in (fields or {}).items()}
    try:
        yield
    except WorkbenchError as error:
        st.error(readable(_QUOTE_OR_OPTION.sub(lambda found: names.get(found[0], found[0]), str(error))))
    except MemoryError:
        st.error("Memory ran out. Close other programs, or use fewer rows.")
