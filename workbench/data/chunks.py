"""Cuts an input of any size, in one file or many, into chunks on disk that can be worked on in any order."""

import glob
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl
from pydantic import BaseModel

from workbench.config import Settings
from workbench.data.columns import find_column
from workbench.data.header import joined
from workbench.data.loading import checked_texts, matching_files
from workbench.data.notes import held_back, note
from workbench.data.reading import check_file, extension, gains_columns, is_table, read_batches
from workbench.errors import WorkbenchError
from workbench.files import file_digest, replacing
from workbench.schema import located

CHUNK_BYTES = 6 * 10**6
_INDEX = "index.json"


@dataclass(frozen=True)
class Chunk:
    path: Path
    rows: int
    columns: tuple[str, ...]
    """Those of its whole file."""
    source: Path
    before_in_file: int
    before_in_all: int

    def table(self) -> pl.DataFrame:
        stored = pl.read_ipc(self.path.read_bytes())
        return joined([pl.DataFrame(schema=dict.fromkeys(self.columns, pl.String)), stored])


class Index(BaseModel, frozen=True):
    """What one file was cut into."""

    columns: tuple[str, ...]
    sizes: list[int]
    notes: list[str]


@dataclass(frozen=True)
class Cutting:
    """The task of cutting one file, whose content has this checksum, into a folder."""

    source: Path
    checksum: str
    folder: Path
    drafts: Path
    settings: Settings
    text: str | None
    most_rows: int

    def run(self) -> Index:
        """Does nothing twice. The folder appears only once it is complete."""
        if not self.folder.exists():
            with replacing(self.folder, self.drafts) as draft:
                draft.mkdir()
                (draft / _INDEX).write_text(self._cut(draft).model_dump_json(), encoding="utf-8")
                if file_digest(self.source) != self.checksum:
                    raise WorkbenchError(f"{self.source}: changed while it was read. Start again once it is complete.")
        return Index.model_validate_json((self.folder / _INDEX).read_bytes())

    def _cut(self, folder: Path) -> Index:
        key, shape, sizes = self.text or self.settings.data.text, pl.DataFrame(), list[int]()
        with held_back() as notes:
            for table in _regrouped(read_batches(self.source, self.settings.data, key), self.most_rows):
                if find_column(table.columns, key) or not gains_columns(self.source):
                    with located(str(self.source)):
                        checked_texts(joined([table]), self.settings, self.text, before=sum(sizes))
                (folder / f"{len(sizes)}.arrow").write_bytes(table.write_ipc(None, compression="lz4").getvalue())
                shape = pl.concat([shape, table.clear()], how="diagonal_relaxed")
                sizes.append(len(table))
        with located(str(self.source)):
            checked_texts(shape := joined([shape]), self.settings, self.text)
        return Index(columns=tuple(shape.columns), sizes=sizes, notes=list(notes))


def input_files(source: Path) -> list[Path]:
    """The file itself, the tables in a folder and below it, or what a glob matches. "part-2" precedes "part-10"."""
    if os.path.isdir(source):  # noqa: PTH112, since Path raises for a name that is too long
        # Spark and others keep their bookkeeping under names that start with "_".
        found = matching_files(source, "**/*")
        found = [file for file in found if not any(part[0] == "_" for part in file.relative_to(source).parts)]
        if others := [file for file in found if not is_table(file)]:
            note(f"{source}: files that are no tables are skipped, such as {others[0].name} ({len(others)} in all).")
        files = list(filter(is_table, found))
    else:
        files = matching_files(Path(), str(source)) if glob.has_magic(str(source)) else [source]
    if not files:
        raise WorkbenchError(f"{source}: names no file that can be read. Correct the path.")
    for file in files:
        check_file(file)
    if 0 < len(empty := [file for file in files if not file.stat().st_size]) < len(files):  # as Spark leaves them
        note(f"{source}: empty files are skipped, such as {empty[0].name} ({len(empty)} in all).")
        files = list(set(files) - set(empty))
    if len(formats := Counter(map(extension, files))) > 1:  # a README.txt would pass for comments
        counts = ", ".join(f"{count} {name}" for name, count in sorted(formats.items()))
        note(f"{source}: files of several formats are read ({counts}). If some hold no comments, use a narrower glob.")
    return sorted(files, key=lambda file: (re.sub(r"\d+", lambda digits: digits[0].zfill(20), file.as_posix()), file))


def chunks_of(cuttings: Sequence[Cutting], indexes: Sequence[Index]) -> list[Chunk]:
    """In the input's order. Gives the notes of all files, wherever and whenever they were cut."""
    chunks, in_all = [], 0
    for cutting, index in zip(cuttings, indexes, strict=True):
        for message in index.notes:
            note(message)
        in_file = 0
        for number, rows in enumerate(index.sizes):
            path = cutting.folder / f"{number}.arrow"
            chunks.append(Chunk(path, rows, index.columns, cutting.source, in_file, in_all))
            in_file, in_all = in_file + rows, in_all + rows
    _note_exports(cuttings, indexes)
    _check_id_column(chunks, cuttings[0].settings.data.id)
    return chunks


def _note_exports(cuttings: Sequence[Cutting], indexes: Sequence[Index]) -> None:
    """An output that was saved among its inputs would double their rows."""
    evidence = {f"{task}_evidence" for task in cuttings[0].settings.tasks}
    exports = [own.source for own, index in zip(cuttings, indexes, strict=True) if evidence & set(index.columns)]
    if 0 < len(exports) < len(cuttings):
        note(f"{exports[0]}: is an earlier export, whose rows are read too. To leave them out, move it elsewhere.")


def _check_id_column(chunks: Sequence[Chunk], name: str | None) -> None:
    sources = {bool(name and find_column(chunk.columns, name)): chunk.source for chunk in chunks if chunk.rows}
    if len(sources) > 1:
        raise WorkbenchError(
            f'{sources[False]}: has no column "{name}", as {sources[True]} has. Add it, or export the file on its own.'
        )


def _regrouped(batches: Iterable[pl.DataFrame], most_rows: int) -> Iterator[pl.DataFrame]:
    """At least one table. Long texts make for fewer rows, so that the work on each takes about the same memory."""
    waiting: list[pl.DataFrame] = []
    rows = size = 0
    for batch in batches:
        weights = batch.select(
            pl.sum_horizontal(pl.col(pl.String).str.len_bytes().cast(pl.Int64), pl.repeat(1, pl.len()))
        )
        totals = weights.to_series().cum_sum()
        while (room := min(most_rows - rows, int((totals <= CHUNK_BYTES - size).sum()))) < len(batch):
            room = room if rows else max(room, 1)
            yield pl.concat([*waiting, batch.head(room)], how="diagonal_relaxed")
            batch, totals = batch.slice(room), totals.slice(room) - (totals[room - 1] if room else 0)
            waiting, rows, size = [], 0, 0
        waiting.append(batch)
        rows, size = rows + len(batch), size + (totals[-1] if len(batch) else 0)
    yield pl.concat(waiting, how="diagonal_relaxed")
