"""Loads the LFs of a project, or of a run's copy of it."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from workbench.config import SETTINGS_FILE, Settings, Task
from workbench.errors import WorkbenchError
from workbench.labeling.base import FOLDER, DeclarativeLF, LabelingFunction
from workbench.labeling.kinds import KINDS
from workbench.labeling.kinds.scored import ScoredLF
from workbench.labeling.lexicons import LEXICON_FOLDER, parse_entries, parse_scores, read_lexicon
from workbench.labeling.python.functions import PythonLF, find_python_lfs
from workbench.schema import located, read_toml
from workbench.text.scoring import Scorer
from workbench.wording import quoted


@dataclass(frozen=True)
class Loaded:
    """The LFs that load, disabled ones included, and a fault for each file that doesn't."""

    lfs: list[LabelingFunction]
    faults: list[WorkbenchError]

    def enabled(self) -> list[LabelingFunction]:
        """The LFs that vote. Any fault is raised, since going on without an LF would change results in silence."""
        if self.faults:
            raise self.faults[0]
        return [lf for lf in self.lfs if lf.enabled]

    @property
    def is_settled(self) -> bool:
        """Whether the settings and `definitions` say all there is to know. Code and local models lie beyond them."""
        return not self.faults and not any(isinstance(lf, PythonLF | ScoredLF) for lf in self.lfs)


def definitions(root: Path) -> dict[str, bytes | None]:
    """The content of the LFs' files and lexicons, and the names of the files beside them. Loading takes far longer."""
    lexicons, files = root / LEXICON_FOLDER, dict[str, bytes | None]()
    for folder in (lexicons, root / FOLDER, *root.glob(f"{FOLDER}/*/"), *root.glob(f"{FOLDER}/*/*/")):
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                files[entry.path] = None
                if entry.is_file() and (folder is lexicons or entry.name.lower().endswith((".toml", ".py"))):
                    with suppress(OSError), open(entry, "rb", buffering=0) as file:  # noqa: PTH123
                        files[entry.path] = file.read()
    return files


def load_lfs(root: Path, settings: Settings) -> Loaded:
    """In the order of the tasks, then by name."""
    lfs: dict[str, LabelingFunction] = {}
    faults = list(_misplaced(root, settings))
    for task in settings.tasks.values():
        for lf in _attempts(root, settings, task):
            if isinstance(lf, WorkbenchError):
                faults.append(lf)
            elif (twin := lfs.setdefault(lf.key, lf)) is not lf:
                faults.append(WorkbenchError(f'{lf.file}: the LF in {twin.file} is named "{lf.name}" too. Rename one.'))
    tasks = list(settings.tasks)
    return Loaded(sorted(lfs.values(), key=lambda lf: (tasks.index(lf.task.name), lf.name)), faults)


def build_lf(
    root: Path, settings: Settings, task: Task, name: str, values: Mapping[str, Any], lexicon_text: str | None = None
) -> DeclarativeLF:
    """An LF from the keys of its file. `lexicon_text` stands in for the lexicon's file, as in an unsaved draft."""
    where = f"{FOLDER}/{task.name}/{name}.toml"
    kind = values.get("kind")
    given: dict[str, Any] = {"task": task, "name": name, "language": settings.language}
    with located(where):
        if not isinstance(kind, str) or kind not in KINDS:
            found = '"kind" is missing' if kind is None else f'"{kind}" is not a kind of LF'
            raise WorkbenchError(f"{found}. Use {quoted(KINDS)}.")
        if kind == "lexicon" and isinstance(values.get("lexicon"), str):
            text = read_lexicon(root, values["lexicon"]) if lexicon_text is None else lexicon_text
            scores = parse_scores(text) if {"min_score", "max_score"} & values.keys() else {}
            given |= {"entries": tuple(scores) or parse_entries(text), "scores": tuple(scores.values())}
        if issubclass(KINDS[kind], ScoredLF):
            model = values.get("model", KINDS[kind].model_fields["model"].default)
            given["scorer"] = Scorer.of(str(model), _project_of(root))
    return KINDS[kind].parse({**values, **given}, where)


def _project_of(root: Path) -> Path | None:
    """A run's copy of the LFs belongs to the project that holds the run, or to none if it was copied elsewhere."""
    if root.parent.name == "runs" and (root.parent.parent / SETTINGS_FILE).is_file():
        return root.parent.parent
    return None if (root / "run.json").is_file() else root


def _attempts(root: Path, settings: Settings, task: Task) -> Iterator[LabelingFunction | WorkbenchError]:
    for path in toml_files(root / FOLDER / task.name):
        try:
            yield build_lf(root, settings, task, path.stem, read_toml(path, path.relative_to(root).as_posix()))
        except WorkbenchError as fault:
            yield fault
    try:
        yield from find_python_lfs(root, task, settings)
    except WorkbenchError as fault:  # their worker died
        yield fault


def _misplaced(root: Path, settings: Settings) -> Iterator[WorkbenchError]:
    for path in sorted([*root.glob(f"{FOLDER}/*/[!.]*.toml.txt"), *root.glob(f"{FOLDER}/*/[!_.]*/[!.]*.toml")]):
        yield WorkbenchError(
            f"{path.relative_to(root).as_posix()}: would not vote. Move it to {FOLDER}/<task>/<name>.toml."
        )
    for folder in [root / FOLDER, *sorted((root / FOLDER).glob("[!_.]*/"))]:
        if folder.name not in settings.tasks and (toml_files(folder) or any(folder.glob("[!_.]*.py"))):
            yield WorkbenchError(
                f"{folder.relative_to(root).as_posix()}: holds LFs, but is not named after a task in {SETTINGS_FILE}. "
                f"Move them to {quoted(f'{FOLDER}/{task}' for task in settings.tasks)}."
            )


def toml_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("[!.]*.[tT][oO][mM][lL]"))
