from collections.abc import Callable
from pathlib import Path

import pytest

from workbench.config import Settings


@pytest.fixture
def saved(tmp_path: Path) -> Callable[..., Path]:
    def save(content: str | bytes, name: str = "comments.csv") -> Path:
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def configured() -> Callable[..., Settings]:
    """Settings with one task, whose gold column is "label"."""

    def configure(seed: int = 0, column: str | None = "label", **data: object) -> Settings:
        task = {"column": column, "labels": {"ok": "0", "toxic": "1"}}
        values = {"seed": seed, "data": {"train": "comments.csv"} | data, "tasks": {"toxic": task}}
        return Settings.parse(values, "workbench.toml")

    return configure
