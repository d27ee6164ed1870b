"""What all labeling functions share."""

from abc import abstractmethod
from functools import cached_property
from typing import Annotated, ClassVar, Self

import numpy as np
import polars as pl
from pydantic import AfterValidator, Field, model_validator

from workbench.arrays import NO_LABEL, Ints, Mask
from workbench.config import Task
from workbench.data.rows import Rows
from workbench.errors import WorkbenchError
from workbench.files import digest
from workbench.schema import Schema, located
from workbench.text.patterns import compiled
from workbench.text.spans import Spans, spans_of
from workbench.text.texts import Texts

FOLDER = "labeling_functions"
ENGINE_VERSION = "3"  # raise it when a kind's votes change, so that caches are rebuilt


def _checked_pattern(source: str) -> str:
    if "\b" in source:
        raise ValueError("in double quotes, TOML reads \\b as a backspace. Put the pattern in single quotes.")
    return compiled(source).source


type Regex = Annotated[str, Field(min_length=1), AfterValidator(_checked_pattern)]


class MissingColumnError(WorkbenchError):
    """An LF reads a column that the rows don't have."""

    @classmethod
    def of(cls, column: str) -> Self:
        return cls(
            f'it reads the column "{column}", which is missing (gold columns always are). '
            "Add the column or, for a new file, let the LF abstain with --allow-missing."
        )


class LabelingFunction(Schema):
    """Fields marked `exclude` come from the LF's place in the project, not from its file."""

    task: Task = Field(exclude=True, repr=False)
    name: str = Field(exclude=True)
    language: str = Field(exclude=True, repr=False)
    kind: str
    description: str = ""
    enabled: bool = True

    @property
    def key(self) -> str:
        return f"{self.task.name}/{self.name}"

    @property
    def file(self) -> str:
        return f"{FOLDER}/{self.key}.toml"

    @cached_property
    def fingerprint(self) -> str:
        """Changes whenever the votes may, and only then."""
        logic = self.model_dump_json(exclude={"description", "enabled", "matches", "ignores"}, exclude_defaults=True)
        return digest(ENGINE_VERSION, logic, repr(self.task.spellings), self.language, self._outside_content())

    def spans(self, texts: Texts, rows: Ints) -> Spans:
        """What made the LF vote on these rows, in the original texts."""
        return spans_of([], [], [])

    def _outside_content(self) -> str:
        """Whatever else the votes depend on."""
        return ""


class DeclarativeLF(LabelingFunction):
    """An LF that is one TOML file."""

    unless: Regex | None = None
    skip_quotes: bool = False

    reads_tokens: ClassVar[bool] = False

    @abstractmethod
    def votes(self, rows: Rows) -> Ints:
        """Each row's label, or NO_LABEL."""

    def _vetoed(self, texts: Texts, voted: Mask) -> Mask:
        vetoed = np.zeros(len(texts), bool)
        if self.unless:
            vetoed[voted] = compiled(self.unless).found_in(texts.normal.filter(voted))
        return vetoed


class TextLF(DeclarativeLF):
    """Votes one label on the texts where it fires. A new kind defines `fires` and, if it matches text, `find`."""

    label: str = Field(coerce_numbers_to_str=True)
    matches: tuple[str, ...] = ()
    ignores: tuple[str, ...] = ()

    @abstractmethod
    def fires(self, texts: Texts) -> Mask: ...

    def find(self, texts: Texts, rows: Ints) -> Spans:
        """The matches in the normal form of these rows. Matches in other rows do no harm."""
        return spans_of([], [], [])

    def votes(self, rows: Rows) -> Ints:
        fired = self._fires_unvetoed(rows.texts)
        if self.skip_quotes:
            quoting, unquoted = rows.texts.unquoted
            fired[quoting] = self._fires_unvetoed(unquoted)
        return np.where(fired, np.int16(self.task.index(self.label)), np.int16(NO_LABEL))

    def spans(self, texts: Texts, rows: Ints) -> Spans:
        with located(self.file):
            found = self.find(texts, rows)
        if self.skip_quotes:
            quoting, unquoted = texts.unquoted
            outside = self.find(unquoted, np.flatnonzero(np.isin(quoting, rows)))
            outside = outside.with_columns(row=quoting[outside["row"].to_numpy()].astype(np.int64))
            found = pl.concat([found.filter(~np.isin(found["row"], quoting)), outside])
        return texts.to_original(found.filter(np.isin(found["row"], rows)))

    def _fires_unvetoed(self, texts: Texts) -> Mask:
        fired = self.fires(texts)
        return fired & ~self._vetoed(texts, fired)

    @model_validator(mode="after")
    def _label_of_task(self) -> Self:
        self.task.index(self.label)
        return self


class PatternLF(TextLF):
    """A kind that comes down to one regular expression."""

    @property
    @abstractmethod
    def source(self) -> str: ...

    def fires(self, texts: Texts) -> Mask:
        return compiled(self.source).found_in(texts.normal)

    def find(self, texts: Texts, rows: Ints) -> Spans:
        return compiled(self.source).spans(texts.normal, rows)
