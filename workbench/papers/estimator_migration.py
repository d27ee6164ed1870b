"""Loads the skops files of runs that an earlier scikit-learn wrote.

skops stores an estimator's private state, which scikit-learn may change in any release. Version 1.10 added categorical
splits to decision trees, and 1.9 renamed the module of gradient boosting's loss functions.
"""

import io
import json
import warnings
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import InconsistentVersionWarning
from sklearn.tree._tree import NODE_DTYPE, TREE_LEAF

from workbench.papers.choices import from_extra

_SCHEMA_FILE = "schema.json"
_NOT_CATEGORICAL = -1
_NUMERIC_SPLIT, _NO_SPLIT = 0, -1


def load_estimator(path: Path, trusted_types: list[str]) -> Any:
    """Return the estimator in the skops file `path`. The file is migrated in memory, since runs are immutable."""
    with ZipFile(path) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}

    def migrate_node(node: dict[str, Any]) -> dict[str, Any]:
        if node.get("__loader__") == "TreeNode" and len(node["__reduce__"]["args"]["content"]) == 3:
            _migrate_tree(node, files)
        if node.get("__module__") == "_loss":
            node["__module__"] = "sklearn._loss._loss"
        return node

    files[_SCHEMA_FILE] = json.dumps(json.loads(files[_SCHEMA_FILE], object_hook=migrate_node)).encode()
    with ZipFile(migrated := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    # A test compares each classifier's predictions with those of the version that stored it.
    with warnings.catch_warnings(action="ignore", category=InconsistentVersionWarning):
        estimator = from_extra("skops.io").load(migrated, trusted=trusted_types)
    for tree in getattr(estimator, "estimators_", ()):
        vars(tree).setdefault("is_categorical_", None)
    return estimator


def _migrate_tree(tree: dict[str, Any], files: dict[str, bytes]) -> None:
    """Add the constructor argument `n_categories` to the schema node `tree`, and the split kind to its node array."""
    arguments = tree["__reduce__"]["args"]["content"]
    feature_count = int(arguments[0]["content"])
    categories_file = f"n_categories-{feature_count}.npy"
    files[categories_file] = _serialize_array(np.full(feature_count, _NOT_CATEGORICAL, np.intp))
    arguments.append(arguments[1] | {"file": categories_file, "__id__": None})

    nodes_file = tree["content"]["content"]["nodes"]["file"]
    stored_nodes = np.load(io.BytesIO(files[nodes_file]))
    nodes = np.zeros(len(stored_nodes), NODE_DTYPE)
    nodes[list(stored_nodes.dtype.names)] = stored_nodes
    nodes["split_kind"] = np.where(nodes["left_child"] == TREE_LEAF, _NO_SPLIT, _NUMERIC_SPLIT)
    files[nodes_file] = _serialize_array(nodes)


def _serialize_array(array: NDArray[Any]) -> bytes:
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()
