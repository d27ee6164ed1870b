"""Several fits of one kind of member, which act as one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from workbench.arrays import Floats
from workbench.config import Settings
from workbench.models.member import Lesson, Member, MemberKind, Reading
from workbench.progress import Progress, part_of, silent
from workbench.text.texts import Texts


@dataclass(frozen=True)
class Ensemble:
    kind: MemberKind
    members: Sequence[Member]

    def read(self, texts: Texts, progress: Progress = silent) -> dict[str, Reading]:
        readings = [
            member.read(texts, part_of(progress, "Reading with the ensemble", 100 * turn, 100, 100 * len(self.members)))
            for turn, member in enumerate(self.members)
        ]
        return {
            task: replace(
                first,
                log_odds=self.kind.joined(np.array([own[task].log_odds for own in readings])),
                terms=np.mean([own[task].terms for own in readings], axis=0),
            )
            for task, first in readings[0].items()
        }

    def save(self, folder: Path) -> None:
        folder.mkdir()
        for turn, member in enumerate(self.members):
            member.save(folder / str(turn))


def fit_repeated(kind: MemberKind, lessons: Sequence[Lesson], progress: Progress) -> tuple[Member, dict[str, Floats]]:
    """One fit per lesson. A row's log-odds come from the fits that did not learn from it."""
    if len(lessons) == 1:
        return kind.fit(lessons[0], progress)
    fits = [kind.fit(lesson, _numbered(progress, turn, len(lessons))) for turn, lesson in enumerate(lessons, 1)]
    unseen = {task: kind.joined(np.array([own[task] for _, own in fits])) for task in lessons[0].targets}
    return Ensemble(kind, [member for member, _ in fits]), unseen


def load_repeated(kind: MemberKind, folder: Path, settings: Settings) -> Member:
    if kind.repeat == 1:
        return kind.load(folder, settings)
    return Ensemble(kind, [kind.load(folder / str(turn), settings) for turn in range(kind.repeat)])


def _numbered(progress: Progress, turn: int, turns: int) -> Progress:
    return lambda stage, done, steps: progress(f"{stage}, {turn} of {turns}", done, steps)
