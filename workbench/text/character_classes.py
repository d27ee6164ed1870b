"""Python's `\\w`, `\\d` and `\\s` as character classes that polars and the `regex` package both read as `re` does.

Each of the three engines ships its own Unicode version. The differences are computed from the installed engines, so an
upgrade of any of them needs no change here.
"""

import re
from collections.abc import Iterable
from functools import cache
from itertools import groupby

import numpy as np
import polars as pl
import regex

_ASCII_CLASSES = {"w": "[0-9A-Z_a-z]", "d": "[0-9]", "s": r"[\t-\r\x20]"}
_UNICODE_CLASSES = {"w": r"[\p{L}\p{N}_]", "d": r"\p{Nd}", "s": r"[\p{White_Space}\x1c-\x1f]"}


def translate_shorthand(letter: str, flags: int) -> str:
    """Return the character class for the shorthand `letter` ("w", "d" or "s") under the `re` `flags`."""
    return _ASCII_CLASSES[letter] if flags & re.ASCII else _build_unicode_class(letter)


def escape_code_point(code_point: int) -> str:
    """Return a literal for a character class. Alphanumerics stay unescaped, since `regex` parses escapes slowly."""
    return chr(code_point) if chr(code_point).isalnum() else f"\\U{code_point:08X}"


@cache
def _build_unicode_class(letter: str) -> str:
    # Planes 4 to 16 hold no letter, digit or space, and UTF-8 cannot encode the surrogates.
    characters = np.r_[:0xD800, 0xE000:0x40000].astype("<u4").tobytes().decode("utf-32-le")
    members, non_members = re.sub(rf"[^\{letter}]+", "", characters), re.sub(rf"\{letter}+", "", characters)
    character_class = _UNICODE_CLASSES[letter]
    missing = _find_unmatched(character_class, members)
    extra = _find_unmatched(f"[^{character_class}]", non_members)
    if missing:
        character_class = f"[{character_class}{_format_class(missing)}]"
    return f"[{character_class}--{_format_class(extra)}]" if extra else character_class


def _find_unmatched(character_class: str, characters: str) -> set[str]:
    """Return the `characters` that `character_class` fails to match in polars or in the `regex` package."""
    pattern = f"{character_class}+"
    return {*pl.Series([characters]).str.replace_all(pattern, "").item(), *regex.sub(f"(?V1){pattern}", "", characters)}


def _format_class(characters: Iterable[str]) -> str:
    code_points = sorted(map(ord, characters))
    runs = ([point for _, point in run] for _, run in groupby(enumerate(code_points), lambda pair: pair[1] - pair[0]))
    # `regex` tests ranges one by one. The intersection with their hull rejects most characters in the first test.
    return f"[[{_format_range(code_points)}]&&[{''.join(map(_format_range, runs))}]]"


def _format_range(code_points: list[int]) -> str:
    return f"{escape_code_point(code_points[0])}-{escape_code_point(code_points[-1])}"
