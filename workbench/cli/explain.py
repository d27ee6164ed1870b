"""`workbench explain`."""

from dataclasses import asdict
from typing import Annotated

import typer
from rich.text import Text

from workbench.cli.options import AsJson, RunId, open_project
from workbench.cli.output import console, print_json, print_notes, print_table, printable, progress_bars
lazy from workbench.explain.explanation import Explanation

_NOTABLE = 0.05
_MOST_WORDS = 8


def explain(
    context: typer.Context,
    text: Annotated[str, typer.Argument(help="One comment.")],
    run: RunId = None,
    occlusion: Annotated[
        bool, typer.Option("--occlusion", help="Measure each word by deleting it. Exact, but slower.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Predict one text, and show the evidence."""
    project = open_project(context, run)
    chosen = project.run(run)
    with progress_bars() as progress:
        explanations = chosen.explain(text, occlusion=occlusion, progress=progress)
    if as_json:
        print_json([asdict(explanation) for explanation in explanations])
    else:
        for explanation in explanations:
            _show(explanation)
    print_notes(project.cautions(chosen))


def _show(explanation: Explanation) -> None:
    out, label = console(), explanation.label
    band = f", band: {explanation.band}" if explanation.band else ""
    out.print(f"{explanation.task}: {label} ({explanation.probabilities[label]:.1%}){band}", style="bold")
    out.print(Text.assemble(*((printable(piece), _style(weight)) for piece, weight in explanation.segments())))
    out.print(printable(explanation.reason), style="italic")
    rows = [[p["source"], _words(explanation, p["source"]), f"{p['weight']:+.2f}"] for p in explanation.parts]
    rows += [["base", "", f"{explanation.base:+.2f}"], ["score", _words(explanation), f"{explanation.score:+.2f}"]]
    print_table(["Source", "Lost by deleting a word" if explanation.occlusion else "Strongest words"], ["Weight"], rows)
    for note in explanation.notes():
        out.print(printable(note), soft_wrap=True)
    out.print()


def _style(weight: float) -> str:
    return "black on yellow" if weight > _NOTABLE else "black on cyan" if weight < -_NOTABLE else ""


def _words(explanation: Explanation, source: str | None = None) -> str:
    spans = explanation.spans(source)[:_MOST_WORDS]
    return "  ".join(f"{explanation.text[start:end]} {weight:+.2f}" for start, end, weight in spans)
