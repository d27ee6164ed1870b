"""Every feature through each face that has it, with peak memory: `python -m benchmarks.faces`."""

import shutil
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from enum import StrEnum, auto
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from benchmarks import options, sessions
from benchmarks.cases import Case
from benchmarks.options import Corpus
from benchmarks.sessions import Failed, Measured
from workbench.review.review import QUICKLY_SCORED_ROWS
from workbench.workspace import CACHE_FOLDER

_MANY_ROWS = 200_000
_ONCE = {"train", "compare"}  # on many rows, these are timed through one face only
_NOTES = f"""
Each cell has the time and the peak resident memory, child processes included. A page is visited twice.
Each face starts without cached votes. A command's time includes starting Python, which is all of `start` (`--help`).
The steps of each other face share a process, so they find what earlier ones left. In the app, `lfs`, `suggest`, `diff`,
`evaluate` and `audit` are the pages Inspect, Suggestions, Review, Evaluate and Audit.
`train` is `quick`, and `compare` sets `label-model` beside that run. `diff` scores up to {QUICKLY_SCORED_ROWS:,} rows.
Wide is 500 LFs, a lexicon of 100,000 entries and 50 labels; the other columns have 20 LFs and two labels."""


class Face(StrEnum):
    CLI = auto()
    PYTHON = auto()
    APP = auto()


_FACES: dict[Face, tuple[str, Callable[[Case, sessions.Excuse], sessions.Outcomes]]] = {
    Face.CLI: ("Command line", sessions.commands),
    Face.PYTHON: ("Python", partial(sessions.session, "benchmarks.python_face")),
    Face.APP: ("App", partial(sessions.session, "benchmarks.app_face")),
}


def main(
    rows: Annotated[list[int] | None, typer.Option(help="A column each. By default 3,000, 100,000, a million.")] = None,
    wide: Annotated[list[int] | None, typer.Option(help="The same for the wide case. By default 3,000.")] = None,
    face: Annotated[list[Face] | None, typer.Option(help="By default all.")] = None,
    skip: Annotated[list[str] | None, typer.Option(help="A feature to leave out, as the table names it.")] = None,
    language: options.Language = "mix",
    length: options.Length = "mix",
    file: options.File = None,
    text: options.Text = "text",
) -> None:
    """Prints one Markdown table. Each figure also goes to standard error as soon as it is known."""
    if not (rows or wide):
        rows, wide = [3000, 100_000, 1_000_000], [3000]
    corpus, faces = Corpus.chosen(language, length, file, text), [own for own in Face if own in (face or Face)]
    sizes = [(size, False) for size in rows or ()] + [(size, True) for size in wide or ()]
    cells: dict[str, dict[Face, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
    titles, failed = [], False
    for size, is_wide in sizes:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            case = Case(Path(folder, "case"), size, is_wide, "en" if language == "en" else "de")
            case.write(corpus)
            titles.append(case.title)
            for own, feature, outcome in _measured(case, faces, skip or []):
                cells[feature][own][case.title] = cell = _cell(outcome)
                failed |= isinstance(outcome, Failed)
                print(f"{case.title}, {own}, {feature}: {cell} {getattr(outcome, 'reason', '')}", file=sys.stderr)

    print(f"The first column has {corpus.describe(corpus.texts(sizes[0][0]))}.\n")
    print(f"| Feature | Face | {' | '.join(titles)} |\n|{' --- |' * (2 + len(titles))}")
    for feature in sorted(cells, key=lambda feature: feature.startswith("page ")):
        for own, row in cells[feature].items():
            print(f"| {feature} | {_FACES[own][0]} | {' | '.join(row.get(title, '') for title in titles)} |")
    print(_NOTES)
    raise typer.Exit(failed)


def _measured(case: Case, faces: list[Face], skipped: list[str]) -> Iterator[tuple[Face, str, Measured | Failed | str]]:
    done: dict[str, Face] = {}

    def excuse(feature: str) -> str | None:
        if feature in skipped:
            return "left out"
        if case.rows > _MANY_ROWS and feature in _ONCE & done.keys():
            return f"same call as {_FACES[done[feature]][0]}"
        return None

    for face in faces:
        shutil.rmtree(case.root / CACHE_FOLDER, ignore_errors=True)
        if case.rows <= _MANY_ROWS:
            shutil.rmtree(case.root / "runs", ignore_errors=True)  # or `compare` would find its work done
        for feature, outcome in _FACES[face][1](case, excuse):
            done.setdefault(feature, face)
            yield face, feature, outcome


def _cell(outcome: Measured | Failed | str) -> str:
    if not isinstance(outcome, Measured):
        return "failed" if isinstance(outcome, Failed) else outcome
    times = ", then ".join(
        f"{seconds:.{2 if seconds < 1 else 1 if seconds < 20 else 0}f} s" for seconds in outcome.seconds
    )
    return f"{times}; {outcome.peak / 1e9:.2f} GB"


if __name__ == "__main__":
    typer.run(main)
