"""Time and peak memory of `predict` and `votes` on millions of rows: `python -m benchmarks.scale`.

At nine million rows it needs about 20 GB in the temporary folder, or in `--folder`.
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import polars as pl
import typer

from benchmarks.corpus import Language, Length, column, comments
from benchmarks.lfs import write_project
from benchmarks.memory import Peak
from benchmarks.timing import timed
from workbench.data.writing import write_table

_BLOCK = 100_000


def batches(rows: int, language: Language, length: Length) -> Iterator[pl.DataFrame]:
    """Each from a seed of its own, so that texts do not repeat and little memory is needed."""
    for start in range(0, rows, _BLOCK):
        yield column(min(_BLOCK, rows - start), seed=1 + start, language=language, length=length).to_frame("text")


def measured(*arguments: str | Path) -> tuple[float, int]:
    """The seconds that a command takes, and the most bytes that it holds."""
    process = subprocess.Popen([sys.executable, "-m", "workbench", *map(str, arguments)], stdout=subprocess.DEVNULL)
    with Peak(process.pid) as peak:
        seconds, code = timed(process.wait)
    if code:
        raise typer.Exit(code)
    return seconds, peak.take()


def main(
    rows: Annotated[list[int] | None, typer.Option(help="May be repeated. By default 1, 3 and 9 million.")] = None,
    train_rows: int = 20_000,
    source: Annotated[str, typer.Option(help="The input's format.")] = "csv",
    target: Annotated[str, typer.Option(help="The output's format.")] = "csv",
    language: Language = "de",
    length: Length = "short",
    folder: Path | None = None,
) -> None:
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        root = Path(scratch)
        write_project(root, comments(train_rows, language=language, length=length))
        measured("-C", root, "train", "--recipe", "quick")
        new, out = root / f"new.{source}", root / f"out.{target}"
        print("| Command | Rows | Input | Time | Per million rows | Peak memory |\n|" + " --- |" * 6)
        for count in rows or [1_000_000, 3_000_000, 9_000_000]:
            write_table(batches(count, language, length), new)
            for command in ("votes", "predict"):
                seconds, peak = measured("-C", root, command, new, "-o", out)
                out.unlink()
                sizes = f"{count:,} | {new.stat().st_size / 1e6:,.0f} MB"
                times = f"{seconds:.1f} s | {seconds * 1e6 / count:.1f} s"
                print(f"| `{command}` | {sizes} | {times} | {peak / 1e6:,.0f} MB |", flush=True)


if __name__ == "__main__":
    typer.run(main)
