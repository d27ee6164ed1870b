"""Changes settings only once the data is known to fit them."""

from collections.abc import Mapping
from pathlib import Path

from workbench.config import SETTINGS_FILE, Settings, edit_settings
from workbench.data.loading import load_split


def reconfigure(root: Path, changes: Mapping[tuple[str, ...], object]) -> None:
    values = Settings.load(root).model_dump(mode="json", exclude_defaults=True)
    for (*tables, key), value in changes.items():
        table = values
        for name in tables:
            table = table.setdefault(name, {})
        table.pop(key, None)
        table |= {} if value is None else {key: value}
    settings = Settings.parse(values, SETTINGS_FILE)
    split = load_split(root, settings, "train")
    if settings.data.time:
        split.place()
    edit_settings(root, changes)
