"""The related data set: the train split of another project, which `papers.toml` names."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from workbench.arrays import NO_LABEL, Floats
from workbench.papers.choices import CHOICES_FILE
from workbench.papers.shelf import Shelf
from workbench.schema import located
from workbench.workspace import Workspace


@dataclass(frozen=True)
class Related:
    texts: list[str]
    labels: dict[str, Floats]
    """For each of this project's tasks, a one in the column of a row's label. Tasks and labels match by name."""

    @classmethod
    def read(cls, shelf: Shelf) -> Self | None:
        if not shelf.choices.related:
            return None
        with located(f"{CHOICES_FILE}: related"):
            other = Workspace((shelf.root / Path(shelf.choices.related).expanduser()).resolve())
            split = other.split()
        # A text that this project has too may be scored here. Training never opens the test split.
        dev = Workspace(shelf.root).split("dev").rows.texts.normal.to_list() if shelf.settings.data.dev else []
        rows = np.flatnonzero(~split.rows.texts.normal.is_in([*shelf.train, *dev]).to_numpy())
        labels = {name: np.zeros((len(rows), len(task.labels))) for name, task in shelf.settings.tasks.items()}
        for name in labels.keys() & split.gold.keys():
            theirs, gold = other.settings.tasks[name].labels, split.gold[name][rows]
            same = np.array(theirs)[:, None] == np.array(shelf.settings.tasks[name].labels)
            labels[name] = same[gold] * (gold != NO_LABEL)[:, None] * (same.sum() > 1) * 1.0
        return cls(split.rows.texts.normal.gather(rows).to_list(), dict(labels))
