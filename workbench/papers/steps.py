"""The papers' ways to clean a text."""

import html
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache
from typing import Annotated, Any

import regex
from pydantic import BeforeValidator, NonNegativeInt, PositiveInt
lazy import emoji
lazy import Stemmer

from workbench.errors import WorkbenchError
from workbench.labeling.base import Regex
from workbench.papers.choices import from_extra
from workbench.progress import Progress, silent
from workbench.schema import Schema
from workbench.text.stop_words import stop_words
from workbench.text.texts import Texts
from workbench.wording import quoted
lazy from workbench.papers.shelf import Shelf

LINK = r"(?i:https?://|\bwww\.)\S+"
MENTION = r"(?<!\w)@\w+"
WORD = regex.compile(r"\w+")
_SECONDS_PER_TEXT = 3


class Replace(Schema):
    replace: Regex
    by: str = " "

    def __call__(self, text: str) -> str:
        try:
            return regex.sub(self.replace, lambda _: self.by, text, timeout=_SECONDS_PER_TEXT)
        except TimeoutError:
            raise WorkbenchError(
                f"the pattern '{self.replace}' was stopped for taking too long. "
                "Rewrite it without a repetition inside a repetition, such as (a+)+."
            ) from None


class HeadAndTail(Schema):
    """Keeps a long text's first and last words."""

    head: PositiveInt
    tail: NonNegativeInt = 0

    def __call__(self, text: str) -> str:
        words = text.split()
        return " ".join(words[: self.head] + words[max(len(words) - self.tail, self.head) :])


@cache
def _stemmer(language: str) -> Callable[[str], str]:
    """Cistem for German, and Snowball for the other languages that it has."""
    try:
        return cache(
            from_extra("nltk.stem.cistem").Cistem().stem if language == "de" else Stemmer.Stemmer(language).stemWord
        )
    except KeyError:
        return str


def _emoji_words(text: str, language: str) -> str:
    known = language if language in emoji.LANGUAGES else "en"
    return emoji.replace_emoji(text, lambda found, _: emoji.demojize(found, (" ", " "), known).replace("_", " "))


def _pad_emoji(text: str, language: str) -> str:
    return emoji.replace_emoji(text, lambda found, _: f" {found} ")


def _without_stop_words(text: str, language: str) -> str:
    return WORD.sub(lambda word: "" if word[0].casefold() in stop_words(language) else word[0], text)


def _replacing(pattern: str, by: str | Callable[[regex.Match[str]], str] = " ") -> Callable[[str, str], str]:
    return lambda text, _: regex.sub(pattern, by, text)


_PER_TEXT: dict[str, Callable[[str, str], str]] = {
    "lowercase": lambda text, _: text.lower(),
    "plain_unicode": lambda text, _: unicodedata.normalize("NFKC", text),
    "drop_html": lambda text, _: html.unescape(regex.sub(r"</?[a-zA-Z][^<>]*>", " ", text)),
    "drop_links": _replacing(LINK),
    "drop_mentions": _replacing(MENTION),
    "drop_punctuation": _replacing(r"[^\P{P}.'’]"),
    "drop_single_letters": _replacing(r"(?<!\w)[\p{Lu}\p{Ll}](?!\w)"),
    "drop_stop_words": _without_stop_words,
    "letters_only": _replacing(r"[^\p{L}\p{M}]|\p{Variation_Selector}"),
    "mask_links": _replacing(LINK, "URL"),
    "mask_mentions": _replacing(MENTION, "@USER"),
    "mask_numbers": _replacing(r"\d+(?:[.,]\d+)*", "0"),
    "mask_currencies": _replacing(r"\p{Sc}", "$"),
    "emoji_words": _emoji_words,
    "pad_emoji": _pad_emoji,
    "rejoin_letters": _replacing(r"(?<!\w)(?:\p{L} ){2,}\p{L}(?!\w)", lambda found: found[0].replace(" ", "")),
    "stem": lambda text, language: WORD.sub(lambda word: _stemmer(language)(word[0].lower()), text),
}
_NAMES = [*_PER_TEXT, "drop_quotes", "translate"]


def _parsed(steps: Any) -> Any:
    def parsed(step: Any) -> Any:
        if isinstance(step, dict):
            return (HeadAndTail if {"head", "tail"} & step.keys() else Replace).parse(step, "text")
        if not isinstance(step, Replace | HeadAndTail) and step not in _NAMES:
            raise ValueError(f'"{step}" is no text step. Use {quoted(_NAMES, most=30)}.')
        return step

    return [parsed(step) for step in steps] if isinstance(steps, list | tuple) else steps


type Step = str | Replace | HeadAndTail
type Steps = Annotated[tuple[Step, ...], BeforeValidator(_parsed)]


def cleaned(texts: list[str], steps: Sequence[Step], shelf: Shelf, progress: Progress = silent) -> list[str]:
    """After the steps, in their order, with single spaces."""
    language = shelf.settings.language
    for step in steps:
        if step == "translate":
            texts = texts if language == "en" else shelf.translator().translate(texts, progress)
            language = "en"
        elif step == "drop_quotes":
            rows, unquoted = Texts.of(texts).unquoted
            changed = dict(zip(rows.tolist(), unquoted.original, strict=True))
            texts = [changed.get(row, text) for row, text in enumerate(texts)]
        else:
            texts = [_PER_TEXT[step](text, language) if isinstance(step, str) else step(text) for text in texts]
    return [" ".join(text.split()) for text in texts] if steps else texts
