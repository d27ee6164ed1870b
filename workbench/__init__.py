"""A weak-supervision labeling workbench."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from workbench.errors import WorkbenchError

if TYPE_CHECKING:
    from workbench.project import Project
    from workbench.runs.estimator import RunClassifier
    from workbench.runs.run import Run

__all__ = ["Project", "Run", "RunClassifier", "WorkbenchError"]

# Not `lazy import`: the encoder package must import on Python 3.12 with only torch, transformers and NumPy.
_HOMES = {
    "Project": "project",
    "Run": "runs.run",
    "RunClassifier": "runs.estimator",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"workbench.{_HOMES[name]}"), name)
