"""`workbench compare`."""

from typing import Annotated

import typer

from workbench.cli.options import AsJson, open_project
from workbench.cli.output import interval, print_json, print_notes, print_table, progress_bars
from workbench.wording import duration


def compare(
    context: typer.Context,
    recipes: Annotated[list[str], typer.Argument(help="Two or more. Gains are against the first.")],
    split: Annotated[str | None, typer.Option(help="dev or test. By default dev, or else out of fold.")] = None,
    retrain: Annotated[bool, typer.Option("--retrain", help="Train even where a finished run would do.")] = False,
    as_json: AsJson = False,
) -> None:
    """Train several recipes on the same folds, and score them side by side. The current run stays."""
    with progress_bars() as progress:
        standings = open_project(context).compare(recipes, split, progress, retrain=retrain)
    if as_json:
        print_json(standings.summary())
        return
    runs = ([own.name, own.run, "reused" if own.reused else "", duration(own.seconds)] for own in standings.recipes)
    print_table(["Recipe", "Run", ""], ["Training"], runs)
    for name, task in standings.tasks.items():
        rows = (
            [recipe, interval(**vars(own.score)), interval(**vars(own.gain), signed=True) if own.gain else ""]
            for recipe, own in task.scores.items()
        )
        title = f"\n{name}: {task.rows:,} rows ({standings.split}), with 95% intervals"
        print_table(["Recipe"], [task.metric, f"Gain over {recipes[0]}"], rows, title)
    print_notes([*standings.notes, "The runs are kept. Make one current with `workbench use RUN`."])
