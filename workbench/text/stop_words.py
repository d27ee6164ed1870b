"""The function words of a language."""

import runpy
from functools import cache
from importlib.util import find_spec
from pathlib import Path


@cache
def stop_words(language: str) -> frozenset[str]:
    """spaCy's list, read from its file: importing spaCy loads torch, which takes seconds."""
    spacy = find_spec("spacy")
    path = Path(spacy.origin if spacy and spacy.origin else "").parent / "lang" / language / "stop_words.py"
    return frozenset(map(str.casefold, runpy.run_path(str(path))["STOP_WORDS"] if path.is_file() else ()))
