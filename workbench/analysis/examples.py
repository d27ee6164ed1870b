"""An LF's own tests: short excerpts of rows, which go into git and so name nobody."""

import re

import numpy as np

from workbench.arrays import NO_LABEL
from workbench.data.rows import Rows
from workbench.labeling.base import TextLF
from workbench.text.spans import by_row

_CONTEXT = 50  # characters on either side of the matches
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
_MENTION = re.compile(r"(?<!\w)@\w+(?:[.-]\w+)*")


def masked(text: str) -> str:
    return _MENTION.sub("@USER", _EMAIL.sub("user@example.com", text))


def excerpt(lf: TextLF, text: str) -> str:
    """The words around the first match or around all of them, if the LF votes on these as on the whole text."""
    text = masked(text)
    spans = by_row(lf.spans(Rows.of_texts([text]).texts, np.arange(1)), 1)[0] or [(0, _CONTEXT)]
    candidates = [_around(text, spans[0][0], end) for end in (spans[0][1], spans[-1][1])] + [text]
    fired = _fired(lf, candidates)
    return candidates[fired.index(fired[-1])]


def failing(lf: TextLF) -> dict[str, list[str]]:
    """The `matches` that the LF does not vote on, and the `ignores` that it does."""
    return {
        key: [text for text, fired in zip(texts, _fired(lf, list(texts)), strict=True) if fired != expected]
        for key, texts, expected in (("matches", lf.matches, True), ("ignores", lf.ignores, False))
    }


def _fired(lf: TextLF, texts: list[str]) -> list[bool]:
    return (lf.votes(Rows.of_texts(texts)) != NO_LABEL).tolist() if texts else []


def _around(text: str, start: int, end: int) -> str:
    first = text.rfind(" ", 0, max(start - _CONTEXT, 0)) + 1
    last = text.find(" ", end + _CONTEXT)
    return text[first : last if last >= 0 else None].strip()
