"""Hand-made features of how a text is written. Their order is part of a run's format."""

from statistics import fmean, pstdev

import emoji
import numpy as np
import regex

from workbench.arrays import Floats
from workbench.papers.steps import LINK, MENTION, WORD
from workbench.text.stop_words import stop_words

_COUNTED = [
    regex.compile(pattern)
    for pattern in ("!", r"\?", ",", r"\p{P}", r"\.{3}|…", '["„“”»«]', r"\d+", LINK, MENTION, r"(?<![@\w])\p{Lu}{2,}\b")
]
_SENTENCE_END = regex.compile(r"[.!?]+(?:\s|\Z)")


def style(texts: list[str], language: str) -> Floats:
    """Per text, the logarithms of lengths and counts, the counts per word, and some shares."""
    return np.array([_of(text, stop_words(language)) for text in texts], np.float32)


def _of(text: str, stops: frozenset[str]) -> list[float]:
    words = [word.casefold() for word in WORD.findall(text)]
    lengths, size = [len(word) for word in words] or [0], max(len(words), 1)
    emojis = [found["emoji"] for found in emoji.emoji_list(text)]
    counts = [*(len(pattern.findall(text)) for pattern in _COUNTED), len(emojis)]
    sizes = [len(text), len(words), fmean(lengths), pstdev(lengths), size / max(len(_SENTENCE_END.findall(text)), 1)]
    repetition = len(emojis) / max(len(set(emojis)), 1)
    shares = [
        sum(word in stops for word in words) / size,
        len(set(words)) / size,
        sum(length > 6 for length in lengths) / size,
        sum(map(str.isupper, text)) / max(len(text), 1),
    ]
    return [*np.log1p([*sizes, repetition, *counts, *(count / size for count in counts)]), *shares]
