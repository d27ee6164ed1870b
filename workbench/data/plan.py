"""Works out a new project's settings from a user's file and their choices."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from workbench.config import FORMAT, Layout
from workbench.data.columns import guess_id, likely_ids, likely_labels, likely_texts, require_column
from workbench.data.labels import labels_in
from workbench.data.notes import note
from workbench.data.reading import read_table
from workbench.errors import WorkbenchError
from workbench.schema import located
from workbench.wording import quoted

_COMMON_WORDS = {"en": "the|and|is|not|you|to|of", "de": "der|die|das|und|ist|nicht|ich|du|ein"}


@dataclass(frozen=True)
class Plan:
    """What the user says about their file. What they leave open is guessed, unless it is ambiguous."""

    data: Path
    text: str | None = None
    id: str | None = None
    """Blank lets the rows count from 1."""
    gold_columns: tuple[str, ...] = ()
    """Each becomes a task, named after it."""
    task: str | None = None
    """The name of the only task."""
    labels: tuple[str, ...] = ()
    """The labels of each task, if they are not to be taken from its gold column."""
    tasks: dict[str, dict[str, object]] = field(default_factory=dict)
    """Whole tasks as in `workbench.toml`, in place of the three above."""
    language: str | None = None
    starter: str | None = None
    time: str | None = None
    time_format: str | None = None
    group: str | None = None
    test: Path | None = None
    test_share: float | None = None
    layout: Layout = field(default_factory=Layout)

    def settings(self) -> dict[str, Any]:
        """The values for `workbench.toml`, with the files where they are now."""
        table = read_table(self.data, self.layout, self.text)
        with located(str(self.data)):
            if table.is_empty():
                raise WorkbenchError("has no rows. Export it again.")
            data = self._columns(table)
            tasks = self.tasks or self._tasks(table)
        files = {"train": self.data, "test": self.test}
        return {
            "format": FORMAT,
            "language": self.language or guess_language(table[data["text"]]),
            "data": {name: str(path) for name, path in files.items() if path}
            | data
            | self.layout.model_dump(mode="json", exclude_none=True),
            "tasks": tasks,
        }

    def _columns(self, table: pl.DataFrame) -> dict[str, str]:
        chosen = {"text": self.text, "id": self.id, "time": self.time, "group": self.group}
        columns = {
            role: require_column(table.columns, name, f"Correct --{role}.") for role, name in chosen.items() if name
        }
        rest = pl.DataFrame([cells for cells in table if cells.name not in (*columns.values(), *self.gold_columns)])
        if not self.text:
            texts = likely_texts(rest)
            if len(texts) != 1:
                raise WorkbenchError(f"the texts may be in {quoted(texts or table.columns)}. Name one with --text.")
            columns = {"text": texts[0]} | columns
        if self.id is None and (guess := guess_id(rest)):
            columns["id"] = guess
        elif self.id is None and (named := likely_ids(rest)):
            note(f'{self.data}: values in "{named[0]}" repeat or are blank, so it is not the id and rows count from 1.')
        return columns | ({"time_format": self.time_format} if self.time_format else {})

    def _tasks(self, table: pl.DataFrame) -> dict[str, dict[str, object]]:
        if not self.gold_columns:
            if len(table.columns) > 1 and (unused := likely_labels(table)):
                note(f"{self.data}: no gold labels are used. If {quoted(unused, most=4)} holds some, add --label.")
            name = self.task or self.starter or "toxic"
            return {name: {"labels": list(self.labels or ("ok" if name == "toxic" else "other", name))}}
        if self.task and len(self.gold_columns) > 1:
            raise WorkbenchError("--task names one task, but each --label makes one. Leave out --task.")
        tasks: dict[str, dict[str, object]] = {}
        for wanted in self.gold_columns:
            column = require_column(table.columns, wanted, "Correct --label.")
            labels = list(self.labels) or labels_in(table[column])
            if len(labels) < 2:
                found = f"only the label {quoted(labels)}" if labels else "no labels"
                raise WorkbenchError(f'the column "{column}" holds {found}. List all of them, as in --labels ok,toxic.')
            name = self.task or task_name(column)
            while name in (*tasks, "id", "text", "run"):
                name += "_label"
            tasks[name] = {"column": column, "labels": labels}
        return tasks


def task_name(column: str) -> str:
    return re.sub(r"[\W_]+", "_", column).strip("_")[:90] or "label"


def guess_language(texts: pl.Series) -> str:
    """Tells the two languages apart that have starters. Any other has to be named."""
    sample = texts.head(2000)
    return max(_COMMON_WORDS, key=lambda code: int(sample.str.count_matches(rf"(?i)\b({_COMMON_WORDS[code]})\b").sum()))
