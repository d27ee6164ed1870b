"""`workbench diff`."""

from typing import Annotated

import typer
from rich.text import Text

from workbench.cli.options import AsJson, open_project
from workbench.cli.output import console, print_json, print_notes, print_table, printable, progress_bars
from workbench.errors import WorkbenchError
from workbench.wording import quoted
lazy from workbench.review import report
lazy from workbench.review.diff import Diff
lazy from workbench.review.markdown import as_markdown


def diff(
    context: typer.Context,
    ref: Annotated[str, typer.Argument(metavar="REF", help="A branch, tag or commit.")] = "HEAD",
    as_json: AsJson = False,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print Markdown for a pull request.")] = False,
    max_drop: Annotated[
        float | None, typer.Option(min=0, metavar="POINTS", help="Fail if a score, from 0 to 100, falls by more.")
    ] = None,
    examples: Annotated[int, typer.Option(min=0, help="How many fixed, broken and other rows to show.")] = 3,
    no_texts: Annotated[bool, typer.Option("--no-texts", help="Leave users' texts out of the report.")] = False,
    no_score: Annotated[bool, typer.Option("--no-score", help="Skip the cross-validation.")] = False,
) -> None:
    """Show what the LFs do now that they did not at a git ref. Runs the Python LFs of both."""
    if as_json and markdown:
        raise WorkbenchError("Give either --json or --markdown.")
    if no_score and max_drop is not None:
        raise WorkbenchError("--max-drop needs the score. Leave out --no-score.")
    with progress_bars() as progress:
        review = open_project(context).review
        found = review.diff(ref, examples=0 if no_texts else examples, score=not no_score, progress=progress)
    drops = [] if max_drop is None else found.drops(max_drop)
    if as_json:
        print_json(found.summary())
    elif markdown:
        typer.echo(as_markdown(found).encode(), nl=False)  # as UTF-8, whatever a pipe's encoding is
    else:
        _show(found)
    if drops:
        print_notes([f"The score of {quoted(drops, 'and')} falls by more than {max_drop:g} points."])
        raise typer.Exit(1)


def _show(found: Diff) -> None:
    out = console()
    out.print(printable(f"Compared with {report.base(found)}. {'' if found.edited else report.UNCHANGED}".strip()))
    for task in found.edited:
        out.print(f"\nTask {task.task}", style="bold")
        out.print("".join(f"{sentence}\n" for sentence in report.outcome(task)))
        print_table(report.LF_NAMES, report.LF_NUMBERS, map(report.lf_cells, task.lfs))
        for warning in report.warnings(task):
            out.print(printable(f"Warning: {warning}"), style="yellow", soft_wrap=True)
        if task.flips and task.flips.rows:
            out.print()
            print_table(report.MOVE_NAMES, report.MOVE_NUMBERS, report.move_cells(task.flips))
            for heading, examples in report.by_verdict(task.flips).items():
                out.print(f"\n{heading}", style="bold")
                for example in examples:
                    pieces = (_piece(text, marked, out.is_terminal) for text, marked in report.excerpt(example))
                    out.print(printable(f"  {report.caption(example)}"), style="dim", soft_wrap=True)
                    out.print(Text.assemble("  ", *pieces), soft_wrap=True)
    print_notes(found.notes)


def _piece(text: str, marked: bool, coloured: bool) -> Text:
    if marked:
        return Text(printable(text), "black on yellow") if coloured else Text(f"⟦{printable(text)}⟧")
    return Text(printable(text))
