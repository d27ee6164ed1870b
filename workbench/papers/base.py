"""What the papers' kinds of member share."""

from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import Field

from workbench.arrays import Floats
from workbench.config import Settings
from workbench.files import digest
from workbench.labeling.loading import load_lfs
from workbench.models.member import MemberKind
from workbench.papers import speeds
from workbench.papers.blocks import Blocks, Encoder
from workbench.papers.choices import Choices


class PaperKind(MemberKind):
    join: Literal["mean", "vote"] = "mean"
    """How the repeats come to one answer."""
    features: Blocks = Field(default_factory=dict)
    trained_with: dict[str, str] = Field(default_factory=dict)
    """A run's record of what the project gave, by which a comparison knows whether the run is still good."""

    def in_project(self, root: Path, settings: Settings) -> Self:
        given = Choices.load(root).model_dump(exclude={"own_lfs"}, exclude_none=True)
        if self.learns_weak_labels:
            given["lfs"] = digest(*(lf.fingerprint for lf in load_lfs(root, settings).enabled()))
        return self.with_frozen_names(settings).model_copy(update={"trained_with": given})

    def with_frozen_names(self, settings: Settings) -> Self:
        """A run finds its frozen encoders by name, so it must not count on the default, which a release may change."""
        named = {
            name: block.model_copy(update={"encoder": settings.encoder(block.encoder)})
            for name, block in self.features.items()
            if isinstance(block, Encoder)
        }
        return self.model_copy(update={"features": self.features | named})

    @property
    def learns_weak_labels(self) -> bool:
        return False

    def joined(self, log_odds: Floats) -> Floats:
        if self.join == "vote":  # the mean of the majority, which keeps the scale of a single fit
            ballots = np.eye(log_odds.shape[2])[log_odds.argmax(axis=2)] * np.isfinite(log_odds)
            leaning = np.tanh(np.nan_to_num(super().joined(log_odds - log_odds.max(axis=2, keepdims=True)))) / 2
            winners = (ballots.sum(axis=0) + leaning).argmax(axis=1)
            log_odds = np.where((log_odds.argmax(axis=2) == winners)[..., None], log_odds, np.nan)
        return super().joined(log_odds)

    def encoders(self, settings: Settings) -> list[str]:
        return [settings.encoder(block.encoder) for block in self.features.values() if isinstance(block, Encoder)]

    def shared_seconds(self, settings: Settings, rows: int) -> dict[str, float]:
        return dict.fromkeys(PaperKind.encoders(self, settings), rows / speeds.READ)
