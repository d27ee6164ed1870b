"""Printing. Results go to standard output; progress and notes go to standard error."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich import box
from rich.console import Console
from rich.progress import BarColumn, TaskID, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.progress import Progress as Bars
from rich.table import Column, Table

from workbench.progress import Progress

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def console(stderr: bool = False) -> Console:
    """Prints users' text as it is, and does not squeeze tables into 80 columns in a pipe."""
    piped = not (sys.stderr if stderr else sys.stdout).isatty()
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=200 if piped else None)


def printable(text: str) -> str:
    """Without the characters that a terminal would obey."""
    return _CONTROL.sub("\ufffd", text.replace("\r", ""))


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def print_table(names: Sequence[str], numbers: Sequence[str], rows: Iterable[Sequence[str]], title: str = "") -> None:
    """`names` head the columns of text, and `numbers` those that follow, aligned to the right."""
    columns = [Column(name, overflow="fold") for name in names]
    columns += [Column(name, overflow="fold", justify="right") for name in numbers]  # cut short, one would mislead
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*map(printable, row))
    if title:
        print_text(title)  # a table's own title would wrap at its width
    console().print(table)


def interval(value: float, low: float, high: float, signed: bool = False) -> str:
    """A share with its interval, out of 100."""
    form = f"{'+' * signed}z.1f"
    return f"{100 * value:{form}} ({100 * low:{form}} to {100 * high:{form}})"


def print_text(text: str) -> None:
    console().print(printable(text), soft_wrap=True)


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        console(stderr=True).print(printable(note), style="yellow", soft_wrap=True)


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """A bar per stage in a terminal. A log gets a line for each tenth of a stage that takes long."""
    errors = console(stderr=True)
    columns = TextColumn("{task.description}"), BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    stages: dict[str, TaskID] = {}
    logged: dict[str, int] = {}

    def report(stage: str, done: int, total: int) -> None:
        if stage not in stages:
            stages[stage] = bars.add_task(stage)
        bar, tenth = bars.tasks[stages[stage]], 10 * done // max(total, 1)
        if done < bar.completed:  # the same stage again, as for a second encoder
            bars.reset(bar.id)
        bars.update(bar.id, completed=done, total=total)
        if not errors.is_terminal and (bar.elapsed or 0) > 10 and logged.get(stage) != tenth:
            logged[stage] = tenth
            errors.print(f"{stage}: {10 * tenth}%")

    with Bars(
        *columns, console=errors, transient=True, disable=not errors.is_terminal, speed_estimate_period=300
    ) as bars:
        yield report
