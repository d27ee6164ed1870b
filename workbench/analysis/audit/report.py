"""A run's whole audit."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from workbench.analysis.audit.cases import Suite
from workbench.analysis.audit.hatecheck import HateCheck, likeliest_task
from workbench.analysis.audit.hatecheck import hatecheck as check_cases
from workbench.analysis.audit.slices import SliceAudit, SliceScores, slice_audit
from workbench.data.public import HATECHECK
from workbench.errors import WorkbenchError
from workbench.progress import Progress, silent
from workbench.runs.evaluating import scored_split
from workbench.runs.run import Run
from workbench.workspace import Workspace

_HOW_TO_ADD = (
    "To test for bias against groups, add HateCheck: `workbench audit --hatecheck` downloads it once, "
    "and `--from FOLDER` takes a copy that you have."
)


@dataclass(frozen=True)
class Audit:
    run: str
    split: str
    tasks: dict[str, SliceScores]
    hatecheck: HateCheck | None
    notes: list[str]

    def summary(self) -> dict[str, Any]:
        tasks = {name: scores.summary() for name, scores in self.tasks.items()}
        hatecheck = self.hatecheck and self.hatecheck.summary()
        return {"run": self.run, "split": self.split, "tasks": tasks, "hatecheck": hatecheck, "notes": self.notes}


def audit(
    workspace: Workspace,
    run: Run,
    split: str | None = None,
    *,
    task: str | None = None,
    by: Sequence[str] = (),
    hatecheck: bool | None = None,
    source: Path | None = None,
    harmless: str | None = None,
    progress: Progress = silent,
) -> Audit:
    """Slices are of dev if there is one, else out of fold. HateCheck is included once it was asked for or given."""
    names = [run.settings.task(task).name] if task else list(run.settings.tasks)
    suite = Suite(workspace.root, run.settings.language)
    if source or (hatecheck and not suite.added):
        suite.add(source)

    asked, split = bool(split or by), scored_split(workspace, split)
    audits: dict[str, SliceAudit] = {}
    faults = []
    for name in names:
        try:
            audits[name] = slice_audit(workspace, run, name, split, progress)
        except WorkbenchError as fault:  # HateCheck needs no gold labels, and other tasks may have some
            faults.append(fault)
    if asked and not audits:
        raise faults[0]
    tasks = _sliced(audits, by)
    notes = [f"No slices. {fault}" for fault in faults] + [note for own in audits.values() for note in own.notes]

    checked = None
    if suite.added and hatecheck is not False:
        checked = check_cases(suite, run, task or likeliest_task(run.settings), harmless, progress)
    elif hatecheck is None and suite.language in HATECHECK:
        notes.append(_HOW_TO_ADD)
    return Audit(run.id, split, tasks, checked, list(dict.fromkeys(notes)))


def _sliced(audits: dict[str, SliceAudit], by: Sequence[str]) -> dict[str, SliceScores]:
    """Of the tasks that know the ways: an LF's bare name is known only to its own."""
    tasks, faults = {}, []
    for name, own in audits.items():
        try:
            tasks[name] = own.scores(by)
        except WorkbenchError as fault:
            faults.append(fault)
    if faults and not tasks:
        raise faults[0]
    return tasks
