"""`workbench [-C DIR] COMMAND`."""

import io
import sys
from pathlib import Path
from typing import Annotated

import typer

from workbench.cli import (
    app,
    audit,
    check,
    compare,
    diff,
    evaluate,
    explain,
    init,
    lfs,
    predict,
    recipes,
    runs,
    suggest,
    train,
    votes,
)
from workbench.errors import WorkbenchError

BAD_INPUT = 2

cli = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (
    init.init,
    app.app,
    lfs.lfs,
    votes.votes,
    train.train,
    runs.runs,
    runs.use,
    evaluate.evaluate,
    audit.audit,
    predict.predict,
    explain.explain,
    suggest.suggest,
    check.check,
    diff.diff,
    recipes.recipes,
    compare.compare,
):
    passes_options_on = {"allow_extra_args": True, "ignore_unknown_options": True}
    cli.command(context_settings=passes_options_on if command is app.app else None)(command)


@cli.callback()
def _choose_project(
    context: typer.Context,
    root: Annotated[Path, typer.Option("-C", metavar="DIR", help="The project's folder.")] = Path(),
) -> None:
    """Label comments with labeling functions (LFs), Snorkel, an SVC and BERT, and explain each prediction."""
    context.obj = root


def main(arguments: list[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a Windows pipe has no emoji
    try:
        cli(arguments, prog_name="workbench")
    except WorkbenchError as error:
        _refuse(str(error))
    except (MemoryError, ImportError) as error:
        if isinstance(error, ImportError) and "failed to map segment" not in str(error):  # a library that does not fit
            raise
        _refuse("Memory ran out. Close other programs or use fewer rows. Of the recipes, `quick` needs far less.")


def _refuse(message: str) -> None:
    typer.echo(message, err=True)
    sys.exit(BAD_INPUT)
