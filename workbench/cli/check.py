"""`workbench check`."""

from typing import Annotated

import typer
from rich.text import Text

from workbench.cli.options import AsJson, open_project
from workbench.cli.output import console, print_json, printable
lazy from workbench.review.report import counted


def check(
    context: typer.Context,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")] = False,
    as_json: AsJson = False,
) -> None:
    """Check that the LFs load and their examples hold, and warn of doubtful ones. Runs Python LFs."""
    checked = open_project(context).review.check()
    if as_json:
        print_json({"passed": checked.passes(strict), **checked.summary()})
    else:
        out = console()
        for level, style, findings in (("fault", "red", checked.faults), ("warning", "yellow", checked.warnings)):
            for finding in findings:
                line = printable(str(finding)).replace("\n", " ")
                out.print(Text.assemble((f"{level} ({finding.kind})", style), " ", line), soft_wrap=True)
        for note in checked.skipped:
            out.print(note, soft_wrap=True)
        found = f"{counted(len(checked.faults), 'fault')}, {counted(len(checked.warnings), 'warning')}"
        out.print(f"Checked {counted(checked.lfs, 'LF')} and {counted(checked.examples, 'example')}: {found}.")
    raise typer.Exit(0 if checked.passes(strict) else 1)
