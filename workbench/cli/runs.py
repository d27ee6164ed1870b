"""`workbench runs` and `workbench use`."""

from typing import Annotated

import typer

from workbench.cli.options import AsJson, open_project
from workbench.cli.output import print_json, print_table


def runs(context: typer.Context, as_json: AsJson = False) -> None:
    """List the runs, and mark the current one and those from comparisons."""
    store = open_project(context).runs
    manifests, current = store.manifests(), store.current()
    if as_json:
        details = {name: run.model_dump(mode="json", exclude={"files"}) for name, run in manifests.items() if run}
        print_json(
            [details.get(name, {"damaged": True}) | {"id": name, "current": name == current} for name in manifests]
        )
    elif not manifests:
        typer.echo("There is no run yet. Train one with `workbench train --recipe quick`.")
    else:
        marks = {name: "comparison" for name, run in manifests.items() if run and run.comparison}
        if current:
            marks[current] = "pinned" if store.pinned() else "current"
        rows = (
            [name, marks.get(name, "")]
            + ([run.recipe, f"{run.created.astimezone():%Y-%m-%d %H:%M}", f"{run.rows:,}"] if run else ["unreadable"])
            for name, run in manifests.items()
        )
        print_table(["Run", "", "Recipe", "Trained"], ["Rows"], rows)


def use(
    context: typer.Context, run: Annotated[str, typer.Argument(help='A run\'s id, or "newest" to remove the pin.')]
) -> None:
    """Pin the run that other commands use."""
    store = open_project(context).runs
    store.pin(run)
    typer.echo(f"The current run is {store.current() or 'the next one trained'}.")
