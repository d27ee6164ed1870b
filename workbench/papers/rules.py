"""The LFs that a recipe brings along from its paper."""

from pathlib import Path
from typing import Any

from workbench.config import Settings
from workbench.errors import WorkbenchError
from workbench.files import checked_name
from workbench.labeling.base import FOLDER
from workbench.labeling.loading import build_lf
from workbench.papers.choices import Choices

type Rules = dict[str, dict[str, dict[str, Any]]]
"""The keys of an LF's file, by task and name."""


def fitting_rules(rules: Rules, root: Path, settings: Settings, file: str) -> Rules:
    """Those for tasks that the project has, under the same name and with the labels that they vote."""
    if Choices.load(root).own_lfs:
        return {}
    fitting = {}
    for task in settings.tasks.values():
        own = rules.get(task.name)
        if own is not None and all(str(rule["label"]) in task.labels for rule in own.values() if "label" in rule):
            fitting[task.name] = own
            for name, rule in own.items():
                try:
                    build_lf(root, settings, task, checked_name(name, "a rule"), rule)
                except WorkbenchError as error:
                    fault = str(error).removeprefix(f"{FOLDER}/{task.name}/{name}.toml: ")
                    raise WorkbenchError(f"{file}: rules.{task.name}.{name}: {fault}") from error
    return fitting
