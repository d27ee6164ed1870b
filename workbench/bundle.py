"""Where the files are that come with the workbench."""

from pathlib import Path

_PACKAGE = Path(__file__).parent

SAMPLE = _PACKAGE / "sample" if (_PACKAGE / "sample").is_dir() else _PACKAGE.parent
"""The sample project, with app.py and the German starters. It is the repository's root; a wheel holds a copy."""
STARTERS = _PACKAGE / "starters"
"""A folder of starter LFs and lexicons for each further language."""

ROOT_VARIABLE = "WORKBENCH_PROJECT"
"""The environment variable that points app.py at another project."""
