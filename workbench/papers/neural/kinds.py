"""The neural members, as a recipe's file describes them. Reading one loads no heavy library."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, field_validator, model_validator

from workbench.arrays import Floats
from workbench.config import ByLanguage, Settings
from workbench.models.member import Lesson, Member, held_out_log_odds
from workbench.papers import speeds
from workbench.papers.base import PaperKind
from workbench.papers.blocks import Pooling
from workbench.papers.choices import Choices
from workbench.papers.neural.stages import Stage
from workbench.papers.steps import Steps
from workbench.progress import Progress
lazy from workbench.papers.neural.member import Neural


class NetworkKind(PaperKind):
    """What learns by gradient descent."""

    text: Steps = ()
    tasks: Literal["joint", "separate"] = "joint"
    stages: Annotated[tuple[Stage, ...], Field(min_length=1)] = (Stage(),)
    learning_rate: PositiveFloat | None = None
    batch_size: PositiveInt | None = None
    patience: PositiveInt | None = None
    """Ends the last stage after so many epochs without a gain on a tenth of its rows, and keeps the best."""

    @property
    def can_mask_words(self) -> bool:
        return False

    @property
    def learns_weak_labels(self) -> bool:
        return any(stage.learn == "weak" for stage in self.stages)

    def fit(self, lesson: Lesson, progress: Progress) -> tuple[Member, dict[str, Floats]]:
        member = Neural.fit(self, lesson, progress)
        return member, held_out_log_odds(member, lesson, progress)

    def load(self, folder: Path, settings: Settings) -> Member:
        return Neural.load(self, folder, settings)

    def cpu_seconds(self, settings: Settings, rows: int) -> float:
        """Without a related set, and as if nothing were cached."""
        seconds = 0.0
        for stage in (stage for stage in self.stages if not stage.learn.startswith("related")):
            own, add = min(int(0.85 * rows), stage.rows or rows), stage.add
            total = own + sum(min(more, own) for more in (add.translations, add.back_translations, add.generated))
            epochs = stage.epochs or (1 if stage.masks_words else settings.bert.epochs_for(total))
            seconds += total * min(epochs, 3 * (self.patience or epochs)) / self._rows_per_second(settings)
            seconds += own / speeds.TUNED + min(add.generated, own) / speeds.GENERATED if add.generated else 0
        return seconds * self._networks(settings)

    def shared_seconds(self, settings: Settings, rows: int) -> dict[str, float]:
        added = (stage.add for stage in self.stages if not stage.learn.startswith("related"))
        count = sum(min(add.translations, rows) + 2 * min(add.back_translations, rows) for add in added)
        count += rows if "translate" in self.text and settings.language != "en" else 0
        return super().shared_seconds(settings, rows) | {f"{count} translations": count / speeds.TRANSLATED}

    def _networks(self, settings: Settings) -> int:
        return len(settings.tasks) if self.tasks == "separate" else 1

    def _rows_per_second(self, settings: Settings) -> float:
        return speeds.TUNED

    @model_validator(mode="after")
    def _check_stages(self) -> Self:
        labelled = [stage for stage in self.stages if not stage.masks_words]
        if self.stages[-1].learn not in ("gold", "weak"):
            raise ValueError('stages: the last must learn the project\'s labels. Add { learn = "gold" }.')
        if len(labelled) < len(self.stages) and not self.can_mask_words:
            raise ValueError("stages: only an encoder that is tuned can learn from bare texts. Remove that stage.")
        if labelled[0].add.pseudo_labels:
            raise ValueError('stages: pseudo-labels come from what was learned before. Put { learn = "gold" } first.')
        return self


class HeadKind(NetworkKind):
    head: Literal["linear", "mlp", "cnn", "recurrent", "capsule"] = "linear"
    hidden: tuple[PositiveInt, ...] | None = None
    """The sizes of the dense layers before the output."""
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.1
    pooling: Pooling = "mean"

    @property
    def pools(self) -> bool:
        """Whether the head needs only one vector of a text."""
        return self.head in ("linear", "mlp")


class NeuralKind(HeadKind):
    kind: Literal["neural"]
    body: Literal["tuned", "frozen", "vectors"] = "tuned"
    encoder: ByLanguage | None = None
    last_layers: PositiveInt = 1
    dimensions: PositiveInt = 100
    """Of word vectors that are learned from the train texts."""

    @property
    def can_mask_words(self) -> bool:
        return self.body == "tuned"

    def with_frozen_names(self, settings: Settings) -> Self:
        named = {"encoder": settings.encoder(self.encoder)} if self.body == "frozen" else {}
        return super().with_frozen_names(settings).model_copy(update=named)

    def encoders(self, settings: Settings) -> list[str]:
        return [
            *([] if self.body == "vectors" else [settings.encoder(self.encoder)]),
            *super().encoders(settings),
        ]

    def cpu_seconds(self, settings: Settings, rows: int) -> float:
        held_out = 0.15 * rows * self._networks(settings) if self.body == "tuned" else 0
        return super().cpu_seconds(settings, rows) + held_out / speeds.READ

    def shared_seconds(self, settings: Settings, rows: int) -> dict[str, float]:
        frozen = {settings.encoder(self.encoder): rows / speeds.READ} if self.body == "frozen" else {}
        return super().shared_seconds(settings, rows) | frozen

    def _rows_per_second(self, settings: Settings) -> float:
        if self.body == "tuned":
            return speeds.TUNED * (2 if "distil" in settings.encoder(self.encoder) else 1)
        return speeds.POOLED_HEAD if self.pools else speeds.SEQUENCE_HEAD


class ConcatKind(HeadKind):
    """Trains each of its parts, and then a head on their representations side by side."""

    kind: Literal["concat"]
    head: Literal["linear", "mlp"] = "linear"
    parts: Annotated[dict[str, NeuralKind], Field(min_length=1)]

    @property
    def learns_weak_labels(self) -> bool:
        return super().learns_weak_labels or any(part.learns_weak_labels for part in self.parts.values())

    def with_frozen_names(self, settings: Settings) -> Self:
        parts = {name: part.with_frozen_names(settings) for name, part in self.parts.items()}
        return super().with_frozen_names(settings).model_copy(update={"parts": parts})

    def encoders(self, settings: Settings) -> list[str]:
        return [
            *(name for part in self.parts.values() for name in part.encoders(settings)),
            *super().encoders(settings),
        ]

    def cpu_seconds(self, settings: Settings, rows: int) -> float:
        parts = sum(part.cpu_seconds(settings, rows) + rows / speeds.READ for part in self.parts.values())
        return super().cpu_seconds(settings, rows) + parts * self._networks(settings)

    def _rows_per_second(self, settings: Settings) -> float:
        return speeds.POOLED_HEAD

    @field_validator("parts", mode="before")
    @classmethod
    def _parse_parts(cls, parts: Any) -> Any:
        if not isinstance(parts, dict) or not all(isinstance(table, dict) for table in parts.values()):
            raise ValueError("give each part a table of its own, with the keys of a neural member.")
        parsed = {name: NeuralKind.parse({"kind": "neural"} | table, f"parts.{name}") for name, table in parts.items()}
        if any(part.repeat > 1 or part.tasks == "separate" for part in parsed.values()):
            raise ValueError("a part is one network. Move repeat and tasks up to the member.")
        return parsed


class TextToTextKind(NetworkKind):
    kind: Literal["text_to_text"]
    model: ByLanguage | None = None

    def in_project(self, root: Path, settings: Settings) -> Self:
        model = Choices.load(root).text_to_text_model(self.model, settings.language)
        return super().in_project(root, settings).model_copy(update={"model": model})

    def encoders(self, settings: Settings) -> list[str]:
        return [Choices().text_to_text_model(self.model, settings.language)]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.features:
            raise ValueError("a text-to-text model reads only text. Remove features.")
        return self
