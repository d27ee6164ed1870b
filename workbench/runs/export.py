"""Writes the predictions or the votes for an input of any size.

The input is cut into chunks, each chunk becomes a part, and the parts become the output. A finished step is on disk,
so an export that is started again skips it.
"""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypedDict, Unpack

import polars as pl

from workbench.data.cells import Traits
from workbench.data.chunks import CHUNK_BYTES, Chunk, Cutting, chunks_of, input_files
from workbench.data.writing import check_shape, check_target, refuse_input, write_table
from workbench.files import digest, file_digest
from workbench.labeling.python.functions import PythonLF
from workbench.progress import Progress, part_of, silent
from workbench.runs.cluster import Spread, cluster, threads
from workbench.runs.parts import PartWriter, all_columns
from workbench.runs.run import Run
from workbench.runs.unfinished import check_folder, unfinished
from workbench.runs.work import Predicting, Voting, Work, reopened
from workbench.workspace import Workspace

log = logging.getLogger(__name__)


class ExportOptions(TypedDict, total=False):
    text: str | None
    """The text column, if it is not the project's."""
    allow_missing: bool
    keep_columns: bool
    excel: bool
    parts: bool
    """Makes the target a folder with a file per chunk."""
    scheduler: str | None
    """The address of the Dask cluster that does the work."""
    progress: Progress


def export_predictions(
    run: Run, source: Path, target: Path, protected: Sequence[Path] = (), **options: Unpack[ExportOptions]
) -> int:
    """Writes explained predictions in the format of the target's extension, and returns their number.

    The source is a file, a folder or a glob. The target may replace none of its files, and no `protected` one.
    """
    return _export(Predicting(run), source, target, [*protected, *run.folder.rglob("*")], **options)


def export_votes(
    workspace: Workspace, source: Path, target: Path, protected: Sequence[Path] = (), **options: Unpack[ExportOptions]
) -> int:
    """Writes the votes in the same way, and returns the number of rows."""
    return _export(Voting(workspace), source, target, protected, **options)


def _export(
    work: Work,
    source: Path,
    target: Path,
    protected: Sequence[Path],
    *,
    text: str | None = None,
    allow_missing: bool = False,
    keep_columns: bool = False,
    excel: bool = False,
    parts: bool = False,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> int:
    source, target = source.expanduser(), target.expanduser()
    check_target(target, excel, is_folder=parts)
    files = input_files(source)
    (check_folder if parts else refuse_input)(target, [*files, *protected])
    if scheduler:  # workers have a working directory of their own
        files, target = [file.absolute() for file in files], target.absolute()
    checksums = {file: file_digest(file) for file in files}
    inputs = (f"{file.absolute()} {checksum}" for file, checksum in checksums.items())
    key = digest(
        work.key, repr((text, allow_missing, keep_columns, excel, parts, work.chunk_rows, CHUNK_BYTES)), *inputs
    )
    own_work = partial(reopened, work.key, work.opener()) if scheduler else lambda: work

    with unfinished(target, key) as store:
        writer = PartWriter(own_work, work.settings, text, allow_missing, keep_columns, store.drafts)
        with cluster(scheduler, [work.folder, store.folder, files[0]]) if scheduler else threads() as spread:
            cuttings = [
                Cutting(file, checksum, store.chunks(number), store.drafts, work.settings, text, work.chunk_rows)
                for number, (file, checksum) in enumerate(checksums.items())
            ]
            chunks = _cut(cuttings, spread if scheduler else map, progress)  # parsing gains nothing from threads
            rows = sum(chunk.rows for chunk in chunks)
            check_shape(target, 0 if parts else rows)
            if (for_sheet := target.suffix.lower() == ".xlsx") or work.column_lfs:
                list(spread(partial(writer.check, for_sheet=for_sheet), chunks))
            if keep_columns or any(isinstance(lf, PythonLF) for lf in work.lfs):
                writer = replace(writer, traits=_traits(writer, chunks, spread))
            if len(chunks) == 1 and not (parts or scheduler):  # nothing to join, and nothing to resume
                _write_parts(writer, [(chunks[0], target)], excel, rows, None, work.stage, progress)
                return rows

            paths = [store.part(number, target.suffix if parts else ".parquet") for number in range(len(chunks))]
            missing = [(chunk, path) for chunk, path in zip(chunks, paths, strict=True) if not path.exists()]
            if len(missing) < len(chunks):
                log.warning("%s: resuming, with %d of %d parts done.", target, len(chunks) - len(missing), len(chunks))
            is_spread = bool(scheduler) or (len(missing) > 1 and not work.has_encoder)
            _write_parts(writer, missing, excel and parts, rows, spread if is_spread else None, work.stage, progress)
        if parts:
            store.publish(target)
        else:
            write_table(_read_parts(paths, progress), target, excel=excel, drafts=store.drafts)
    return rows


def _cut(cuttings: Sequence[Cutting], spread: Spread, progress: Progress) -> list[Chunk]:
    progress("Reading", 0, len(cuttings))
    indexes = []
    for index in spread(Cutting.run, cuttings):
        indexes.append(index)
        progress("Reading", len(indexes), len(cuttings))
    chunks = chunks_of(cuttings, indexes)
    return [chunk for chunk in chunks if chunk.rows] or chunks[:1]


def _traits(writer: PartWriter, chunks: Sequence[Chunk], spread: Spread) -> dict[str, Traits]:
    shared: dict[str, Traits] = {}
    for own in spread(partial(writer.survey, all_columns(chunks)), chunks):
        shared = {name: traits & shared.get(name, traits) for name, traits in own.items()}
    return shared


def _write_parts(
    writer: PartWriter,
    missing: Sequence[tuple[Chunk, Path]],
    excel: bool,
    rows: int,
    spread: Spread | None,
    stage: str,
    progress: Progress,
) -> None:
    """Without `spread` it works in this thread, which can report from within a chunk."""
    done = rows - sum(chunk.rows for chunk, _ in missing)
    progress(stage, done, rows)
    written = spread(partial(writer.ensure, excel=excel), missing) if spread else None
    for chunk, path in missing:
        if written:
            next(written)
        else:
            writer.write((chunk, path), part_of(progress, stage, done, chunk.rows, rows), excel=excel)
        done += chunk.rows
        progress(stage, done, rows)


def _read_parts(paths: Sequence[Path], progress: Progress) -> Iterator[pl.DataFrame]:
    for number, path in enumerate(paths, start=1):
        yield pl.read_parquet(path.read_bytes())
        progress("Writing", number, len(paths))
