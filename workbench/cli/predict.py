"""`workbench predict`."""

import typer

from workbench.cli.options import (
    AllowMissing,
    ForExcel,
    KeepColumns,
    Parts,
    RunId,
    Scheduler,
    Source,
    Target,
    TextColumn,
    open_project,
)
from workbench.cli.output import print_notes, progress_bars


def predict(
    context: typer.Context,
    source: Source,
    target: Target,
    run: RunId = None,
    text: TextColumn = None,
    allow_missing: AllowMissing = False,
    keep_columns: KeepColumns = False,
    excel: ForExcel = False,
    parts: Parts = False,
    scheduler: Scheduler = None,
) -> None:
    """Write explained predictions for a file of any size. An interrupted command resumes."""
    project = open_project(context, run)
    chosen = project.run(run)
    with progress_bars() as progress:
        rows = project.predict_file(
            source,
            target,
            run,
            text=text,
            allow_missing=allow_missing,
            keep_columns=keep_columns,
            excel=excel,
            parts=parts,
            scheduler=scheduler,
            progress=progress,
        )
    print_notes(project.cautions(chosen))
    typer.echo(f"Wrote {rows:,} predictions of the run {chosen.id} to {target}.")
