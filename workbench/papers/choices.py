"""What a project chooses for all paper recipes at once, in `papers.toml`, and the models that serve by default."""

from importlib import import_module
from pathlib import Path
from typing import Any, Self

from workbench.config import ByLanguage, model_for
from workbench.errors import WorkbenchError
from workbench.schema import Schema, read_toml

CHOICES_FILE = "papers.toml"
_TEXT_TO_TEXT = {"en": "google/flan-t5-small", "other": "google/mt5-small"}
_GENERATORS = {"de": "dbmdz/german-gpt2", "en": "openai-community/gpt2", "other": "Qwen/Qwen2.5-0.5B"}
_OPUS_LANGUAGES = {"ar", "cs", "da", "de", "en", "es", "fi", "fr", "hi", "it", "nl", "ru", "sv", "uk"}
_ANY_PAIR = "facebook/m2m100_418M"


class Choices(Schema):
    related: str | None = None
    """The folder of another project, whose train split is the related data set."""
    vectors: str | None = None
    text_to_text: str | None = None
    translator: str | None = None
    generator: str | None = None
    own_lfs: bool = False
    """The project's LFs vote even where a recipe brings its paper's rules."""

    @classmethod
    def load(cls, root: Path) -> Self:
        path = root / CHOICES_FILE
        return cls.parse(read_toml(path, CHOICES_FILE) if path.is_file() else {}, CHOICES_FILE)

    def text_to_text_model(self, wanted: ByLanguage | None, language: str) -> str:
        return self.text_to_text or model_for(language, wanted, _TEXT_TO_TEXT)

    def generator_model(self, language: str) -> str:
        return model_for(language, self.generator, _GENERATORS)

    def translator_model(self, source: str, target: str) -> str:
        if self.translator:
            return self.translator.replace("{from}", source).replace("{to}", target)
        return f"Helsinki-NLP/opus-mt-{source}-{target}" if {source, target} <= _OPUS_LANGUAGES else _ANY_PAIR


def way_out(key: str) -> str:
    """The end of the message for a model that does not load."""
    return f'Another one is named as {key} = "..." in {CHOICES_FILE}.'


def from_extra(module: str) -> Any:
    """Imports a library that only the papers need."""
    try:
        return import_module(module)
    except ImportError as error:
        raise WorkbenchError(
            f'it needs the package {module.partition(".")[0]}. Run: pip install "labeling-workbench[papers]"'
        ) from error
