"""Makes a project for each public data set: `python -m benchmarks.datasets FOLDER --from DATA`.

DATA holds a folder per set, named as in `GOLD_SETS`, or `wrench_<name>` with train.csv, dev.csv and test.csv.
"""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import polars as pl
import tomlkit
import typer

from workbench import Project, WorkbenchError, scaffold
from workbench.config import SETTINGS_FILE, edit_settings
from workbench.data.plan import Plan
from workbench.data.public import PUBLIC_SETS
from workbench.files import replacing, write_text
from workbench.wording import quoted

Source = Annotated[Path | None, typer.Option("--from", help="The folder with the data. GermEval can be downloaded.")]


@dataclass(frozen=True)
class GoldSet:
    """A set whose train rows all have gold labels. It gets the starter LFs."""

    metric: str = "macro_f1"
    trained_on: str | None = None
    """The set whose runs it is a second test set for."""


@dataclass(frozen=True)
class WeakSet:
    """A WRENCH set: its train rows have no gold labels, and each `lf_` column holds a published LF's votes."""

    metric: str
    labels: tuple[str, ...]


GOLD_SETS = {
    "germeval2021": GoldSet("official_f1"),
    "germeval2018": GoldSet(),
    "olid": GoldSet(),
    "offenseval2020": GoldSet(trained_on="olid"),
}
WEAK_SETS = {
    "youtube": WeakSet("accuracy", ("ham", "spam")),
    "sms": WeakSet("f1", ("ham", "spam")),
    "trec": WeakSet("accuracy", ("abbr", "desc", "enty", "hum", "loc", "num")),
}
_OLID_TESTS = {
    "olid": ("testset-levela.tsv", "labels-levela.csv"),
    "offenseval2020": ("test_a_tweets.tsv", "englishA-goldlabels.csv"),
}


def gold_project(name: str, folder: Path, source: Path | None) -> Project:
    """The project `folder/name`, which is made unless it is there."""
    root = folder / name
    if not root.exists():
        with replacing(root) as draft:
            if name in _OLID_TESTS:
                _write_olid(draft, name, source)
            else:
                scaffold.create_from_public_set(draft, name, source)
    return Project(root)


def weak_project(name: str, folder: Path, source: Path | None, *, lfs: bool = True, gold: str = "none") -> Project:
    """With `gold` "dev", dev's rows join train. With "half-dev" every other one does, and the rest stay dev."""
    root = folder / (name if gold == "none" else f"{name}-{'lfs-and' if lfs else 'only'}-{gold}")
    if not root.exists():
        with replacing(root) as draft:
            _write_wrench(draft, name, source, lfs, gold)
    return Project(root)


def require_known(names: list[str], known: list[str]) -> None:
    if unknown := [name for name in names if name not in known]:
        raise typer.BadParameter(f"{quoted(unknown, 'and')}: no such set here. Use {quoted(known)}.")


def _write_olid(root: Path, name: str, source: Path | None) -> None:
    task: dict[str, object] = {"column": "subtask_a", "labels": {"ok": "NOT", "toxic": "OFF"}}
    train = _file(source, "olid", "olid-training-v1.0.tsv")
    plan = Plan(train, text="tweet", id="id", tasks={"toxic": task}, language="en", starter="toxic")
    scaffold.create_from_file(root, plan)
    for key, file in zip(("test", "test_labels"), _OLID_TESTS[name], strict=True):
        shutil.copyfile(_file(source, name, file), root / "data" / file)
        edit_settings(root, {("data", key): f"data/{file}"})


def _write_wrench(root: Path, name: str, source: Path | None, lfs: bool, gold: str) -> None:
    train, dev, test = (
        pl.read_csv(_file(source, f"wrench_{name}", f"{split}.csv"), infer_schema=False)
        for split in ("train", "dev", "test")
    )
    labelled, scored = {"none": (dev[:0], dev), "half-dev": (dev[::2], dev[1::2]), "dev": (dev, dev[:0])}[gold]
    tables = {"train": pl.concat([train, labelled]) if lfs else labelled, "dev": scored, "test": test}
    data: dict[str, Any] = {"text": "text", "id": "id"}
    (root / "data").mkdir(parents=True)
    for split, table in tables.items():
        if len(table):
            data[split] = f"data/{split}.csv"
            table.write_csv(root / data[split])
    task = {"column": "label", "labels": list(WEAK_SETS[name].labels), "metric": WEAK_SETS[name].metric}
    write_text(root / SETTINGS_FILE, tomlkit.dumps({"language": "en", "data": data, "tasks": {name: task}}))
    for column in train.select("^lf_.*$").columns if lfs else []:
        write_text(root / "labeling_functions" / name / f"{column}.toml", f'kind = "column"\ncolumn = "{column}"\n')


def _file(source: Path | None, folder: str, name: str) -> Path:
    if source is None or not (source / folder / name).is_file():
        raise WorkbenchError(
            f"{folder}/{name} was not found. Name the folder that holds it with --from: "
            f"only {quoted(PUBLIC_SETS, 'and')} can be downloaded."
        )
    return source / folder / name


def main(
    folder: Annotated[Path, typer.Argument(help="Gets a project per set.")],
    sets: Annotated[list[str] | None, typer.Option("--set", help="Repeat it for several. By default all.")] = None,
    source: Source = None,
) -> None:
    require_known(sets or [], [*GOLD_SETS, *WEAK_SETS])
    for name in sets or [*GOLD_SETS, *WEAK_SETS]:
        print((gold_project if name in GOLD_SETS else weak_project)(name, folder, source).root)


if __name__ == "__main__":
    typer.run(main)
