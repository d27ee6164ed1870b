"""What all networks here have in common: they give logits for the labels of some tasks, side by side."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from workbench.arrays import Floats, Ints
from workbench.config import Task
from workbench.papers.neural.descent import Groups
from workbench.papers.shelf import Shelf
from workbench.papers.stream import Stream
from workbench.progress import Progress, silent


@dataclass(frozen=True)
class Prepared:
    stream: Stream
    side: Floats
    """A row of features per text."""


class Learner(torch.nn.Module):
    learning_rate: float
    """Where the recipe names none."""

    def __init__(self, tasks: list[Task], shelf: Shelf) -> None:
        super().__init__()
        self.tasks, self.shelf, self.device = tasks, shelf, shelf.device
        self.sizes = [len(task.labels) for task in tasks]

    @abstractmethod
    def prepare(self, texts: list[str], progress: Progress = silent) -> Prepared: ...

    @abstractmethod
    def forward(self, prepared: Prepared, rows: Ints) -> torch.Tensor: ...

    @abstractmethod
    def groups(self) -> Groups: ...

    @abstractmethod
    def save(self, folder: Path) -> None: ...

    def loss(self, logits: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
        """Summed over the rows and averaged over the tasks. `targets` are probabilities times weights."""
        log_probabilities = torch.cat([task.log_softmax(1) for task in logits.split(self.sizes, 1)], 1)
        return -(targets * log_probabilities).sum() / len(self.sizes)

    def log_odds(self, texts: list[str], progress: Progress = silent) -> list[Floats]:
        """Per task."""
        logits = (
            self.apply_to(self.prepare(texts, progress), self, progress) if texts else np.empty((0, sum(self.sizes)))
        )
        return np.hsplit(logits, np.cumsum(self.sizes)[:-1])

    def apply_to(
        self, prepared: Prepared, work: Callable[[Prepared, Ints], torch.Tensor], progress: Progress = silent
    ) -> Floats:
        """A row of results per text, worked out in passes of similar length."""
        self.eval()
        sequences = prepared.stream.sequences
        everything = np.arange(len(sequences.lengths))

        @torch.inference_mode()
        def attempt(divisor: int) -> Floats:
            order: list[int] = []
            results = []
            for rows in sequences.passes(everything, self.device.tokens_per_pass // divisor):
                results.append(work(prepared, rows).float().cpu().numpy())
                order.extend(rows)
                progress(f"Reading with a network ({self.device})", len(order), len(everything))
            return np.vstack(results)[np.argsort(order)]

        return self.device.within_memory(attempt)
