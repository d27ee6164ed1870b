"""Imports a task's Python files, and finds their LFs. Only worker processes do this."""

import importlib.util
import inspect
import sys
import sysconfig
import traceback
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any

lazy from snorkel.labeling import LabelingFunction
lazy from snorkel.labeling.apply.core import BaseLFApplier

from workbench.errors import WorkbenchError

_KEPT_FOLDERS = (Path(sysconfig.get_path("stdlib")), Path(__file__).parents[2])
_LIBRARY_FOLDERS = ("site-packages", "dist-packages")
_MISSING_PIPELINE = "[E050]"  # spaCy's code


@dataclass(frozen=True)
class Source:
    """A task's folder of LFs. `version` changes with its content."""

    root: Path
    folder: Path
    version: str


@dataclass(frozen=True)
class Found:
    name: str
    file: str
    description: str
    source: str


@dataclass(frozen=True)
class Imported:
    functions: dict[str, tuple[Found, Any]]
    faults: list[WorkbenchError]


def import_lfs(source: Source) -> Imported:
    _forget_users_code()
    imported, barren = Imported({}, []), {}
    for path in sorted(source.folder.glob("[!_.]*.py")):
        file = path.relative_to(source.root).as_posix()
        try:
            if not (lfs := list(_lfs_in(vars(_module(path, file)).values(), {}))):
                barren[path.stem] = file
            for lf in lfs:
                found = _described(lf, file)
                twin, other = imported.functions.setdefault(lf.name, (found, lf))
                if other is not lf and (twin.file == file or twin.source != found.source):  # not merely imported
                    raise WorkbenchError(f'{file}: an LF in {twin.file} is named "{lf.name}" too. Rename one of them.')
        except WorkbenchError as fault:
            imported.faults.append(fault)
    remedy = "Decorate each with Snorkel's @labeling_function(), or start the file's name with \"_\"."
    unused = (file for module, file in barren.items() if module not in sys.modules)
    imported.faults.extend(WorkbenchError(f"{file}: holds no LF. {remedy}") for file in unused)
    return imported


def cause(error: BaseException, file: str) -> str:
    """The end of a message: the last line of `file` that the error passed through, and what it says."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if PurePath(frame.filename).as_posix().endswith(file)]
    said = str(error).rstrip(".")
    if isinstance(error, FileNotFoundError):
        said += " (a run copies only the folders labeling_functions and lexicons)"
    elif _MISSING_PIPELINE in said:
        said += ' (install it with `python -m spacy download`, or pass language="blank:en" for tokens alone)'
    return f"{f', line {lines[-1]}' if lines else ''}: {type(error).__name__}: {said}"


def _forget_users_code() -> None:
    """Installed libraries stay loaded. Any other code may have been edited since it was imported."""
    for name, module in list(sys.modules.items()):
        file = str(getattr(module, "__dict__", {}).get("__file__"))
        if file.endswith(".py") and not name.startswith("__") and not _is_installed(file):
            del sys.modules[name]
    # Snorkel keeps its first spaCy LF's settings on the class, and refuses other ones ever after.
    if (nlp := sys.modules.get("snorkel.labeling.lf.nlp")) and hasattr(nlp.NLPLabelingFunction, "_nlp_config"):
        del nlp.NLPLabelingFunction._nlp_config
    sys.dont_write_bytecode = True  # runs are immutable, and bytecode misses an edit within the same second
    importlib.invalidate_caches()


def _is_installed(file: str) -> bool:
    return any(name in file for name in _LIBRARY_FOLDERS) or any(map(Path(file).is_relative_to, _KEPT_FOLDERS))


def _lfs_in(values: Iterable[Any], seen: dict[int, Any]) -> Iterator[Any]:
    """Each LF once, however deep in lists, dicts and appliers."""
    holders = (LabelingFunction, BaseLFApplier, dict, list, tuple, set, frozenset)
    for value in values:
        if not isinstance(value, holders) or id(value) in seen:
            continue
        seen[id(value)] = value
        if isinstance(value, LabelingFunction):
            yield value
        elif isinstance(value, BaseLFApplier):
            yield from _lfs_in(value._lfs, seen)
        else:
            yield from _lfs_in(value.values() if isinstance(value, Mapping) else value, seen)


def _module(path: Path, file: str) -> Any:
    spec = importlib.util.spec_from_file_location(f"labeling_function_{path.stem}", path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        raise WorkbenchError(f"{file}: cannot be imported{cause(error, file)}. Correct the file.") from None
    return module


def _described(lf: Any, file: str) -> Found:
    function = getattr(lf, "_f", type(lf))  # a subclass may do without one
    try:
        return Found(lf.name, file, (inspect.getdoc(function) or "").partition("\n")[0], inspect.getsource(function))
    except OSError, TypeError:  # generated code, or another kind of callable
        return Found(lf.name, file, "", "# Its source is not known.")
