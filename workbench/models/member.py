"""What the stack's text members have in common."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Protocol, Self

import numpy as np
from pydantic import PositiveInt

from workbench.arrays import Floats, Ints, Mask
from workbench.config import Settings
from workbench.labeling.votes import Votes
from workbench.progress import Progress, silent
from workbench.schema import Schema
from workbench.text.spans import Spans, spans_of
from workbench.text.texts import Texts


@dataclass(frozen=True)
class SoftLabels:
    """What a member learns one task from."""

    probabilities: Floats
    weights: Floats
    """Zero where a row teaches nothing."""

    def hardened(self) -> tuple[Ints, Floats]:
        """For learners that take hard labels: a row weighs as much as its likeliest label leads the next."""
        second, first = np.sort(self.probabilities, axis=1)[:, -2:].T
        return self.probabilities.argmax(axis=1), self.weights * (first - second)


@dataclass(frozen=True)
class Lesson:
    """All that a member may learn from. The dictionaries are by task."""

    root: Path
    settings: Settings
    texts: Texts
    gold: dict[str, Ints]
    targets: dict[str, SoftLabels]
    project_votes: Callable[[], dict[str, Votes]]
    """Of the project's LFs, whichever LFs vote in the recipe."""
    position: Floats
    """A place in [0, 1) that rows share if no split may part them."""
    folds: dict[str, Ints]
    """For members that are cheap enough to cross-fit, on the tasks whose gold labels can weigh them."""
    held_out: Mask
    """The rows that all other members must not learn from."""
    seed: int
    turn: int = 0
    """Which of the member's repeats this is."""
    notes: list[str] = field(default_factory=list)
    """For the run's notes. Members add to it."""
    shared: dict[str, Any] = field(default_factory=dict)
    """What one member works out and others of the run can use."""


@dataclass(frozen=True)
class Reading:
    """A member's view of some texts, for one task. Log-odds have a column per label, and only differences count."""

    log_odds: Floats
    terms: Floats
    """What each of the texts' tokens does for its text's log-odds."""
    unread: Spans = field(default_factory=lambda: spans_of([], [], []))


class Member(Protocol):
    def read(self, texts: Texts, progress: Progress = silent) -> dict[str, Reading]: ...

    def save(self, folder: Path) -> None: ...


def held_out_log_odds(member: Member, lesson: Lesson, progress: Progress) -> dict[str, Floats]:
    """By task, with NaN on the rows that the member learned from."""
    log_odds: dict[str, Floats] = {}
    for task, reading in member.read(lesson.texts.take(np.flatnonzero(lesson.held_out)), progress).items():
        log_odds[task] = np.full((len(lesson.texts), reading.log_odds.shape[1]), np.nan)
        log_odds[task][lesson.held_out] = reading.log_odds
    return log_odds


class MemberKind(Schema):
    """A member's table in a recipe. It loads no heavy library until it fits or loads."""

    kind: str
    repeat: PositiveInt = 1
    """How many to train, each with its own seed."""
    repeat_over: Literal["folds", "seeds"] = "folds"
    """Whether each also holds out other rows."""

    @property
    def cross_fitted(self) -> bool:
        """Whether `fit` has an answer for every row, and not only for those held out."""
        return self.kind == "svc"

    @abstractmethod
    def fit(self, lesson: Lesson, progress: Progress) -> tuple[Member, dict[str, Floats]]:
        """Also gives each task's log-odds: on rows that their fit did not learn from, and NaN on the others."""

    @abstractmethod
    def load(self, folder: Path, settings: Settings) -> Member: ...

    def in_project(self, root: Path, settings: Settings) -> Self:
        """With all that it leaves to the project filled in, as a run stores it."""
        return self

    def joined(self, log_odds: Floats) -> Floats:
        """One answer from those of the repeats, along the first axis. NaN is no answer."""
        mean: Floats = np.ma.masked_invalid(log_odds).mean(axis=0).filled(np.nan)
        return mean

    def encoders(self, settings: Settings) -> list[str]:
        """The pretrained models that it needs."""
        return []

    def cpu_seconds(self, settings: Settings, rows: int) -> float:
        """A rough idea of how long one fit takes on two cores, where that is more than seconds."""
        return 0

    def shared_seconds(self, settings: Settings, rows: int) -> dict[str, float]:
        """The same for work that is done once, however many fits need it, by a name for that work."""
        return {}
