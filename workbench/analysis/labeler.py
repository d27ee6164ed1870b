"""Giving and correcting gold labels, one row after another."""

import threading
from collections import deque
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from workbench.analysis.overview import label_counts
from workbench.analysis.queues import PICKERS, Pick, Picker
from workbench.arrays import NO_LABEL, Mask
from workbench.data.gold import Conflict, Imported
from workbench.data.gold_file import Origin
from workbench.data.rows import Rows
from workbench.errors import WorkbenchError
from workbench.wording import quoted
from workbench.workspace import Workspace

_BATCH = 25  # after so many answers a targeted queue learns from them


@dataclass(frozen=True, eq=False)
class Card:
    """One showing of one row. An answer names its card, so it cannot land on another row."""

    row: int
    key: str
    id: str
    text: str
    gold: str | None
    hint: str


@dataclass(frozen=True)
class Answer:
    card: Card
    label: str
    line: str


class Queue:
    """One person's way through the rows of a task."""

    def __init__(self, workspace: Workspace, task: str, picker: Picker, origin: Origin) -> None:
        self.workspace, self.task, self.origin = workspace, task, origin
        self.answers: list[Answer] = []
        self._picker = picker
        self._lock = threading.RLock()
        self._restart(workspace.split().rows)

    def current(self) -> Card | None:
        """The row to label now, or None if there are no more."""
        with self._lock:
            if (rows := self.workspace.split().rows) is not self._rows:
                self._restart(rows)
            # Someone else may have labelled a row since it was picked.
            while self._cards and self._cards[0].gold != self._gold(self._cards[0].row):
                self._cards.popleft()
            if not self._cards:
                picks = self._picker(self.workspace, self.workspace.settings.task(self.task), self._allowed)
                self._cards += map(self._card, picks[:_BATCH])
            return self._cards[0] if self._cards else None

    def answer(self, card: Card, label: str | None) -> None:
        """Stores the label, or with None skips the row. A second answer to the same card does nothing."""
        with self._lock:
            if self._cards and self._cards[0] is card:
                if label is not None:
                    line = self.workspace.gold.set(self.task, card.key, label, self.origin)
                    self.answers.append(Answer(card, label, line))
                self._allowed[self._cards.popleft().row] = False

    def undo(self, answer: Answer) -> None:
        """Takes back one of this queue's own answers, never another tab's, and shows its row again."""
        with self._lock:
            if answer in self.answers:
                self.workspace.gold.undo(self.task, answer.line)
                self.answers.remove(answer)
                row = answer.card.row
                if row < len(self._rows) and self.workspace.gold.key(self._rows, row) == answer.card.key:
                    self._cards.appendleft(self._card(Pick(row, answer.card.hint)))

    def _restart(self, rows: Rows) -> None:
        self._rows, self._allowed = rows, np.ones(len(rows), bool)
        self._cards: deque[Card] = deque()

    def _card(self, pick: Pick) -> Card:
        rows, row = self._rows, pick.row
        key = self.workspace.gold.key(rows, row)
        return Card(row, key, rows.ids[row], rows.texts.original[row], self._gold(row), pick.hint)

    def _gold(self, row: int) -> str | None:
        gold = self.workspace.split().gold[self.task][row]
        return None if gold == NO_LABEL else self.workspace.settings.task(self.task).labels[int(gold)]


class Labeler:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace

    def queue(self, task: str, kind: str = "random") -> Queue:
        """Only labels from the random queue count as a random sample."""
        if kind not in PICKERS:
            raise WorkbenchError(f'"{kind}" is not a queue. Use {quoted(PICKERS)}.')
        return Queue(self.workspace, task, PICKERS[kind], "random" if kind == "random" else "targeted")

    def single(self, task: str, row_id: str) -> Queue:
        """A queue of the one row with that id."""

        def picker(workspace: Workspace, _: object, allowed: Mask) -> list[Pick]:
            row = workspace.split().rows.position(row_id)
            return [Pick(row)] if allowed[row] else []

        return Queue(self.workspace, task, picker, "targeted")

    def counts(self, task: str) -> dict[str, int]:
        """The train rows with each gold label."""
        return label_counts(self.workspace.settings.task(task), self.workspace.split().gold[task])

    def import_file(self, task: str, path: Path, column: str | None = None) -> Imported:
        """Stores decisions made elsewhere, such as moderators', for the train rows with the same ids."""
        return self.workspace.gold.import_file(task, path, self.workspace.split().rows, column)

    def conflicts(self, task: str) -> list[Conflict]:
        """Rows that merged branches label differently. They have no stored label until they get a new one."""
        workspace = self.workspace
        found = workspace.remembered("gold conflicts", workspace.split(), workspace.gold.conflicts)
        return [conflict for conflict in found if conflict.task == task]
