"""Stores a file whose name was chosen by a browser."""

import re
import shutil
from pathlib import Path, PureWindowsPath
from typing import BinaryIO

from workbench.files import replacing

_LONGEST_NAME = 50  # in characters of up to four bytes


def store_upload(folder: Path, name: str, content: BinaryIO) -> Path:
    """The file lands directly in `folder`, whatever its name says. It keeps its extensions."""
    plain = re.sub(r"[^\w.-]+", "_", PureWindowsPath(name).name)[-_LONGEST_NAME:].strip(".")
    path = folder / (plain or "upload")
    content.seek(0)
    with replacing(path) as partial, partial.open("wb") as file:
        shutil.copyfileobj(content, file)
    return path
