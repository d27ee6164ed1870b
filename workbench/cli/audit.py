"""`workbench audit`."""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.options import AsJson, RunId, open_project
from workbench.cli.output import console, interval, print_json, print_notes, print_table, print_text, progress_bars
from workbench.wording import percent, quoted
lazy from workbench.analysis.audit.cases import FUNCTIONS, KINDS
lazy from workbench.analysis.audit.hatecheck import HateCheck
lazy from workbench.analysis.audit.slices import FEWEST_ROWS, SliceScores

_WIDE = 100  # columns


def audit(
    context: typer.Context,
    by: Annotated[list[str] | None, typer.Option(help="length, lfs, an LF or a column. Repeat it for several.")] = None,
    task: Annotated[str | None, typer.Option(help="Only this task.")] = None,
    split: Annotated[str | None, typer.Option(help="dev or test. By default dev, or else out of fold.")] = None,
    hatecheck: Annotated[bool | None, typer.Option(help="Download HateCheck once, or leave it out.")] = None,
    source: Annotated[Path | None, typer.Option("--from", help="A folder that holds HateCheck's file.")] = None,
    harmless: Annotated[str | None, typer.Option(help="The label that is no flag, if it is guessed wrongly.")] = None,
    limit: Annotated[int, typer.Option(min=1, help="The most slices and causes to print.")] = 15,
    run: RunId = None,
    as_json: AsJson = False,
) -> None:
    """Show where a run fails: on slices of the rows, and on HateCheck's functions and target groups."""
    project = open_project(context, run)
    with progress_bars() as progress:
        found = project.audit(
            split,
            run,
            task=task,
            by=by or (),
            hatecheck=hatecheck,
            source=source,
            harmless=harmless,
            progress=progress,
        )
    if as_json:
        print_json(found.summary())
        return
    print_text(f"Run {found.run}")
    for name, scores in found.tasks.items():
        _print_slices(f"\n{name}: the worst slices ({found.split}), with 95% intervals", scores, limit)
    if found.tasks:
        print_text(f"\nweak: clearly less accurate than all rows. small: fewer than {FEWEST_ROWS} rows.")
    if found.hatecheck:
        _print_rates(found.hatecheck)
        _print_causes(found.hatecheck, limit)
        print_text(f"\n{found.hatecheck.credit}")
        print_notes(found.hatecheck.notes)
    audited = project.run(run)
    print_notes([*found.notes, *project.cautions(audited, bands=False)])


def _print_slices(title: str, scores: SliceScores, limit: int) -> None:
    """A narrow terminal gets only the accuracy, by which the slices are sorted, and the kinds of error."""
    with_metric = scores.metric != "accuracy" and console().width >= _WIDE
    rows = (
        [own.title + f" ({own.marks})" * bool(own.marks), f"{own.rows:,}", interval(**vars(own.accuracy))]
        + [interval(**vars(own.score)) if own.score else "–"] * with_metric
        + [percent(rate.share) for rate in (own.false_alarms, own.misses) if rate]
        for own in [scores.overall, *scores.slices[:limit]]
    )
    errors = ["False\nalarms %", "Misses %"] if scores.overall.misses else []
    print_table(["Slice"], ["Rows", "accuracy", *[scores.metric] * with_metric, *errors], rows, title)
    _print_rest(len(scores.slices), limit)


def _print_rates(check: HateCheck) -> None:
    title = f"\nHateCheck, {len(check.cases):,} cases. Flagged: {check.task} is {quoted(check.flagged_labels)}"
    kinds = ([*KINDS[kind], str(check.flagged(kind=kind))] for kind in KINDS)
    print_table(["Cases", ""], ["Flagged"], kinds, title)
    accuracy = ", ".join(f"{label} {rate}" for label, rate in check.accuracy().items())
    print_text(f"Accuracy by HateCheck's own labels, where a flag on mere rudeness is an error: {accuracy}")
    functions = (
        [KINDS[FUNCTIONS[name][0]][0], name, FUNCTIONS[name][1], str(rate)] for name, rate in check.functions().items()
    )
    print_table(["Cases", "Function", ""], ["Flagged"], functions, "\nBy function")
    groups = ([name, *map(str, rates.values())] for name, rates in check.groups().items())
    print_table(["Group"], ["Hate", "Harmless mentions", "Words of hate"], groups, "\nFlagged, by target group")


def _print_causes(check: HateCheck, limit: int) -> None:
    if causes := check.causes:
        rows = (
            [str(own.cause), own.alarms[0].text, own.cause.remedy, str(len(own.alarms)), str(own.cleared)]
            for own in causes[:limit]
        )
        title = f"\nThe causes of {len(check.alarms):,} false alarms on harmless mentions"
        print_table(["Cause", "Example", "To fix it"], ["Alarms", "Gone without it"], rows, title)
        _print_rest(len(causes), limit)
    else:
        print_text("\nNo harmless mention of a group is flagged.")
    if check.lf_votes:
        votes = ([str(cause), cause.file, str(count)] for cause, count in check.lf_votes[:limit])
        print_table(["LF", "File"], ["Cases"], votes, "\nLFs that vote to flag harmless mentions")
        _print_rest(len(check.lf_votes), limit)
    else:
        print_text("\nNo LF votes to flag a harmless mention.")


def _print_rest(count: int, limit: int) -> None:
    if count > limit:
        print_text(f"{count - limit} more with --limit {count}.")
