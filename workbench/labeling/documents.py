"""Writes an LF's keys into the text of its file, and leaves the rest of that text as someone typed it."""

import json
import re
import tomllib
from collections.abc import Sequence
from typing import Any

import tomlkit
from tomlkit.items import Array, Item

from workbench.errors import WorkbenchError
from workbench.labeling.base import DeclarativeLF

_FIRST = ("kind", "label", "description")
_LAST = ("unless", "skip_quotes", "enabled", "matches", "ignores")
_LONGEST_LINE = 100
_NEEDS_ESCAPES = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]|'''|'\Z|\A\n")


def updated(text: str, lf: DeclarativeLF) -> str:
    """The file's text with the LF's values. Defaults are not spelled out, unless they were."""
    document = tomlkit.parse(text if text.endswith("\n") or not text else f"{text}\n")
    values = lf.model_dump(mode="json", exclude_none=True)
    chosen = lf.model_dump(exclude_defaults=True)
    for key in [key for key in document if key not in values]:
        old = document.item(key)
        del document[key]
        if isinstance(old, Item) and (comment := old.trivia.comment):
            document.add(tomlkit.comment(comment.lstrip("# ")))
    for key in dict.fromkeys([*_FIRST, *(key for key in values if key not in _LAST), *_LAST]):
        if key not in document:
            if key in chosen:
                document[key] = toml_value(values[key])
        elif (old := document.item(key)).unwrap() != values[key]:
            if isinstance(old, Array) and "#" in old.as_string():
                _edit_in_place(old, values[key])
            else:
                document[key] = toml_value(values[key])
    return tomlkit.dumps(document)


def toml_value(value: Any) -> Item:
    """As a person would write it: patterns without doubled backslashes, and long lists an item a line."""
    if isinstance(value, str):
        if re.search(r"[\\\n]", value) and not _NEEDS_ESCAPES.search(value):
            return tomlkit.string(value, literal=True, multiline="\n" in value or "'" in value)
        return tomlkit.string(value)
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({key: toml_value(inner) for key, inner in value.items()})
        return table
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(toml_value(inner) for inner in value)
        return array.multiline(len(array.as_string()) > _LONGEST_LINE)
    return tomlkit.item(value)  # type: ignore[no-any-return]


def patterns_text(patterns: Sequence[Any]) -> str:
    """Token patterns as they are written in a file, one a line."""
    return "\n".join(f"[{', '.join(toml_value(step).as_string() for step in pattern)}]" for pattern in patterns)


def parse_patterns(text: str) -> list[Any]:
    """One token pattern a line, in TOML as in an LF's file or in JSON as in spaCy's manual."""
    patterns = []
    for number, line in enumerate(text.splitlines(), 1):
        if line := line.strip().removesuffix(","):
            try:
                patterns.append(json.loads(line) if '":' in line.partition("=")[0] else tomllib.loads(f"p={line}")["p"])
            except ValueError, RecursionError:
                raise WorkbenchError(
                    f'line {number} of the patterns cannot be read. Write it as in [{{LOWER = "du"}}, {{OP = "?"}}].'
                ) from None
    return patterns


def _edit_in_place(array: Array, wanted: list[Any]) -> None:
    """Items that stay keep the comments beside them."""
    for place, item in reversed(list(enumerate(array.unwrap()))):
        if item not in wanted:
            del array[place]
    for item in wanted:
        if item not in array.unwrap():
            array.append(toml_value(item))
