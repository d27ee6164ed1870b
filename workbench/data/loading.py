"""Turns the files that the settings name, or any new table, into rows and gold labels."""

import glob
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
lazy import pandas as pd

from workbench.arrays import NO_LABEL, Ints
from workbench.config import SETTINGS_FILE, Layout, Settings, SplitName, Task
from workbench.data.cells import frame_table
from workbench.data.columns import find_column, folded, require_column
from workbench.data.labels import parse_labels
from workbench.data.limits import MAX_TEXT_LENGTH
from workbench.data.notes import note
from workbench.data.positions import positions
from workbench.data.reading import read_table
from workbench.data.rows import Rows, Split
from workbench.errors import WorkbenchError
from workbench.schema import located
from workbench.text.texts import Texts
from workbench.wording import quoted

type Tables = dict[Path, pl.DataFrame]
_UNSEALED: tuple[SplitName, ...] = ("train", "dev")
_PRECEDENCE = ("train", "dev", "test", "train_labels", "dev_labels", "test_labels")


def read_input(path: Path, settings: Settings, text: str | None = None) -> pl.DataFrame:
    """All columns of a file, gold ones included. `text` names its text column where the settings' name does not."""
    table = read_table(path, settings.data, text or settings.data.text)
    with located(str(path)):
        checked_texts(table, settings, text)
    return table


def table_rows(table: pl.DataFrame, settings: Settings, text: str | None = None, counted: int = 0) -> Rows:
    """Without an id column, the ids go on from the rows that were `counted` before."""
    texts = checked_texts(table, settings, text)
    id_name = settings.data.id and find_column(table.columns, settings.data.id)
    numbers = counted + 1, counted + len(table) + 1
    ids = table[id_name].str.strip_chars() if id_name else pl.int_range(*numbers, eager=True).cast(pl.String)
    gold = {folded(name) for name in settings.gold_columns}
    visible = pl.DataFrame([column for column in table if folded(column.name) not in gold or column.name == texts.name])
    return Rows(ids.alias("id"), Texts(texts), visible)


def read_rows(path: Path, settings: Settings, text: str | None = None) -> Rows:
    return table_rows(read_input(path, settings, text), settings, text)


def frame_rows(frame: pd.DataFrame, settings: Settings, text: str | None = None) -> Rows:
    if not isinstance(frame, pd.DataFrame):
        raise WorkbenchError(f'A {type(frame).__name__} is no pandas DataFrame. Pass pd.DataFrame({{"text": texts}}).')
    if settings.data.id in frame.index.names and settings.data.id not in [None, *frame.columns]:
        frame = frame.reset_index(settings.data.id)
    with located("the data frame"):
        rows = table_rows(frame_table(frame), settings, text)
    visible = frame.rename(columns=lambda name: str(name).strip())
    return replace(
        rows, frame=visible.loc[:, visible.columns.isin(rows.columns.columns) & ~visible.columns.duplicated()]
    )


def split_files(root: Path, settings: Settings, name: SplitName) -> list[Path]:
    """Every file that `load_split` reads."""
    return _files(root, settings, name) + _files(root, settings, f"{name}_labels")


def load_split(root: Path, settings: Settings, name: SplitName) -> Split:
    """The rows with the gold labels of the source files. The project's own gold labels are not applied."""
    tables, label_tables = _read_split(root, settings, name)
    table = stacked(list(tables.values()))
    rows = table_rows(table, settings)
    if settings.data.id:
        _check_ids(tables, settings.data.id)
        _check_ids(label_tables, settings.data.id)
    gold = {}
    for task in settings.tasks.values():
        if task.column and not _has_column([tables, label_tables], task.column):
            _check_other_splits(root, settings, task, name, tables)
        gold[task.name] = np.concatenate([_labels(path, table, task) for path, table in tables.items()])
    for path, labels in label_tables.items():
        _join_labels(gold, rows, path, labels, settings)
    targeted = {task: np.zeros(len(rows), bool) for task in gold}
    return Split(rows, gold, targeted, partial(positions, rows, settings))


def checked_texts(table: pl.DataFrame, settings: Settings, text: str | None, before: int = 0) -> pl.Series:
    remedy = "Name the text column with --text, or with text under [data]."
    texts = table[require_column(table.columns, text or settings.data.text, remedy)]
    if (texts.str.len_bytes() > MAX_TEXT_LENGTH).any() and (long := texts.str.len_chars() > MAX_TEXT_LENGTH).any():
        raise WorkbenchError(
            f"the text in row {before + long.arg_true()[0] + 1} is longer than the limit of "
            f"{MAX_TEXT_LENGTH:,} characters. Shorten or remove it."
        )
    return texts


def _files(root: Path, settings: Settings, key: str) -> list[Path]:
    patterns: tuple[str, ...] = getattr(settings.data, key)
    if not patterns and not key.endswith("_labels"):
        raise WorkbenchError(f'{SETTINGS_FILE}: there is no {key} split. Add {key} = "data/{key}.csv" under [data].')
    # A glob such as data/*.csv must never bring held-out rows, or files of labels, into a split.
    later = _PRECEDENCE[_PRECEDENCE.index(key) + 1 :]
    held_out = (pattern for other in later for pattern in getattr(settings.data, other))
    taken = {file.resolve() for pattern in held_out for file in matching_files(root, pattern)}
    files: list[Path] = []
    for pattern in patterns:
        found = matching_files(root, pattern)
        found = [file for file in found if file.resolve() not in taken or not glob.has_magic(pattern)]
        if not found:
            raise WorkbenchError(
                f'{SETTINGS_FILE}: {key} = "{pattern}" matches no file in {root}. Add it, or correct the path.'
            )
        files += found
    return list(dict.fromkeys(files))


def matching_files(root: Path, pattern: str) -> list[Path]:
    path = Path(pattern.replace("\\", "/")).expanduser()
    # A file's own name wins over its reading as a glob. Excel keeps a "~$" file beside an open workbook.
    names = [str(path)] if (root / path).is_file() else glob.glob(str(path), root_dir=root, recursive=True)  # noqa: PTH207
    return [file for name in sorted(names) if (file := root / name).is_file() and not file.name.startswith("~$")]


def _read_split(root: Path, settings: Settings, name: SplitName) -> tuple[Tables, Tables]:
    data = settings.data
    tables = {path: read_input(path, settings) for path in _files(root, settings, name)}
    for path, table in tables.items():
        for key, column in {"id": data.id, "time": data.time, "group": data.group}.items():
            if column and (key == "id" or name == "train"):
                with located(str(path)):
                    require_column(table.columns, column, f"Correct or remove {key} under [data].")
    layout = Layout(columns=(data.id or "", *settings.gold_columns), encoding=data.encoding)
    return tables, {path: read_table(path, layout, data.id) for path in _files(root, settings, f"{name}_labels")}


def stacked(tables: list[pl.DataFrame]) -> pl.DataFrame:
    """One table of several, whose columns may differ in order, letter case and number."""
    if len(tables) == 1:
        return tables[0]
    names: list[str] = []
    for index, table in enumerate(tables):
        known = {name: find_column(names, name) or name for name in table.columns}
        tables[index] = table.rename({name: new for name, new in known.items() if new not in table.columns})
        names += [name for name in tables[index].columns if name not in names]
    return pl.concat(tables, how="diagonal", rechunk=True).fill_null("")


def _check_ids(tables: Tables, name: str) -> None:
    if not tables:
        return
    ids = pl.concat(table[find_column(table.columns, name) or name].alias("id") for table in tables.values())
    ids = ids.str.strip_chars()

    def place(row: int) -> str:
        for path, table in tables.items():
            if row < len(table):
                return f"{path}, row {row + 1}"
            row -= len(table)
        raise IndexError(row)

    remedy = "Give each row an id of its own, or remove id under [data] so that rows count from 1."
    if (ids == "").any():
        raise WorkbenchError(f'{place((ids == "").arg_true()[0])}: the id in "{name}" is blank. {remedy}')
    if ids.n_unique() < len(ids):
        repeated = ids.filter(~ids.is_first_distinct())[0]
        first, second = (ids == repeated).arg_true()[:2]
        raise WorkbenchError(f'{place(second)}: the id "{repeated}" is repeated from {place(first)}. {remedy}')


def _has_column(groups: Sequence[Tables], name: str) -> bool:
    return any(find_column(table.columns, name) for tables in groups for table in tables.values())


def _check_other_splits(root: Path, settings: Settings, task: Task, name: SplitName, tables: Tables) -> None:
    """One split may come without labels. A gold column that no split has is a slip. Test is not opened to find out."""
    others = (
        _read_split(root, settings, other) for other in _UNSEALED if other != name and getattr(settings.data, other)
    )
    if task.column and not any(_has_column(other, task.column) for other in others):
        path, table = next(iter(tables.items()))
        if settings.data.test and name != "test":
            note(f'{path}: has no column "{task.column}", so its rows have no gold labels for "{task.name}".')
        else:
            with located(str(path)):
                require_column(table.columns, task.column, f"Correct or remove column under [tasks.{task.name}].")


def _labels(path: Path, table: pl.DataFrame, task: Task) -> Ints:
    column = task.column and find_column(table.columns, task.column)
    if column == task.name and f"{column}_evidence" in table.columns:
        raise WorkbenchError(
            f'{path}: is an export, whose predictions in "{column}" would be read as gold labels. '
            f'Move it out of the split or, if you have checked them, remove its column "{column}_evidence".'
        )
    return parse_labels(table[column], task, str(path)) if column else np.full(len(table), NO_LABEL, np.int16)


def _join_labels(gold: dict[str, Ints], rows: Rows, path: Path, table: pl.DataFrame, settings: Settings) -> None:
    if not any(find_column(table.columns, name) for name in settings.gold_columns):
        raise WorkbenchError(
            f"{path}: has no task's gold column, only {quoted(table.columns, 'and')}. Name one with column in the task."
        )
    ids = table[find_column(table.columns, settings.data.id or "") or ""].str.strip_chars()
    targets = rows.find(ids)
    if len(strays := ids.filter(targets < 0)) == len(ids) > 0:
        raise WorkbenchError(f'{path}: none of its ids, such as "{ids[0]}", occurs among the texts. Name another file.')
    if len(strays):
        note(f'{path}: labels for {len(strays)} ids that no text has are not used, such as "{strays[0]}".')
    for task in settings.tasks.values():
        labels = _labels(path, table, task)
        usable = (targets >= 0) & (labels != NO_LABEL)
        gold[task.name][targets[usable]] = labels[usable]
