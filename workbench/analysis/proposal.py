"""An LF that a search or a suggestion amounts to, ready to be opened as a draft or saved."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any, Self

from workbench.config import Task
from workbench.files import checked_name
from workbench.labeling.base import DeclarativeLF
from workbench.labeling.lexicons import lexicon_path
from workbench.labeling.loading import build_lf
from workbench.workspace import Workspace


@dataclass(frozen=True)
class Proposal:
    """The arguments of `project.editor.save`."""

    name: str
    values: Mapping[str, Any]
    lexicon_text: str | None = None

    @classmethod
    def of_entries(cls, entries: Sequence[str]) -> Self:
        words = re.findall(r"[^\W_]+", " ".join(entries[:1]).casefold())
        name = "_".join(words[:3])[:40] or "words"
        return cls(name, {"kind": "lexicon", "lexicon": f"{name}.txt"}, "".join(f"{entry}\n" for entry in entries))

    def voting(self, workspace: Workspace, task: Task, label: str) -> Self:
        """With a label, and under a name that no LF of the task and no lexicon has."""
        task.index(label)
        checked_name(self.name, "an LF")
        taken = {lf.name.casefold() for lf in workspace.loaded().lfs if lf.task.name == task.name}
        names = (f"{self.name}_{number}" if number > 1 else self.name for number in count(1))
        name = next(n for n in names if n.casefold() not in taken and not lexicon_path(workspace.root, n).exists())
        own_lexicon = {} if self.lexicon_text is None else {"lexicon": f"{name}.txt"}
        return replace(self, name=name, values={**self.values, "label": label, **own_lexicon})

    def build(self, workspace: Workspace, task: Task) -> DeclarativeLF:
        """For finding matches, which no label changes."""
        values = {"label": task.labels[-1], **self.values}
        return build_lf(workspace.root, workspace.settings, task, self.name, values, self.lexicon_text)
