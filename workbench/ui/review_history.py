"""The part of the Review page that shows an LF's versions, and restores one."""

from pathlib import PurePosixPath

import streamlit as st

from workbench.review.history import Version
from workbench.review.review import Review
from workbench.ui.display import plain
from workbench.ui.review_actions import run_action
from workbench.ui.review_diff import show_patches
from workbench.wording import quoted


def show_history(review: Review, task: str) -> None:
    files = review.committed_files(task)
    if not files:
        st.info(plain(f'No LF of the task "{task}" is committed yet.'))
        return
    left, right = st.columns([2, 3], gap="large")
    with left:
        file = st.selectbox(
            "LF",
            files,
            index=None,
            key="history file",
            placeholder="Choose one. Removed ones are here too",
            format_func=lambda file: PurePosixPath(file).name.removesuffix(".toml"),
        )
        if not file:
            return
        versions = {version.commit: version for version in review.history(file)}
        commit = st.radio(
            "Version",
            list(versions),
            key=f"version of {file}",
            format_func=lambda commit: plain(f"{versions[commit].subject} ({commit[:7]})"),
            captions=[plain(f"{version.author}, {version.date:%Y-%m-%d %H:%M}") for version in versions.values()],
        )
    with right:
        if commit:
            _show_version(review, file, versions[commit])


def _show_version(review: Review, file: str, version: Version) -> None:
    st.code(version.message, language=None, wrap_lines=True, height=200 if len(version.message) > 600 else "content")
    if version.removes:
        st.caption("This commit removes the LF. Choose an earlier version to bring it back.")
        return
    changes, endangered = review.restoration(file, version.commit)
    if not changes:
        st.caption("The LF is at this version now.")
        return
    st.caption("Restoring this version makes these edits. They then wait for review like any other.")
    show_patches(changes)
    overwrite = bool(endangered) and st.checkbox(
        plain(f"Overwrite the uncommitted edits of {quoted(endangered, 'and')}")
    )

    def restore() -> str:
        return f"Restored {quoted(review.restore(file, version.commit, overwrite=overwrite), 'and')}."

    blocked = bool(endangered) and not overwrite
    st.button("Restore this version", key="restore", disabled=blocked, on_click=run_action, args=[restore])
