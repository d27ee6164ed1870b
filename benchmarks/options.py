"""The options that choose a benchmark's texts."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Self

import polars as pl
import typer

from benchmarks import corpus
from workbench.data.columns import require_column
from workbench.data.reading import read_table
from workbench.errors import WorkbenchError

Language = Annotated[corpus.Language, typer.Option(help="A mix is half German and half English.")]
Length = Annotated[corpus.Length, typer.Option(help="Long texts have eight times the words. A mix has 5% of them.")]
File = Annotated[Path | None, typer.Option(help="Real texts. If they are too few, more are made of their sentences.")]
Text = Annotated[str, typer.Option(help="The file's text column.")]


@dataclass(frozen=True)
class Corpus:
    language: corpus.Language = "mix"
    length: corpus.Length = "mix"
    source: list[str] | None = None

    @classmethod
    def chosen(cls, language: corpus.Language, length: corpus.Length, file: Path | None, text: str) -> Self:
        if file is None:
            return cls(language, length)
        try:
            table = read_table(file, key=text)
            texts = table[require_column(table.columns, text, "Name the text column with --text.")]
        except WorkbenchError as error:
            raise typer.BadParameter(str(error)) from error
        return cls(language, length, texts.str.normalize("NFC").to_list())  # the peers do not normalise

    def texts(self, rows: int, seed: int = 0) -> pl.Series:
        return corpus.column(rows, self.source, seed, self.language, self.length)

    def describe(self, texts: pl.Series) -> str:
        origin = f"generated (language: {self.language}, length: {self.length})"
        if self.source:
            origin = "real" if len(texts) <= len(self.source) else f"made of {len(self.source):,} real ones"
        return f"{len(texts):,} texts, {origin}, of {texts.str.len_chars().to_numpy().mean():.0f} characters on average"
