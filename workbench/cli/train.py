"""`workbench train`."""

from typing import Annotated

import typer

from workbench.cli.options import open_project
from workbench.cli.output import print_notes, progress_bars


def train(
    context: typer.Context, recipe: Annotated[str, typer.Option(help="See `workbench recipes`.")] = "full"
) -> None:
    """Fit a recipe and store it as a run."""
    project = open_project(context)
    with progress_bars() as progress:
        run = project.train(recipe, progress).manifest
    print_notes(run.notes)
    encoder = f" with {run.encoder} ({run.device})" if run.encoder else ""
    typer.echo(f"Trained the run {run.id}{encoder} on {run.rows:,} rows in {run.seconds:.0f} s.")
    if pinned := project.runs.pinned():
        print_notes([f"The run {pinned} is pinned and stays current. Change that with `workbench use {run.id}`."])
