"""`workbench init`."""

import os
import shlex
import subprocess
from pathlib import Path
from typing import Annotated, Any

import typer

from workbench.config import SETTINGS_FILE, Layout, Settings
from workbench.errors import WorkbenchError
lazy from workbench import scaffold
lazy from workbench.data.plan import Plan


def _own(explanation: str) -> Any:
    return typer.Option(help=explanation, rich_help_panel="With --data", show_default=False)


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The new project's folder.")],
    data: Annotated[Path | None, typer.Option(help="Your own file of texts. It is copied into the project.")] = None,
    dataset: Annotated[str | None, typer.Option(help="A public data set: germeval2021 or germeval2018.")] = None,
    source: Annotated[Path | None, typer.Option("--from", help="A folder that holds the public set's files.")] = None,
    text: Annotated[str | None, _own("The text column. Guessed if there is no doubt.")] = None,
    id: Annotated[str | None, _own("The id column. Guessed, or else rows count from 1.")] = None,
    label: Annotated[list[str] | None, _own("A column of gold labels. Repeat it for several tasks.")] = None,
    task: Annotated[str | None, _own("The task's name. By default its gold column's, or toxic.")] = None,
    labels: Annotated[str | None, _own("The task's labels, as in ham,spam. Of two, the second is flagged.")] = None,
    language: Annotated[str | None, _own("The texts' language code. Guessed between de and en.")] = None,
    starter: Annotated[str | None, _own("Labeling functions to start with: toxic.")] = None,
    test: Annotated[Path | None, _own("A file for the test split.")] = None,
    test_share: Annotated[float | None, _own("Freeze this share of the rows as the test split, as in 0.2.")] = None,
    time: Annotated[str | None, _own("A column of times. The test split and the folds follow it.")] = None,
    time_format: Annotated[str | None, _own("Its format, as in %d/%m/%Y, where dates are ambiguous.")] = None,
    group: Annotated[str | None, _own("A column of threads or authors, whose rows stay together.")] = None,
    columns: Annotated[str | None, _own("Names for a file without a header, as in text,label.")] = None,
    sheet: Annotated[str | None, _own("The sheet, in a workbook that has several.")] = None,
    delimiter: Annotated[str | None, _own("The delimiter, where it is unclear: , ; | or tab.")] = None,
    encoding: Annotated[str | None, _own("The encoding, unless it is UTF-8, UTF-16 or Windows-1252.")] = None,
) -> None:
    """Make a project: on the sample, on a public data set or on your own file."""
    delimiter = "\t" if delimiter in ("tab", "\\t") else delimiter
    form = {"columns": _listed(columns) or None, "sheet": sheet, "delimiter": delimiter, "encoding": encoding}
    plan = Plan(
        data or Path(),
        text=text,
        id=id,
        gold_columns=tuple(label or ()),
        task=task,
        labels=_listed(labels),
        language=language,
        starter=starter,
        time=time,
        time_format=time_format,
        group=group,
        test=test,
        test_share=test_share,
        layout=Layout.parse(form, "init"),
    )
    if (data and dataset) or (source and not dataset):
        raise WorkbenchError("Give either --data FILE, or --dataset NAME with an optional --from FOLDER.")
    if data:
        settings = scaffold.create_from_file(folder, plan)
    elif plan != Plan(Path()):
        raise WorkbenchError("Options such as --text and --label describe your own file. Name it with --data.")
    elif dataset:
        settings = scaffold.create_from_public_set(folder, dataset, source)
    else:
        settings = scaffold.create_from_sample(folder)
    _describe(folder, settings)


def _listed(names: str | None) -> tuple[str, ...]:
    return tuple(name.strip() for name in names.split(",")) if names else ()


def _describe(folder: Path, settings: Settings) -> None:
    data = settings.data
    typer.echo(f"Made the project {folder}. Its settings are in {folder / SETTINGS_FILE}.")
    typer.echo(f'  Texts: the column "{data.text}" of {data.train[0]}, in the language "{settings.language}"')
    typer.echo(f'  Ids: the column "{data.id}"' if data.id else "  Ids: row numbers")
    for task in settings.tasks.values():
        flagged = " (flagged)" if len(task.labels) == 2 else ""
        gold = f'gold labels in "{task.column}"' if task.column else "no gold labels"
        typer.echo(f"  Task {task.name}: {', '.join(task.labels)}{flagged}; {gold}")
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join  # cmd.exe knows no single quotes
    typer.echo(f"Next: {join(['workbench', '-C', str(folder), 'app'])}")
