"""`workbench evaluate`."""

from typing import Annotated, Any

import typer

from workbench.cli.options import AsJson, RunId, open_project
from workbench.cli.output import interval, print_json, print_notes, print_table, progress_bars
from workbench.wording import percent


def evaluate(
    context: typer.Context,
    split: Annotated[str | None, typer.Option(help="dev or test. By default dev, or else out of fold.")] = None,
    run: RunId = None,
    as_json: AsJson = False,
) -> None:
    """Score the stack, each member and the baselines against gold labels, and show what the bands do."""
    project = open_project(context)
    with progress_bars() as progress:
        evaluation = project.evaluate(split, run, progress)
    summary, scored = evaluation.summary(), project.run(run)
    if as_json:
        print_json(summary)
    else:
        typer.echo(f"Run {evaluation.run}, scored on: {evaluation.split}")
        for task, result in evaluation.tasks.items():
            _show_scores(task, summary["tasks"][task])
            _show_table(result.label_table(), names=1)
            if decisions := evaluation.bands.get(task):
                _show_table(decisions.band_table(), names=2)
                _show_table(decisions.measure_table(), names=1)
        print_notes(evaluation.all_notes)
        print_notes(f"{task}: {note}" for task, decisions in evaluation.bands.items() for note in decisions.notes)
    print_notes(project.cautions(scored, bands=False))


def _show_scores(task: str, summary: dict[str, Any]) -> None:
    metric, systems = summary["metric"], summary["scores"]
    rows = (
        [
            name,
            interval(own[metric], *own["interval"]),
            interval(**own["stack_gain"], signed=True) if "stack_gain" in own else "",
        ]
        for name, own in systems.items()
    )
    print_table([""], [metric, "The stack gains"], rows, f"\n{task}: {summary['rows']:,} rows, with 95% intervals")
    metrics = ["official_f1", "macro_f1", "accuracy"]
    others = ", ".join(f"{name} {percent(systems['stack'][name])}" for name in metrics if name != metric)
    typer.echo(f"\nThe stack: {others}, calibration error {summary['calibration_error']:.3f}")


def _show_table(rows: list[dict[str, str]], names: int) -> None:
    """The first `names` columns hold text."""
    typer.echo()
    print_table(list(rows[0])[:names], list(rows[0])[names:], (list(row.values()) for row in rows))
