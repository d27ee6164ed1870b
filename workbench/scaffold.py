"""Makes new projects: on the sample, on a public data set or on a user's file."""

import filecmp
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import tomlkit

from workbench.bundle import SAMPLE, STARTERS
from workbench.config import FORMAT, SETTINGS_FILE, Settings, Task
from workbench.data.gold import GOLD_FOLDER
from workbench.data.loading import load_split, read_input
from workbench.data.plan import Plan
from workbench.data.public import public_set
from workbench.data.rows import Split
from workbench.data.writing import write_table
from workbench.errors import WorkbenchError
from workbench.files import read_text, replacing, write_text
from workbench.review.changes import WORKFLOW_FILE
from workbench.schema import located
from workbench.wording import quoted

_LFS = "labeling_functions"
_WORKFLOW = Path(__file__).parent / "review" / "workflow.yml"
_GIT_FILES = {
    ".gitignore": [".workbench/", "/runs/", "__pycache__/", "/data/*", "!/data/README.md"],
    ".gitattributes": [f"{GOLD_FOLDER}/*.jsonl merge=union"],
}


def create_from_sample(root: Path) -> Settings:
    source = _starter_folder("de")
    with _new_project(root) as draft:
        for name in (SETTINGS_FILE, "data/sample.csv", "data/README.md"):
            _copy(source / name, draft / name)
        for name in (_LFS, "lexicons"):
            shutil.copytree(source / name, draft / name, ignore=shutil.ignore_patterns("__pycache__"))
        write_text(draft / ".gitignore", "\n".join([*_GIT_FILES[".gitignore"], "!/data/sample.csv\n"]))
    return Settings.load(root)


def create_from_public_set(root: Path, name: str, source: Path | None = None) -> Settings:
    """The files come from the folder `source`, or else are downloaded from the set's makers."""
    dataset = public_set(name)
    with _new_project(root) as draft:
        dataset.fetch(draft / "data", source)
        write_text(draft / "data" / "README.md", f"# Data\n\n{dataset.credit}\n\nFrom <{dataset.home}>.\n")
        write_text(draft / SETTINGS_FILE, f"# {dataset.credit}\nformat = {FORMAT}\n{dataset.settings}")
        settings = Settings.load(draft)
        for task in settings.tasks.values():
            _add_starters(draft, settings.language, task.name, task)
    return settings


def create_from_file(root: Path, plan: Plan) -> Settings:
    with _new_project(root) as draft:
        values = plan.settings()
        # Checked where the files are now, so that messages name the user's own paths.
        settings = Settings.parse(values, str(plan.data))
        split = load_split(Path(), settings, "train")
        if plan.starter:
            _add_starters(draft, settings.language, plan.starter, _starter_task(settings, plan.starter))
        if plan.test_share is None:
            values["data"] |= _copy_data(draft, plan, settings, split)
        else:
            values["data"] |= _divide_data(draft, plan, settings, split)
        write_text(draft / SETTINGS_FILE, _settings_text(values))
    return Settings.load(root)


def _copy_data(draft: Path, plan: Plan, settings: Settings, split: Split) -> dict[str, str]:
    if plan.time:
        with located(str(plan.data)):
            split.place()  # so that unreadable times show now, and not when training
    files = {"train": f"data/{plan.data.name}"}
    _copy(plan.data, draft / files["train"])
    if plan.test:
        load_split(Path(), settings, "test")
        files["test"] = f"data/{'test-' * (plan.test.name.lower() == plan.data.name.lower())}{plan.test.name}"
        _copy(plan.test, draft / files["test"])
    return files


def _divide_data(draft: Path, plan: Plan, settings: Settings, split: Split) -> dict[str, str]:
    """Freezes the end of the line of positions as the test split: the latest rows, and only whole groups."""
    if plan.test or not plan.test_share or not 0 < plan.test_share < 1:
        raise WorkbenchError("--test-share takes a number between 0 and 1, such as 0.2, and excludes --test.")
    with located(str(plan.data)):
        tested = split.position >= 1 - plan.test_share
        if tested.all() or not tested.any():
            raise WorkbenchError("has too few rows or groups for that test share. Change or leave out --test-share.")
    table = read_input(plan.data, settings)
    for name, mask in {"train": ~tested, "test": tested}.items():
        write_table([table.filter(mask)], draft / "data" / f"{name}.parquet")
    return {"train": "data/train.parquet", "test": "data/test.parquet"}


def _settings_text(values: dict[str, Any]) -> str:
    document = tomlkit.parse(tomlkit.dumps(values))
    tables: Any = document
    tables["data"].item("train").comment("a path, a glob or a list. Rows without a label are welcome")
    for task in tables["tasks"].values():
        if len(task["labels"]) == 2:
            task.item("labels").comment("the second is the flagged one")
    return tomlkit.dumps(document)


def _starter_folder(language: str) -> Path:
    return SAMPLE if language == "de" else STARTERS / language


def _starter_task(settings: Settings, starter: str) -> Task:
    """The task that the starter LFs are for: the one named like them, or else the first with two labels."""
    binary = [task for task in settings.tasks.values() if len(task.labels) == 2]
    if not binary:
        raise WorkbenchError("--starter needs a task with two labels. Name another gold column, or leave it out.")
    return next((task for task in binary if starter in task.name.lower()), binary[0])


def _add_starters(draft: Path, language: str, starter: str, task: Task) -> None:
    """Copies LFs, relabelled for the task, and the lexicons that they use. Each starter flags the label of its name."""
    source = _starter_folder(language)
    known = sorted({path.parent.name for path in source.glob(f"{_LFS}/*/*.toml")})
    if starter not in known:
        remedy = f"Use {quoted(known)}" if known else 'They exist for "de" and "en". Correct --language'
        raise WorkbenchError(f'There are no "{starter}" starters in "{language}". {remedy}, or leave out --starter.')
    for path in sorted((source / _LFS / starter).glob("*.toml")):
        lf = tomlkit.parse(read_text(path))
        lf["label"] = task.labels[lf["label"] == starter]
        write_text(draft / _LFS / task.name / path.name, tomlkit.dumps(lf))
        if name := lf.get("lexicon"):
            for lexicon in (source / "lexicons").iterdir():
                if name in (lexicon.name, lexicon.stem):
                    _copy(lexicon, draft / "lexicons" / lexicon.name)


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)


@contextmanager
def _new_project(root: Path) -> Iterator[Path]:
    """Yields a folder to build the project in. Nothing appears at `root` unless all of it is there."""
    if (root / SETTINGS_FILE).exists():
        raise WorkbenchError(f"{root} is a project already. Name a new folder.")
    if root.is_file():
        raise WorkbenchError(f"{root} is a file. Name a new folder.")
    with _merging(root) if root.exists() else replacing(root) as draft:
        draft.mkdir()
        for name, lines in _GIT_FILES.items():
            write_text(draft / name, "\n".join([*lines, ""]))
        _copy(_WORKFLOW, draft / WORKFLOW_FILE)
        yield draft
        for folder in ("lexicons", *(f"{_LFS}/{task}" for task in Settings.load(draft).tasks)):
            (draft / folder).mkdir(parents=True, exist_ok=True)


@contextmanager
def _merging(root: Path) -> Iterator[Path]:
    """Like `replacing`, for a folder that exists. It may hold the user's data, or be a git repository."""
    try:
        with tempfile.TemporaryDirectory(".partial", ".", root) as scratch:
            yield (draft := Path(scratch, "project"))
            # The settings come last, since they make the folder a project.
            names = sorted(
                (path.relative_to(draft) for path in draft.rglob("*")), key=lambda n: (str(n) == SETTINGS_FILE, n)
            )
            for name in names:
                new, old = draft / name, root / name
                if str(name) in _GIT_FILES and old.is_file():
                    kept = read_text(old).splitlines()
                    added = [line for line in read_text(new).splitlines() if line not in kept]
                    write_text(new, "\n".join([*kept, *added, ""]))
                elif old.exists() and not (old.is_dir() if new.is_dir() else filecmp.cmp(new, old, shallow=False)):
                    raise WorkbenchError(f"{old} exists and would be overwritten. Move it, or name a new folder.")
            for name in names:
                if (draft / name).is_dir():
                    (root / name).mkdir(exist_ok=True)
                elif str(name) in _GIT_FILES or not (root / name).exists():
                    (draft / name).replace(root / name)
    except OSError as error:
        raise WorkbenchError(f"{root}: cannot be written ({error.strerror or error}).") from error
