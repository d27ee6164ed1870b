"""The kinds of member that the everyday recipes use."""

from pathlib import Path
from typing import Literal

from pydantic import PositiveInt

from workbench.arrays import Floats
from workbench.config import ByLanguage, Settings
from workbench.models.member import Lesson, Member, MemberKind, held_out_log_odds
from workbench.progress import Progress
lazy from workbench.models.bert import Bert
lazy from workbench.models.svc import Svc

_LAYER_ROWS_PER_SECOND = 84  # on two cores without bf16
_BASE_LAYERS = 12


class SvcKind(MemberKind):
    kind: Literal["svc"]

    def fit(self, lesson: Lesson, progress: Progress) -> tuple[Member, dict[str, Floats]]:
        return Svc.fit(lesson.texts, lesson.targets, lesson.folds, lesson.seed, progress)

    def load(self, folder: Path, settings: Settings) -> Member:
        return Svc.load(folder)


class BertKind(MemberKind):
    kind: Literal["bert"]
    layers: PositiveInt | None = None
    """Keeps only so many of the encoder's lowest layers."""
    quantised: bool = False
    """Predicts in 8-bit integers on a CPU."""
    second_encoder: ByLanguage | None = None
    """For every second repeat."""

    def fit(self, lesson: Lesson, progress: Progress) -> tuple[Member, dict[str, Floats]]:
        bert = Bert.pretrained(lesson.settings, lesson.root, self.layers, self._wanted(lesson.turn))
        bert.fit(lesson.texts, lesson.targets, lesson.held_out, lesson.seed, progress)
        if self.quantised:
            bert.network.quantise()
        return bert, held_out_log_odds(bert, lesson, progress)

    def load(self, folder: Path, settings: Settings) -> Member:
        bert = Bert.load(folder, settings)
        if self.quantised:
            bert.network.quantise()
        return bert

    def encoders(self, settings: Settings) -> list[str]:
        return [settings.encoder(self._wanted(turn)) for turn in range(self.repeat)]

    def cpu_seconds(self, settings: Settings, rows: int) -> float:
        return rows * settings.bert.epochs_for(rows) * (self.layers or _BASE_LAYERS) / _LAYER_ROWS_PER_SECOND

    def _wanted(self, turn: int) -> ByLanguage | None:
        return self.second_encoder if turn % 2 else None


KINDS: dict[str, type[MemberKind]] = {"svc": SvcKind, "bert": BertKind}
