"""Turns TOML files into validated, frozen objects, and their faults into plain messages."""

import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails

from workbench.errors import WorkbenchError
from workbench.files import read_text
from workbench.wording import quoted


class Schema(BaseModel):
    """A table of a TOML file. A key that it does not know is an error."""

    model_config = ConfigDict(frozen=True, serialize_by_alias=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        fields = {field.alias or key: field for key, field in cls.model_fields.items()}
        for key in values if isinstance(values, Mapping) else ():
            if key not in fields:
                known = [key for key, field in fields.items() if not field.exclude]
                choices = get_close_matches(key, known, n=1) or known
                raise ValueError(f'unknown key "{key}". Use {quoted(choices, most=20)}.')
        return values

    @classmethod
    def parse(cls, values: Mapping[str, Any], where: str) -> Self:
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise WorkbenchError(f"{where}: {_in_words(error.errors()[0])}") from error
        except WorkbenchError as error:
            raise WorkbenchError(f"{where}: {error}") from error


def _in_words(fault: ErrorDetails) -> str:
    key = ".".join(str(part) for part in fault["loc"])
    if fault["type"] == "missing":
        return f'"{key}" is missing. Add it.'
    if fault["type"] == "tuple_type":
        return f"{key} = {fault['input']!r} does not work. Write a list, in square brackets."
    if fault["type"] == "value_error":
        return f"{key}: {fault['ctx']['error']}".removeprefix(": ")
    return f"{key} = {fault['input']!r} does not work. {fault['msg']}."


def read_toml(path: Path, where: str) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise WorkbenchError(
            f"{where}: not valid TOML: {error}. Text needs quotes, and text with backslashes single quotes."
        ) from error


@contextmanager
def located(where: str) -> Iterator[None]:
    """Puts a place in front of the errors raised inside."""
    try:
        yield
    except WorkbenchError as error:
        raise type(error)(f"{where}: {error}") from error
