"""The recipes on offer, with what each would cost."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from workbench.config import DataSettings, Settings, Task
from workbench.errors import WorkbenchError
from workbench.runs.recipe import EVERYDAY_RECIPES, RECIPE_FOLDER, Recipe, find_recipe, recipe_files
from workbench.wording import duration
from workbench.workspace import Workspace

type Group = Literal["everyday", "project", "paper"]
GROUPS: dict[Group, str] = {"everyday": "Everyday", "project": "The project's own", "paper": "From papers"}
_TYPICAL_ROWS = 3000


@dataclass(frozen=True)
class Offer:
    name: str
    group: Group
    recipe: Recipe | None
    """None if its file has a `fault`."""
    fault: str = ""
    cpu_seconds: float = 0
    encoders: tuple[str, ...] = ()

    @property
    def description(self) -> str:
        return self.recipe.description if self.recipe else self.fault

    @property
    def cost(self) -> str:
        return duration(self.cpu_seconds) if self.cpu_seconds else "seconds" if self.recipe else "–"

    def summary(self) -> dict[str, Any]:
        named = {"name": self.name, "group": self.group}
        if not self.recipe:
            return named | {"error": self.fault}
        return (
            named | self.recipe.model_dump(mode="json") | {"cpu_seconds": self.cpu_seconds, "encoders": self.encoders}
        )


class Catalogue:
    """Works in any folder, and reads a recipe's file only when it is asked for."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._root = workspace, workspace.root

    @cached_property
    def groups(self) -> dict[str, Group]:
        """Of each recipe, in the order of `GROUPS`."""
        found = {name: self._group(path) for name, path in recipe_files(self._root).items()}
        return {name: group for wanted in GROUPS for name, group in found.items() if group == wanted}

    @cached_property
    def rows(self) -> int:
        """Those that costs are for: the project's, or a typical number where it has none."""
        with suppress(WorkbenchError):
            return len(self._workspace.split().rows) or _TYPICAL_ROWS
        return _TYPICAL_ROWS

    def offer(self, name: str) -> Offer:
        try:
            recipe, settings = find_recipe(self._root, name), self._settings
            seconds, encoders = recipe.cpu_seconds(settings, self.rows), tuple(recipe.encoders(settings))
        except WorkbenchError as fault:
            if name not in self.groups:
                raise
            return Offer(name, self.groups[name], None, str(fault))
        return Offer(name, self.groups[name], recipe, cpu_seconds=seconds, encoders=encoders)

    @cached_property
    def _settings(self) -> Settings:
        with suppress(WorkbenchError):
            return self._workspace.settings
        task = Task.model_validate({"name": "task", "labels": ["no", "yes"]})
        return Settings(data=DataSettings(train=("",)), tasks={task.name: task})

    def _group(self, path: Path) -> Group:
        if path.stem in EVERYDAY_RECIPES:
            return "everyday"
        return "project" if path.parent == self._root / RECIPE_FOLDER else "paper"
