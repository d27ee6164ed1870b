"""`workbench lfs`."""

import typer

from workbench.cli.options import AsJson, open_project
from workbench.cli.output import print_json, print_table
from workbench.wording import percent


def lfs(context: typer.Context, as_json: AsJson = False) -> None:
    """Show each LF's coverage, overlap, conflict and precision on train."""
    statistics = open_project(context).statistics()
    if as_json:
        print_json([vars(lf) for lf in statistics])
    elif not statistics:
        typer.echo("There are no LFs yet. Write one with `workbench app`, or as a file in labeling_functions/<task>/.")
    else:
        rows = (
            (
                *(lf.task, lf.name, lf.label or "any", str(lf.votes)),
                *map(percent, (lf.coverage, lf.overlap, lf.conflict, lf.precision)),
                f"{lf.right}/{lf.right + lf.wrong}",
            )
            for lf in statistics
        )
        numbers = ["Votes", "Cover %", "Overlap %", "Conflict %", "Precision %", "Right"]
        print_table(["Task", "LF", "Label"], numbers, rows)
