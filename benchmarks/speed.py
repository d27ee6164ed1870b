"""The workbench beside its peers, as one table: `python -m benchmarks.speed`."""

import tempfile
from collections.abc import Sequence
from enum import StrEnum, auto
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from benchmarks import options
from benchmarks.lfs import write_project
from benchmarks.options import Corpus
lazy from benchmarks import encoder, preview, quick, votes
lazy from benchmarks.by_hand import ByHand


class Part(StrEnum):
    VOTES = auto()
    PREVIEW = auto()
    QUICK = auto()
    BERT = auto()


def main(
    parts: Annotated[list[Part] | None, typer.Argument(help="By default all.")] = None,
    skip: Annotated[list[Part] | None, typer.Option(help="A part to leave out.")] = None,
    rows: Annotated[int, typer.Option(min=1000, help="For all parts but bert.")] = 100_000,
    language: options.Language = "mix",
    length: options.Length = "mix",
    file: options.File = None,
    text: options.Text = "text",
    source: Annotated[Path | None, typer.Option("--from", help="For bert: a folder with its data.")] = None,
) -> None:
    """Times both sides in one process, with their libraries loaded and without cache hits."""
    chosen = [part for part in Part if part in (parts or Part) and part not in (skip or ())]
    corpus = Corpus.chosen(language, length, file, text)
    if on_texts := [part for part in chosen if part != Part.BERT]:
        print(f"{corpus.describe(corpus.texts(rows))}.\n")
    print("| Work | Workbench | Peer | Its time | Ratio |\n| --- | --- | --- | --- | --- |", flush=True)
    if on_texts:
        _beside_script(on_texts, corpus, rows)
    if Part.BERT in chosen:
        encoder.table(source)


def _beside_script(parts: Sequence[Part], corpus: Corpus, rows: int) -> None:
    texts, new = corpus.texts(rows), corpus.texts(rows, seed=1).to_frame().to_pandas()
    peer = ByHand(texts.to_frame().to_pandas())
    tables = {
        Part.VOTES: partial(votes.table, peer=peer),
        Part.PREVIEW: partial(preview.table, peer=peer),
        Part.QUICK: partial(quick.table, peer=peer, new=new),
    }
    for part in parts:
        with tempfile.TemporaryDirectory() as folder:  # a project of its own, so that no part finds another's caches
            write_project(Path(folder), texts)
            tables[part](Path(folder))


if __name__ == "__main__":
    typer.run(main)
