"""The feature blocks of a recipe, as its file describes them."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PositiveInt, SerializeAsAny

from workbench.config import ByLanguage
from workbench.errors import WorkbenchError
from workbench.papers.steps import Steps
from workbench.schema import Schema
from workbench.wording import quoted

type Pooling = Literal["first", "mean"]


class Block(Schema):
    kind: str
    text: Steps = ()
    svd: PositiveInt | None = None
    """Keeps so many directions."""
    scale: bool = False


class Ngrams(Block):
    kind: Literal["ngrams"]
    of: Literal["words", "characters"] = "words"
    longest: PositiveInt = 1
    min_share: Annotated[float, Field(ge=0, lt=1)] = 0
    max_share: Annotated[float, Field(gt=0, le=1)] = 1
    """Of the texts, how many may hold an n-gram."""


class Style(Block):
    kind: Literal["style"]
    scale: bool = True


class Vectors(Block):
    kind: Literal["vectors"]
    dimensions: PositiveInt = 100
    """Where they are learned from the train texts."""


class Encoder(Block):
    kind: Literal["encoder"]
    encoder: ByLanguage | None = None
    pooling: Pooling = "mean"
    last_layers: PositiveInt = 1


_KINDS: dict[str, type[Block]] = {"ngrams": Ngrams, "style": Style, "vectors": Vectors, "encoder": Encoder}


def _parsed(tables: Any) -> dict[str, Block]:
    if not isinstance(tables, dict) or not all(isinstance(table, dict) for table in tables.values()):
        raise ValueError("give each block a table of its own, such as features.style = {}.")
    blocks = {}
    for name, table in tables.items():
        if (kind := str(table.get("kind", name))) not in _KINDS:
            raise WorkbenchError(f'features.{name}: "{kind}" is no kind of features. Set kind to {quoted(_KINDS)}.')
        blocks[name] = _KINDS[kind].parse(table | {"kind": kind}, f"features.{name}")
    return blocks


type Blocks = Annotated[dict[str, SerializeAsAny[Block]], BeforeValidator(_parsed)]
