"""`workbench votes`."""

import typer

from workbench.cli.options import (
    AllowMissing,
    ForExcel,
    KeepColumns,
    Parts,
    Scheduler,
    Source,
    Target,
    TextColumn,
    open_project,
)
from workbench.cli.output import progress_bars


def votes(
    context: typer.Context,
    source: Source,
    target: Target,
    text: TextColumn = None,
    allow_missing: AllowMissing = False,
    keep_columns: KeepColumns = False,
    excel: ForExcel = False,
    parts: Parts = False,
    scheduler: Scheduler = None,
) -> None:
    """Write each LF's votes on a file of any size. An interrupted command resumes."""
    with progress_bars() as progress:
        rows = open_project(context).votes_file(
            source,
            target,
            text=text,
            allow_missing=allow_missing,
            keep_columns=keep_columns,
            excel=excel,
            parts=parts,
            scheduler=scheduler,
            progress=progress,
        )
    typer.echo(f"Wrote the votes on {rows:,} rows to {target}.")
