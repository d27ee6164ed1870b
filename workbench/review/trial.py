"""Applies LFs that may fail, on data that may be absent."""

from collections.abc import Sequence

from workbench.config import SplitName
from workbench.data.loading import split_files
from workbench.errors import WorkbenchError
from workbench.labeling.base import LabelingFunction
from workbench.labeling.votes import Votes
from workbench.workspace import Workspace


def has_data(workspace: Workspace, name: SplitName = "train") -> bool:
    """Teams often keep their data out of git, so a checkout may lack it."""
    try:
        return bool(split_files(workspace.root, workspace.settings, name))
    except WorkbenchError:
        return False


def try_votes(workspace: Workspace, lfs: Sequence[LabelingFunction]) -> tuple[dict[str, Votes], list[WorkbenchError]]:
    """The votes on train of the LFs that can vote, and a fault for each of the others."""
    workspace.split()  # a fault of the data is not one of an LF
    try:
        return workspace.votes(lfs=lfs), []
    except WorkbenchError:
        working, faults = [], []
    for lf in lfs:
        try:
            workspace.votes(lfs=[lf])
            working.append(lf)
        except WorkbenchError as fault:
            faults.append(fault)
    return workspace.votes(lfs=working), faults
