"""The kinds of member that the papers add. Like the others, they load no heavy library until they fit or load."""

from math import prod
from pathlib import Path
from random import Random
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, PositiveInt, field_validator, model_validator

from workbench.arrays import Floats
from workbench.config import Settings
from workbench.errors import WorkbenchError
from workbench.models.member import Lesson, Member, MemberKind
from workbench.papers import speeds
from workbench.papers.base import PaperKind
from workbench.papers.choices import from_extra
from workbench.papers.neural.kinds import ConcatKind, NeuralKind, TextToTextKind
from workbench.progress import Progress
lazy from workbench.papers.classical import Classical

type Scalar = bool | int | float | str
type Value = Scalar | list[int]
type Trial = dict[str, Value]
"""A value for each key of a search."""


class SklearnKind(PaperKind):
    kind: Literal["sklearn"]
    classifier: Literal["logistic", "linear_svc", "svc", "mlp", "forest", "boosting", "naive_bayes"]
    parameters: dict[str, Value] = Field(default_factory=dict)
    search: dict[str, Annotated[list[Value], Field(min_length=1)]] = Field(default_factory=dict)
    """Values to try: for a parameter, or as "block.key" for a key of a feature block."""
    trials: PositiveInt = 20
    rows: PositiveInt | None = None
    """Each fit draws at most so many."""

    @property
    def cross_fitted(self) -> bool:
        return self.repeat == 1

    def fit(self, lesson: Lesson, progress: Progress) -> tuple[Member, dict[str, Floats]]:
        return Classical.fit(self, lesson, progress)

    def load(self, folder: Path, settings: Settings) -> Member:
        return Classical.load(self, folder, settings)

    def in_project(self, root: Path, settings: Settings) -> Self:
        from_extra("skops.io")  # now, and not once all is trained
        return super().in_project(root, settings)

    def drawn_trials(self, seed: int) -> list[Trial]:
        """The whole grid, or a random part of it."""
        shape = [len(values) for values in self.search.values()]
        drawn = sorted(Random(seed).sample(range(prod(shape)), min(self.trials, prod(shape))))
        return [
            {
                key: values[at]
                for (key, values), at in zip(self.search.items(), np.unravel_index(cell, shape), strict=True)
            }
            for cell in drawn
        ]

    def tried(self, trial: Trial) -> Self:
        values = self.model_dump(exclude={"search"})
        for key, value in trial.items():
            block, _, inner = key.rpartition(".")
            if block and block not in self.features:
                raise WorkbenchError(f'search: "{key}" names no block under features. Correct it.')
            (values["features"][block] if block else values["parameters"])[inner] = value
        return self.parse(values, "search")

    def cpu_seconds(self, settings: Settings, rows: int) -> float:
        trials, rows_fitted = len(self.drawn_trials(0)), min(rows, self.rows or rows)
        fits = 1 + (5 if self.cross_fitted else 0) + (trials > 1) * trials * (15 if self.cross_fitted else 5)
        cost = {"svc": rows_fitted / 500, "mlp": 20, "forest": 20, "boosting": 100}.get(self.classifier, 0.3)
        return len(settings.tasks) * fits * cost * rows_fitted / speeds.SEARCHED

    @field_validator("search", mode="before")
    @classmethod
    def _join_dotted_keys(cls, search: Any) -> Any:
        if not isinstance(search, dict):
            return search
        tables = {key: inner if isinstance(inner, dict) else {"": inner} for key, inner in search.items()}
        return {f"{key}.{name}".rstrip("."): values for key, inner in tables.items() for name, values in inner.items()}

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.features:
            raise ValueError('"features" is missing. Add a block, such as features.ngrams = {}.')
        for key, values in self.search.items():
            for value in values:
                self.tried({key: value})
        return self


PAPER_KINDS: dict[str, type[MemberKind]] = {
    "sklearn": SklearnKind,
    "neural": NeuralKind,
    "concat": ConcatKind,
    "text_to_text": TextToTextKind,
}
