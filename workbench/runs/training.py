"""Trains a recipe on a project and stores the run."""

import secrets
import shutil
import time
from datetime import UTC, datetime
from pathlib import Path

import tomlkit

from workbench.arrays import NO_LABEL
from workbench.config import SETTINGS_FILE, Settings
from workbench.errors import WorkbenchError
from workbench.files import write_text
from workbench.labeling.base import FOLDER
from workbench.labeling.lexicons import LEXICON_FOLDER
from workbench.labeling.loading import load_lfs
from workbench.progress import Progress, silent
from workbench.runs import manifest, storage
from workbench.runs.fitting import fit
from workbench.runs.recipe import Recipe
from workbench.runs.store import RunStore
from workbench.workspace import Workspace
lazy from workbench.models.encoder.device import Device


def train(workspace: Workspace, recipe: Recipe, progress: Progress = silent, *, comparison: bool = False) -> Path:
    """Returns the new run's folder, which appears only once it is complete. A comparison never becomes current."""
    began, created = time.monotonic(), datetime.now(UTC)
    settings, split = workspace.settings, workspace.split()
    if not len(split.rows):
        raise WorkbenchError(f"The train split has no rows. Check train under [data] in {SETTINGS_FILE}.")
    recipe, store = recipe.in_project(workspace.root, settings), RunStore(workspace.root)
    folder = store.folder / f"{created:%Y%m%d-%H%M%S}-{recipe.name}-{secrets.token_hex(2)}"
    with store.drafting(folder.name) as draft:
        # The run learns from its own copy, so edits during training cannot set the two apart.
        _copy_definitions(workspace.root, draft, recipe, settings)
        progress("Applying the LFs", 0, 1)
        votes = workspace.votes(lfs=load_lfs(draft, settings).enabled())
        progress("Applying the LFs", 1, 1)
        fitted = fit(workspace, settings, split, votes, recipe, progress)
        storage.save(draft, recipe, fitted.members, fitted.models, fitted.results)
        manifest.Manifest(
            id=folder.name,
            created=created,
            seconds=round(time.monotonic() - began, 1),
            recipe=recipe.name,
            comparison=comparison,
            members=list(fitted.members),
            encoder=", ".join(recipe.encoders(settings)) or None,
            device=_device(settings) if recipe.encoders(settings) else None,
            seed=settings.seed,
            rows=len(split.rows),
            gold_rows={task: int((gold != NO_LABEL).sum()) for task, gold in split.gold.items()},
            data_hash=manifest.data_hash(split),
            git_commit=manifest.git_commit(workspace.root),
            versions=manifest.versions(),
            label_models={task: model.label_model.method for task, model in fitted.models.items()},
            calibrated={task: model.stack.calibrated for task, model in fitted.models.items()},
            notes=fitted.notes,
            files=manifest.checksums(draft),
        ).write(draft)
    return folder


def _copy_definitions(root: Path, draft: Path, recipe: Recipe, settings: Settings) -> None:
    shutil.copyfile(root / SETTINGS_FILE, draft / SETTINGS_FILE)
    for name in (FOLDER, LEXICON_FOLDER):
        if (root / name).is_dir() and (recipe.lfs or recipe.rules):
            shutil.copytree(root / name, draft / name, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    for task in settings.tasks:
        if not recipe.uses_project_lfs(task):
            shutil.rmtree(draft / FOLDER / task, ignore_errors=True)
        for name, rule in recipe.rules.get(task, {}).items():
            write_text(draft / FOLDER / task / f"{name}.toml", tomlkit.dumps(rule))


def _device(settings: Settings) -> str:
    return str(Device.choose(settings.bert.device))
