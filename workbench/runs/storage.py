"""How a run's models lie on disk: JSON and safetensors, and no pickle."""

import json
from pathlib import Path

import numpy as np
import safetensors.numpy as safetensors
import tomlkit

from workbench.config import Settings
from workbench.evaluation.results import TaskResult
from workbench.models.ensemble import load_repeated
from workbench.models.member import Member
from workbench.models.task_model import TaskModel
from workbench.runs.recipe import Recipe
lazy from workbench.papers.combiners import Combined

_MODELS = "stack.json"
_RESULTS = "out_of_fold.safetensors"
_RECIPE = "recipe.toml"


def save(
    folder: Path,
    recipe: Recipe,
    members: dict[str, Member],
    models: dict[str, TaskModel],
    results: dict[str, TaskResult],
) -> None:
    (folder / _RECIPE).write_text(tomlkit.dumps(recipe.model_dump(mode="json", exclude_none=True)), encoding="utf-8")
    for name, member in members.items():
        member.save(folder / name)
    stored = {task: model.to_json() for task, model in models.items()}
    (folder / _MODELS).write_text(json.dumps(stored, indent=1), encoding="utf-8")
    arrays = {
        f"{task}/{name}": np.ascontiguousarray(array)
        for task, result in results.items()
        for name, array in {
            "rows": result.rows,
            "gold": result.gold,
            "p": result.probabilities,
            **result.predicted,
        }.items()
    }
    (folder / _RESULTS).write_bytes(safetensors.save(arrays))


def load_recipe(folder: Path) -> Recipe:
    return Recipe.read(folder / _RECIPE)


def load_members(folder: Path, settings: Settings) -> dict[str, Member]:
    kinds = load_recipe(folder).members
    return {name: load_repeated(kind, folder / name, settings) for name, kind in kinds.items()}


def load_models(folder: Path) -> dict[str, TaskModel]:
    stored = json.loads((folder / _MODELS).read_bytes())
    if any("combiner" in model for model in stored.values()):
        return {task: Combined.from_json(model) for task, model in stored.items()}
    return {task: TaskModel.from_json(model) for task, model in stored.items()}


def load_results(folder: Path, settings: Settings) -> dict[str, TaskResult]:
    arrays = safetensors.load_file(folder / _RESULTS)
    systems = ["stack", "label_model", *load_recipe(folder).members, "vote", "no_lfs"]
    return {
        name: TaskResult(
            task,
            rows=arrays[f"{name}/rows"],
            gold=arrays[f"{name}/gold"],
            probabilities=arrays[f"{name}/p"],
            predicted={system: arrays[f"{name}/{system}"] for system in systems if f"{name}/{system}" in arrays},
        )
        for name, task in settings.tasks.items()
        if f"{name}/rows" in arrays
    }
