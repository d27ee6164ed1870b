"""Finds a finished run that training again would only repeat."""

from contextlib import suppress

from workbench.config import Settings
from workbench.errors import WorkbenchError
from workbench.labeling.base import LabelingFunction
from workbench.runs.manifest import Manifest, data_hash, versions
from workbench.runs.recipe import Recipe
from workbench.runs.run import Run
from workbench.runs.store import RunStore
from workbench.workspace import Workspace

_PROSE = {"description", "paper", "substitutes"}
_FILES = {"train", "dev", "test", "train_labels", "dev_labels", "test_labels"}  # the data's hash stands for them


def reusable_run(workspace: Workspace, recipe: Recipe) -> Manifest | None:
    """The newest sound run of this recipe on the project's data, LFs, settings and libraries as they are now."""
    store, data = RunStore(workspace.root), _data(workspace)
    for name, manifest in reversed(store.manifests().items()):
        if manifest and manifest.id == name and (manifest.recipe, manifest.data_hash) == (recipe.name, data):
            with suppress(WorkbenchError):  # a damaged run is trained anew
                if _repeats(workspace, recipe.in_project(workspace.root, workspace.settings), Run(store.folder / name)):
                    return manifest
    return None


def project_state(workspace: Workspace) -> tuple[str, ...]:
    """Changes with whatever a run learns from."""
    return _data(workspace), _training_settings(workspace.settings), *(lf.fingerprint for lf in workspace.lfs())


def _repeats(workspace: Workspace, recipe: Recipe, run: Run) -> bool:
    def voters(lfs: list[LabelingFunction]) -> dict[str, str]:
        return {lf.key: lf.fingerprint for lf in lfs if recipe.uses_project_lfs(lf.task.name)}

    # As JSON, because the order of members, tasks and labels counts.
    return (
        run.recipe.model_dump_json(exclude=_PROSE) == recipe.model_dump_json(exclude=_PROSE)
        and _training_settings(run.settings) == _training_settings(workspace.settings)
        and run.manifest.versions == versions()
        # A run has no record of LFs that only taught.
        and not any(recipe.borrows_lfs(task, gold) for task, gold in workspace.split().gold.items())
        and voters(run.lfs) == voters(workspace.lfs())
    )


def _data(workspace: Workspace) -> str:
    split = workspace.split()
    return workspace.remembered("data hash", split, lambda: data_hash(split))


def _training_settings(settings: Settings) -> str:
    return settings.model_dump_json(exclude={"data": _FILES, "tasks": {"__all__": {"bands"}}})
