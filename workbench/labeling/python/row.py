"""The `x` that a Python LF gets."""

from collections.abc import Hashable, Iterator, Mapping
from types import SimpleNamespace
from typing import Any

lazy import pandas as pd

from workbench.data.columns import find_column

# Not all that a Series has: a missing column such as "rank" or "size" must not pass for one of its methods.
_OF_PANDAS = {"iat", "iloc", "index", "values", "to_list", "tolist", "to_numpy", "to_frame", "to_json"}
_OF_PANDAS |= {"apply", "astype", "drop", "dropna", "fillna", "isin", "isna", "isnull", "notna", "notnull", "str"}


class MissingCellError(AttributeError, KeyError):
    """Both, as a pandas row raises the one for `x.absent` and the other for `x["absent"]`."""


class Row(SimpleNamespace):
    """Offers a row's cells as a pandas row does, to Snorkel's preprocessors too, at a fraction of the cost."""

    __slots__ = ("_label",)  # outside `vars`, which holds the cells and is what Snorkel memoises by

    def __init__(self, label: Hashable, cells: Mapping[str, Any]) -> None:
        self._label = label
        vars(self).update(cells)

    def __reduce__(self) -> tuple[Any, ...]:
        return Row, (self._label, vars(self))

    def __getattr__(self, name: str) -> Any:
        if name in self:
            return self[name]
        if name == "name":
            return self._label
        if name in ("at", "loc"):
            return self
        if name in _OF_PANDAS:
            return getattr(self._series(), name)
        raise MissingCellError(name)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str):
            if (column := key if key in vars(self) else find_column(list(vars(self)), key)) is None:
                raise MissingCellError(key)
            return vars(self)[column]
        if isinstance(key, list) and all(isinstance(column, str) for column in key):
            return Row(self._label, {column: self[column] for column in key})._series()
        return self._series()[key]

    def __setitem__(self, column: str, value: Any) -> None:
        vars(self)[column] = value

    def __contains__(self, column: str) -> bool:
        return find_column(list(vars(self)), column) is not None

    def __iter__(self) -> Iterator[Any]:
        return iter(vars(self).values())

    def __len__(self) -> int:
        return len(vars(self))

    def get(self, column: str, default: Any = None) -> Any:
        return self[column] if column in self else default

    def copy(self) -> Row:
        return Row(self._label, vars(self))

    def to_dict(self) -> dict[str, Any]:
        return dict(vars(self))

    def keys(self) -> list[str]:
        return list(vars(self))

    def items(self) -> list[tuple[str, Any]]:
        return list(vars(self).items())

    def _series(self) -> pd.Series:
        return pd.Series(vars(self), name=self._label, dtype=object)
