"""Finds what is wrong with a project's LFs, and what is doubtful."""

import re
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np

from workbench.analysis.examples import failing
from workbench.analysis.flags import lf_flags
from workbench.analysis.overview import shared_texts, split_names
from workbench.arrays import NO_LABEL
from workbench.config import SETTINGS_FILE
from workbench.data.gold import GOLD_FOLDER
from workbench.data.rows import Rows
from workbench.errors import WorkbenchError
from workbench.files import read_text
from workbench.labeling.base import FOLDER, LabelingFunction, TextLF
from workbench.labeling.engine import apply_lfs
from workbench.labeling.lexicons import LEXICON_FOLDER, lexicon_names
from workbench.labeling.loading import Loaded
from workbench.review.trial import has_data, try_votes
from workbench.wording import quoted
from workbench.workspace import Workspace

_TIMED_ROWS = 1000
_SLOW_SECONDS_PER_ROW = 1e-3  # a hundred times what a sound pattern needs
_LEAST_SLOW_SECONDS = 0.25  # anything shorter is lost in the noise of a busy machine
_CONFLICT_MARK = re.compile(r"^<{7} ", re.MULTILINE)


@dataclass(frozen=True)
class Finding:
    file: str
    kind: str
    message: str

    @classmethod
    def of(cls, error: WorkbenchError, kind: str, place: str) -> Self:
        """An error starts with its file, if it knows it. Otherwise it belongs to `place`."""
        file, _, message = str(error).partition(": ")
        return cls(file, kind, message) if message and file.startswith(place) else cls(place, kind, str(error))

    def __str__(self) -> str:
        return f"{self.file}: {self.message}"


@dataclass(frozen=True)
class Checked:
    lfs: int
    examples: int
    faults: list[Finding]
    warnings: list[Finding] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)

    def passes(self, strict: bool = False) -> bool:
        return not self.faults and not (strict and self.warnings)

    def summary(self) -> dict[str, Any]:
        findings = {"faults": list(map(vars, self.faults)), "warnings": list(map(vars, self.warnings))}
        return vars(self) | findings


def check(workspace: Workspace) -> Checked:
    loaded = workspace.loaded()
    examples = sum(len(lf.matches) + len(lf.ignores) for lf in loaded.lfs if isinstance(lf, TextLF))
    checked = Checked(len(loaded.lfs), examples, definition_faults(workspace.root, loaded))
    try:
        checked.warnings.extend(_gold_conflicts(workspace))
    except WorkbenchError as error:
        checked.faults.append(Finding.of(error, "gold", GOLD_FOLDER))
        checked.skipped.append("Skipped the checks on the data, since the gold labels cannot be read.")
        return checked
    try:
        _check_on_data(workspace, [lf for lf in loaded.lfs if lf.enabled], checked)
    except WorkbenchError as error:
        checked.faults.append(Finding.of(error, "data", SETTINGS_FILE))
    return checked


def definition_faults(root: Path, loaded: Loaded) -> list[Finding]:
    """The faults that show without any data."""
    faults = [Finding.of(fault, "load", FOLDER) for fault in loaded.faults]
    for file in (f"{LEXICON_FOLDER}/{name}" for name in lexicon_names(root)):
        # A lexicon would load with them, and hold the entries of both sides.
        if _CONFLICT_MARK.search(read_text(root / file)):
            faults.append(Finding(file, "load", "holds the marks of a merge conflict. Resolve it."))
    return faults + [fault for lf in loaded.lfs if isinstance(lf, TextLF) for fault in _failed_examples(lf)]


def _failed_examples(lf: TextLF) -> list[Finding]:
    try:
        failed = failing(lf)
    except WorkbenchError as error:
        return [Finding(lf.file, "example", f"on its examples, {error}")]
    return [
        Finding(lf.file, "example", f'{found} on "{text}", listed in {key}. Correct the LF or the example.')
        for key, found in (("matches", "does not vote"), ("ignores", "votes"))
        for text in failed[key]
    ]


def _gold_conflicts(workspace: Workspace) -> Iterator[Finding]:
    for conflict in workspace.gold.conflicts():
        labels = quoted(conflict.labels, "and")
        message = f"merged branches label the row {conflict.key} as {labels}. Settle it on the Review page."
        yield Finding(f"{GOLD_FOLDER}/{conflict.task}.jsonl", "conflict", message)


def _check_on_data(workspace: Workspace, lfs: list[LabelingFunction], checked: Checked) -> None:
    named = split_names(workspace.settings)
    absent = [name for name in named if not has_data(workspace, name)]
    if "train" in absent:
        checked.skipped.append(
            "Skipped the search for dead, duplicate, slow and imprecise LFs: the train data is absent."
        )
    else:
        split = workspace.split()
        votes, faults = try_votes(workspace, lfs)
        checked.faults.extend(Finding.of(fault, "vote", FOLDER) for fault in faults)
        for task, own in votes.items():
            files = {lf.name: lf.file for lf in own.lfs}
            for flag in lf_flags(own, gold := split.random_gold(task)):
                name = "" if Path(files[flag.lf]).stem == flag.lf else f'the LF "{flag.lf}": '
                checked.warnings.append(Finding(files[flag.lf], flag.kind, name + flag.message))
            checked.warnings.extend(_slow(own.lfs, split.rows))
            if own.lfs and (gold == NO_LABEL).all():
                checked.skipped.append(f'Skipped the precision of the LFs of "{task}": it has no gold labels.')
    if not absent:
        for (one, other), texts in shared_texts(workspace).items():
            message = f"{one} and {other} share {texts:,} of their texts, which flatters scores. Keep each in one."
            checked.warnings.append(Finding(SETTINGS_FILE, "shared", message))
    elif len(named) > 1:
        checked.skipped.append(f"Skipped the search for texts shared between splits: {absent[0]} is absent.")


def _slow(lfs: Iterable[LabelingFunction], rows: Rows) -> Iterator[Finding]:
    sample = rows.take(np.arange(0, len(rows), len(rows) // _TIMED_ROWS + 1))
    limit = max(_SLOW_SECONDS_PER_ROW * len(sample), _LEAST_SLOW_SECONDS)
    for lf in lfs if len(sample) else ():
        # The first try also pays for tokenising, or for starting a worker.
        if _seconds(lf, sample) > limit and (seconds := _seconds(lf, sample)) > limit:
            pace = f"{1000 * seconds / len(sample):.1f} ms a row, or {seconds / len(sample) * 1e5 / 60:.0f} minutes"
            yield Finding(lf.file, "slow", f'"{lf.name}" takes {pace} for 100,000 rows. Simplify it.')


def _seconds(lf: LabelingFunction, rows: Rows) -> float:
    began = time.perf_counter()
    apply_lfs([lf.task], [lf], rows)
    return time.perf_counter() - began
