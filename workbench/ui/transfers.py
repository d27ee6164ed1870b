"""Files that come from the browser, and files that go to it."""

import os
import shutil
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from pathlib import Path

import streamlit as st

from workbench.data import reading, writing
from workbench.data.uploads import store_upload
from workbench.progress import Progress
from workbench.ui import session
from workbench.ui.display import plain

_FOR_EXCEL = "csv for German Excel"
_FORMATS = [*(extension[1:] for extension in writing.EXTENSIONS), _FOR_EXCEL]
_FIELDS = {"--text": "Text column", "--allow-missing": "Let LFs abstain"}


def choose_file(label: str, key: str) -> Path | None:
    """An upload, or else a path on the machine that the app runs on."""
    left, right = st.columns([3, 2])
    upload = left.file_uploader(label, key=f"{key}-upload", help=f"Formats: {', '.join(reading.EXTENSIONS)}")
    typed = right.text_input("Or its path", key=f"{key}-path", disabled=upload is not None).strip().strip('"')
    if upload is None:
        return typed_path(typed, session.root()) if typed else None
    stored = st.session_state.get(f"{key}-stored")
    if not stored or stored[0] != upload.file_id:
        shutil.rmtree(session.scratch(key), ignore_errors=True)
        stored = st.session_state[f"{key}-stored"] = (
            upload.file_id,
            store_upload(session.scratch(key), upload.name, upload),
        )
    return Path(stored[1])


def typed_path(typed: str, base: Path) -> Path:
    return base / os.path.expanduser(typed)  # noqa: PTH111 (pathlib's raises on an unknown user)


def offer_download(action: str, stem: str, version: Hashable, write: Callable[[Path, bool, Progress], int]) -> None:
    """Writes a table on request, as `write(path, excel, progress)`. It is on offer until `version` changes."""
    row = st.container(horizontal=True, vertical_alignment="bottom")
    form = row.selectbox("Format", _FORMATS, key=f"{action}-format", width=220)
    folder, made = session.scratch(action), f"{action}-made"
    path = folder / f"{stem}.{form.split()[0]}"
    if row.button(action):
        st.session_state.pop(made, None)
        for earlier in folder.glob("[!.]*"):  # an interrupted export's hidden folder stays, so that it resumes
            earlier.unlink(missing_ok=True)
        with session.errors_shown(_FIELDS), progress_bar() as progress:
            st.session_state[made] = (version, form), write(path, form == _FOR_EXCEL, progress)
    made_for, rows = st.session_state.get(made, (None, 0))
    if made_for == (version, form):
        label = f"Download {plain(path.name)} ({rows:,} rows)"
        row.download_button(
            label, path.read_bytes, path.name, on_click="ignore", type="primary", icon=":material/download:"
        )


@contextmanager
def progress_bar() -> Iterator[Progress]:
    place = st.empty()

    def report(stage: str, done: int, total: int) -> None:
        place.progress(min(done / max(total, 1), 1.0), plain(stage))

    try:
        with st.spinner("Working"):
            yield report
    finally:
        place.empty()
