"""A diff for a pull request. Whatever a user wrote goes into code spans, where GitHub links and mentions nothing."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from workbench.review import report
from workbench.review.diff import Diff, TaskDiff
from workbench.review.flips import Example


def as_markdown(diff: Diff) -> str:
    blocks = [f"## Labeling functions, compared with {_code(report.base(diff))}"]
    blocks += [block for task in diff.edited for block in _task(task)] or [report.UNCHANGED]
    blocks += [f"> Note: {_code(note)}" for note in diff.notes]
    return "\n\n".join(blocks) + "\n"


def _task(task: TaskDiff) -> Iterator[str]:
    yield f"### Task {_code(task.task)}"
    yield from report.outcome(task)
    yield _table(report.LF_NAMES, report.LF_NUMBERS if task.flips else (), map(report.lf_cells, task.lfs))
    yield from (f"> Warning: {_code(warning)}" for warning in report.warnings(task))
    if task.flips and task.flips.rows:
        yield _table(report.MOVE_NAMES, report.MOVE_NUMBERS, report.move_cells(task.flips))
        # A list, since renderers disagree on what ends a cell when a comment holds backslashes and bars.
        for heading, examples in report.by_verdict(task.flips).items():
            yield f"#### {heading}"
            yield "\n".join(f"- Row {_code(report.caption(e))}<br>{_highlighted(e)}" for e in examples)


def _table(names: Sequence[str], numbers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [[*names, *numbers], ["---"] * len(names) + ["--:"] * len(numbers)]
    for row in rows:
        lines.append(
            [*(_code(cell.replace("|", "¦")) for cell in row[: len(names)]), *row[len(names) :][: len(numbers)]]
        )
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _highlighted(example: Example) -> str:
    # Two code spans must never touch, or their fences would join.
    runs = groupby(report.excerpt(example), lambda piece: piece[1])
    spans = ((_code("".join(text for text, _ in run)), marked) for marked, run in runs)
    return "".join(f"<b><ins>{span}</ins></b>" if marked else span for span, marked in spans)


def _code(text: str) -> str:
    line = re.sub(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", " ", text) or " "
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    padding = " " if line.strip() and (line[0] in "` " or line[-1] in "` ") else ""  # a renderer takes it off
    return f"{fence}{padding}{line}{padding}{fence}"
