"""The stages in which a network learns, as a recipe's file describes them."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from workbench.schema import Schema


class Derived(Schema):
    """At most how many rows of each sort a stage adds to its own."""

    pseudo_labels: NonNegativeInt = 0
    translations: NonNegativeInt = 0
    back_translations: NonNegativeInt = 0
    generated: NonNegativeInt = 0

    @property
    def rows(self) -> int:
        return self.pseudo_labels + self.translations + self.back_translations + self.generated


class Stage(Schema):
    learn: Literal["texts", "related_texts", "related", "weak", "gold"] = "gold"
    epochs: PositiveInt | None = None
    learning_rate: PositiveFloat | None = None
    rows: PositiveInt | None = None
    """Draws at most so many."""
    hard: bool = False
    """Takes each row's likeliest label for certain."""
    balance: bool = False
    """Weighs each label alike."""
    add: Derived = Derived()
    confidence: Annotated[float, Field(ge=0, lt=1)] = 0.8
    """The least that a pseudo-label needs."""

    @property
    def masks_words(self) -> bool:
        return self.learn in ("texts", "related_texts")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.masks_words and (self.hard or self.balance or self.add.rows):
            raise ValueError(f'learn = "{self.learn}" uses no labels. Remove hard, balance and add.')
        return self
