"""What LFs are worth as gold labels accumulate: `python -m benchmarks.curve --from FOLDER`."""

import shutil
import tempfile
from pathlib import Path
from typing import Annotated

import numpy as np
import polars as pl
import tomlkit
import typer

from benchmarks.accuracy import Scored, Sets, print_header, print_row
from benchmarks.datasets import GOLD_SETS, Source, gold_project, require_known
from workbench import Project
from workbench.arrays import NO_LABEL, Ints
from workbench.config import SETTINGS_FILE
from workbench.data.rows import Split
from workbench.evaluation.results import STACK
from workbench.evaluation.scores import scores
from workbench.files import write_text
from workbench.labeling.base import FOLDER
from workbench.labeling.lexicons import LEXICON_FOLDER
from workbench.labeling.votes import label_names

_SIZES = [0, 100, 300, 1000]
_DEV_SHARE = 0.25


def main(
    sets: Sets = None,
    source: Source = None,
    recipe: str = "quick",
    sizes: Annotated[list[int] | None, typer.Option("--gold", help="By default 0, 100, 300 and 1000.")] = None,
    draws: Annotated[int, typer.Option(min=1, help="Random choices of the rows that keep their gold label.")] = 5,
    split: Annotated[Scored, typer.Option(help="With dev, a quarter of train is held out and scored.")] = Scored.test,
) -> None:
    """Each cell has the mean score of the draws, with the lowest and the highest. The last column uses all labels."""
    known, sizes = [name for name, dataset in GOLD_SETS.items() if not dataset.trained_on], sizes or _SIZES
    require_known(sets or [], known)
    print_header("Set", "Task", "LFs", *(f"{size:,} gold" for size in sizes), "All gold")
    for name in sets or known:
        with tempfile.TemporaryDirectory() as folder:
            project = gold_project(name, Path(folder), source)
            train, scored = _splits(project, split)
            cells: dict[tuple[str, str], list[str]] = {}
            for lfs in (True, False):
                for size in [*sizes, len(train.rows)]:
                    turns = draws if 0 < size < len(train.rows) else int(lfs or size > 0)
                    found = [_scores(project, train, scored, recipe, size, draw, lfs) for draw in range(turns)]
                    for task in train.gold:
                        cell = _cell([own[task][GOLD_SETS[name].metric] for own in found])
                        cells.setdefault((task, "with" if lfs else "without"), []).append(cell)
        for task in train.gold:
            for use in ("with", "without"):
                print_row(name, task, use, *cells[task, use])


def _splits(project: Project, split: Scored) -> tuple[Split, Split]:
    train = project.workspace.split()
    if split == Scored.test:
        return train, project.workspace.split("test")
    held_out = train.position >= 1 - _DEV_SHARE
    return _part(train, np.flatnonzero(~held_out)), _part(train, np.flatnonzero(held_out))


def _part(split: Split, rows: Ints) -> Split:
    gold = {task: own[rows] for task, own in split.gold.items()}
    targeted = {task: own[rows] for task, own in split.targeted.items()}
    return Split(split.rows.take(rows), gold, targeted, lambda: split.position[rows])


def _scores(
    project: Project, train: Split, scored: Split, recipe: str, size: int, draw: int, lfs: bool
) -> dict[str, dict[str, float]]:
    """Per task, of a fresh project in which only `size` rows keep their gold labels. A draw's sizes are nested."""
    tasks, kept = project.settings.tasks, np.random.default_rng(draw).permutation(len(train.rows)) < size
    gold = {name: label_names(task, np.where(kept, train.gold[name], NO_LABEL)) for name, task in tasks.items()}
    table = pl.DataFrame({"text": train.rows.texts.original, **gold})
    settings = {
        "language": project.settings.language,
        "data": {"train": "train.parquet"},
        "tasks": {name: {"column": name, "labels": task.labels} for name, task in tasks.items()},
    }
    with tempfile.TemporaryDirectory() as folder:
        table.write_parquet(Path(folder, "train.parquet"))
        write_text(Path(folder, SETTINGS_FILE), tomlkit.dumps(settings))
        for name in (FOLDER, LEXICON_FOLDER) if lfs else ():
            shutil.copytree(project.root / name, Path(folder, name))
        results = Project(folder).train(recipe).results(scored)
    return {name: scores(own.gold, own.predicted[STACK], len(own.task.labels)) for name, own in results.items()}


def _cell(values: list[float]) -> str:
    if not values:
        return ""
    spread = f" ({100 * min(values):.1f} to {100 * max(values):.1f})" if len(values) > 1 else ""
    return f"{100 * np.mean(values):.1f}{spread}"


if __name__ == "__main__":
    typer.run(main)
