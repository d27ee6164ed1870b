"""The options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

lazy from workbench.config import SETTINGS_FILE
lazy from workbench.project import Project

# Typer silently ignores the metadata of an alias that is declared with `type`.
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON value and nothing else.")]
RunId = Annotated[str | None, typer.Option(help="A run's id or folder, instead of the current run.")]
Source = Annotated[
    Path, typer.Argument(metavar="FILE", help="A table of texts, a folder of them, or a glob in quotes.")
]
Target = Annotated[
    Path, typer.Option("-o", "--output", help="The file to write: .csv, .tsv, .xlsx, .jsonl or .parquet.")
]
TextColumn = Annotated[str | None, typer.Option(help="The text column, if it is not the project's.")]
AllowMissing = Annotated[bool, typer.Option("--allow-missing", help="Let LFs abstain whose columns are missing.")]
ForExcel = Annotated[bool, typer.Option("--excel", help="Write the CSV that a German Excel opens with a double click.")]
KeepColumns = Annotated[bool, typer.Option("--keep-columns", help="Carry the input's other columns along.")]
Parts = Annotated[bool, typer.Option("--parts", help="Write a folder of that name, with a file per chunk of rows.")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Let the workers of a Dask cluster do the work.")
]


def open_project(context: typer.Context, run: str | None = None) -> Project:
    """Outside any project, a run's folder stands in for one."""
    if run and Path(run).is_dir() and not (context.obj / SETTINGS_FILE).exists():
        return Project(run)
    return Project(context.obj)
