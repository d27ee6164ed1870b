"""Recipes: which members a run trains. The built-in ones and a project's own are files of one kind."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, SerializeAsAny, field_validator, model_validator

from workbench.arrays import NO_LABEL, Ints
from workbench.config import Settings
from workbench.errors import WorkbenchError
from workbench.files import checked_name
from workbench.labeling.base import FOLDER
from workbench.labeling.lexicons import LEXICON_FOLDER
from workbench.models.kinds import KINDS
from workbench.models.member import MemberKind
from workbench.schema import Schema, located, read_toml
from workbench.wording import quoted
lazy from workbench.labeling.votes import Votes
lazy from workbench.models.stack import Inputs
lazy from workbench.models.task_model import FitTask, TaskModel
lazy from workbench.papers.combiners import combining
lazy from workbench.papers.kinds import PAPER_KINDS
lazy from workbench.papers.rules import fitting_rules

DEFAULT_RECIPE = "full"
RECIPE_FOLDER = "recipes"
EVERYDAY_RECIPES = ("label-model", "quick", "fast", "full", "best")
# A member's name also names its scores, its part of the evidence, its arrays and its folder in a run.
_RESERVED = {"stack", "label_model", "vote", "no_lfs", "combined", "rows", "gold", "p", "pretrained"}
_RESERVED |= {FOLDER, LEXICON_FOLDER}
_FEWEST_GOLD = 20


class Recipe(Schema):
    name: str = Field(exclude=True)
    description: str = ""
    paper: str = ""
    substitutes: tuple[str, ...] = ()
    """Where it departs from its paper."""
    lfs: bool = True
    """Whether the project's LFs vote."""
    rules: dict[str, dict[str, dict[str, Any]]] = Field(default_factory=dict)
    """The recipe's own LFs, by task and name. They take the place of the project's in that task."""
    combine: Literal["stack", "vote", "mean", "or", "label_model"] = "stack"
    tune_threshold: bool = False
    members: dict[str, SerializeAsAny[MemberKind]] = Field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> Self:
        where = f"{path.parent.name}/{path.name}"
        return cls.parse(read_toml(path, where) | {"name": checked_name(path.stem, "a recipe")}, where)

    def in_project(self, root: Path, settings: Settings) -> Self:
        """With all that it leaves to the project filled in, as a run stores it."""
        members, rules = {}, self.rules
        for name, kind in self.members.items():
            with self.locating(name):
                members[name] = kind.in_project(root, settings)
        if rules:
            rules = fitting_rules(rules, root, settings, self.file)
            if not (rules or members or self.lfs):
                raise WorkbenchError(
                    f"{self.file}: none of its rules applies here, and nothing else is left. Add a member."
                )
        return self.model_copy(update={"members": members, "rules": rules})

    @property
    def file(self) -> str:
        return f"{RECIPE_FOLDER}/{self.name}.toml"

    @property
    def notes(self) -> list[str]:
        return [f"{task}: the recipe's own rules vote, not the project's LFs." for task in self.rules]

    def locating(self, member: str) -> AbstractContextManager[None]:
        """Names the member's table in its faults. Those of an everyday member lie in the project's settings."""
        return nullcontext() if self.members[member].kind in KINDS else located(f"{self.file}: members.{member}")

    def uses_project_lfs(self, task: str) -> bool:
        return self.lfs and task not in self.rules

    def borrows_lfs(self, task: str, gold: Ints) -> bool:
        """Whether the project's LFs teach the members although they don't vote, for want of gold labels."""
        if self.uses_project_lfs(task) or not self.members:
            return False
        known = gold[gold != NO_LABEL]
        return len(known) < _FEWEST_GOLD or len(np.unique(known)) < 2

    def task_fit(self, votes: Votes, inputs: Inputs, sample: Callable[[str], Inputs]) -> FitTask:
        """How a task's votes and members are combined. `inputs` are of all train rows, and `sample` reads some anew."""
        if self.combine == "stack":
            return TaskModel.fit
        return combining(self.combine, self.tune_threshold, votes, inputs, lambda: sample(votes.task.name))

    def encoders(self, settings: Settings) -> list[str]:
        return list(dict.fromkeys(name for member in self.members.values() for name in member.encoders(settings)))

    def cpu_seconds(self, settings: Settings, rows: int) -> float:
        """A rough idea of how long training takes on two cores. Zero stands for seconds."""
        kinds = self.members.values()
        shared = {work: seconds for kind in kinds for work, seconds in kind.shared_seconds(settings, rows).items()}
        return sum(kind.repeat * kind.cpu_seconds(settings, rows) for kind in kinds) + sum(shared.values())

    @field_validator("members", mode="before")
    @classmethod
    def _parse_members(cls, members: Any) -> Any:
        if not isinstance(members, dict) or not all(isinstance(table, dict) for table in members.values()):
            raise ValueError("give each member a table of its own, such as [members.svc].")
        if len({name.casefold() for name in members}) < len(members):
            raise ValueError("two names differ only in letter case, which some disks ignore. Rename one.")
        return {checked_name(name, "a member"): _member(name, table) for name, table in members.items()}

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.combine != "stack" and not self.members:
            raise ValueError(f'combine = "{self.combine}" needs a member. Add one, such as [members.svc].')
        if self.tune_threshold and self.combine != "mean":
            raise ValueError('tune_threshold needs combine = "mean". Remove it: the stack always tunes its own.')
        if not (self.members or self.lfs or self.rules):
            raise ValueError("with lfs = false and no member, nothing is left. Add one, such as [members.svc].")
        return self


def _member(name: str, table: dict[str, Any]) -> MemberKind:
    kind, kinds = str(table.get("kind", name)), KINDS
    # The stack counts on a member named "svc" to be cross-fitted.
    if name.casefold() in _RESERVED or "." in name or (name == "svc" and kind != "svc"):
        raise WorkbenchError(f"members.{name}: a run needs this name for itself. Choose another, without a dot.")
    if kind not in kinds:
        kinds = KINDS | PAPER_KINDS
    if kind not in kinds:
        raise WorkbenchError(f'members.{name}: "{kind}" is no kind of member. Set kind to {quoted(kinds)}.')
    return kinds[kind].parse(table | {"kind": kind}, f"members.{name}")


def recipe_files(root: Path) -> dict[str, Path]:
    """By name, the everyday ones first. A project's own takes the place of a built-in one of its name."""
    built_in = Path(__file__).parent / RECIPE_FOLDER
    everyday = [built_in / f"{name}.toml" for name in EVERYDAY_RECIPES]
    own = sorted((root / RECIPE_FOLDER).glob("[!.]*.toml"))
    return {path.stem: path for path in [*everyday, *sorted(built_in.glob("*.toml")), *own]}


def recipes(root: Path) -> list[Recipe]:
    return [Recipe.read(path) for path in recipe_files(root).values()]


def find_recipe(root: Path, name: str) -> Recipe:
    known = recipe_files(root)
    if name not in known:
        raise WorkbenchError(f'"{name}" is not a recipe. Use {quoted(known, most=30)}.')
    return Recipe.read(known[name])
