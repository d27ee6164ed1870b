"""The message that is proposed for a commit."""

import textwrap
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from workbench.config import SETTINGS_FILE
from workbench.data.gold import GOLD_FOLDER
from workbench.review import report
from workbench.review.changes import Change
from workbench.review.diff import Diff
from workbench.review.edits import Edit

_WIDTH = 72
_VERBS = {"added": "Add", "removed": "Remove", "changed": "Change", "enabled": "Enable", "disabled": "Disable"}


def propose_message(changes: Sequence[Change], diff: Diff | None) -> str:
    """It carries the statistics, and never a comment."""
    tasks = diff.edited if diff else []
    paragraphs = [_subject(changes, [(task.task, edit) for task in tasks for edit in task.lfs])]
    for task in tasks:
        paragraphs.append("\n".join(line for edit in task.lfs for line in _lf_lines(task.task, edit)))
        paragraphs.append("\n".join(textwrap.fill(sentence, _WIDTH) for sentence in report.outcome(task)))
    paragraphs.append("\n".join(_gold_lines(changes)))
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _subject(changes: Sequence[Change], edits: list[tuple[str, Edit]]) -> str:
    if any(change.path == SETTINGS_FILE and change.status == "added" for change in changes):
        return "Start the labeling project"
    gold = any(change.folder == GOLD_FOLDER for change in changes)
    if not edits and gold:
        return "Add gold labels"
    statuses = {edit.status for _, edit in edits} or {change.status for change in changes}
    verb = _VERBS[statuses.pop()] if len(statuses) == 1 else "Change"
    if edits:
        subject = f"the LF {edits[0][0]}/{edits[0][1].name}" if len(edits) == 1 else f"{len(edits)} LFs"
    else:
        subject = changes[0].path if len(changes) == 1 else f"{len(changes)} files"
    return f"{verb} {subject}{' and add gold labels' * gold}"


def _lf_lines(task: str, edit: Edit) -> list[str]:
    name, change, *numbers = report.lf_cells(edit)
    figures = [
        f"{heading.removesuffix(' %').lower()} {cell}{'%' * heading.endswith('%')}"
        for heading, cell in zip(report.LF_NUMBERS, numbers, strict=True)
        if cell != "–"
    ]
    return [f"- {task}/{name} {change}", *(f"  {', '.join(pair)}" for pair in (figures[:2], figures[2:]) if pair)]


def _gold_lines(changes: Sequence[Change]) -> Iterator[str]:
    for change in changes:
        if change.folder == GOLD_FOLDER:
            entries = report.counted(len(change.new_lines), "new line")
            yield f"- Gold labels of {PurePosixPath(change.path).stem}: {entries}"
