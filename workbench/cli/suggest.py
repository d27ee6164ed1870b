"""`workbench suggest`."""

from typing import Annotated

import typer

from workbench.cli.options import AsJson, open_project
from workbench.cli.output import print_json, print_notes, print_table
from workbench.errors import WorkbenchError
from workbench.wording import percent
lazy from workbench.analysis.suggestions.candidates import Suggestions

_BASES = {
    "gold": "checked against gold labels",
    "votes": "checked against the label model's confident rows",
    "nothing": "frequent, distinctive words and patterns; pick a label for each",
}


def suggest(
    context: typer.Context,
    task: Annotated[str | None, typer.Option(help="Only for this task.")] = None,
    label: Annotated[str | None, typer.Option(help="Only for this label.")] = None,
    errors: Annotated[bool, typer.Option("--errors", help="Mine the model's errors, not uncovered rows.")] = False,
    lexicon: Annotated[str | None, typer.Option(metavar="LF", help="More words for this lexicon LF.")] = None,
    limit: Annotated[int, typer.Option(min=1, help="The most candidates per label.")] = 15,
    as_json: AsJson = False,
) -> None:
    """Suggest words, phrases, emoji and patterns for new LFs, each checked on rows it was not mined from."""
    project = open_project(context)
    inspector, settings = project.inspector, project.settings
    if lexicon and (label or errors):
        raise WorkbenchError("--lexicon takes its label from the LF. Leave out --label and --errors.")
    tasks = [settings.task(task)] if task else list(settings.tasks.values())
    # Where no task has the label or the LF, the first task names the choices in its error.
    if label:
        tasks = [own for own in tasks if label in own.labels] or tasks
    if lexicon:
        tasks = [own for own in tasks if lexicon in inspector.votes(own.name).names] or tasks

    lists: list[tuple[str, str, Suggestions]] = []
    for own in tasks:
        if lexicon:
            lists.append((own.name, f"more words for {lexicon}", inspector.more_words(own.name, lexicon, limit)))
        elif inspector.basis(own.name) == "nothing" and not (label or errors):
            lists.append((own.name, "where to start", inspector.starts(own.name, limit)))
        else:
            for name in [label] if label else reversed(own.labels):
                found = inspector.suggest(own.name, name, "errors" if errors else "uncovered", limit)
                lists.append((own.name, f"votes for {name}", found))

    if as_json:
        print_json(
            [{"task": name, "basis": found.basis, **item.summary()} for name, _, found in lists for item in found.items]
        )
        return
    for name, purpose, found in lists:
        if not found.items:
            print_notes([f"{name}, {purpose}: no candidate holds up. More rows, gold labels or LFs would help."])
            continue
        rows = (
            (
                *(item.candidate.title, item.candidate.kind, str(item.hits), str(item.new)),
                *(percent(item.precision), f"{item.right}/{item.checked}" if item.checked else "–"),
            )
            for item in found.items
        )
        typer.echo(f"{name}, {purpose} ({_BASES[found.basis]})")
        print_table(["Candidate", "Kind"], ["Rows", "New", "Precision %", "Held out"], rows)
        typer.echo()
