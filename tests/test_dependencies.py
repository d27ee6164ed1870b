"""pyproject.toml lists what the code imports, and nothing else."""

import ast
import subprocess
import sys
import tomllib
from functools import cache
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

REPOSITORY = Path(__file__).parent.parent
PROJECT = tomllib.loads((REPOSITORY / "pyproject.toml").read_text("utf-8"))["project"]
GROUPS = {"core": PROJECT["dependencies"], **PROJECT["optional-dependencies"]}
OF_THE_PRODUCT = GROUPS.keys() - {"benchmarks", "dev"}
PINNED_BY = {"distributed": "dask", "pydantic-core": "pydantic"}
USED_INDIRECTLY = {
    "sentencepiece": "by the tokenizers of OPUS-MT and M2M-100",
    "accelerate": "by transformers' Trainer",
    "onnxscript": "by torch's ONNX export",
    "munkres": "by Snorkel, and declared for its upper bound",
}
PROVIDERS = packages_distributions()


def declared(*groups):
    return {canonicalize_name(Requirement(line).name) for group in groups for line in GROUPS[group]}


def modules_of(node):
    match node:
        case ast.Import(names):
            return [alias.name for alias in names]
        case ast.ImportFrom(module, level=0) | ast.Call(
            ast.Name("import_module" | "from_extra"), [ast.Constant(module)]
        ):
            return [module]
    return []


@cache
def imported(folder, nodes=ast.walk):
    """The distributions that a folder imports, in functions too, each with a file that does."""
    found = {}
    for path in (REPOSITORY / folder).rglob("*.py"):
        if path.read_bytes().startswith(b"# /// script"):  # It declares its dependencies inline.
            continue
        tops = {module.partition(".")[0] for node in nodes(ast.parse(path.read_bytes())) for module in modules_of(node)}
        for top in tops - sys.stdlib_module_names - {"benchmarks", "tests", "workbench"}:
            name = canonicalize_name(PROVIDERS.get(top, [top])[0])
            found[PINNED_BY.get(name, name)] = path.relative_to(REPOSITORY).as_posix()
    return found


@pytest.mark.parametrize(("folder", "extra"), [("workbench", "core"), ("benchmarks", "benchmarks"), ("tests", "dev")])
def test_every_import_is_declared(folder, extra):
    allowed = declared(*OF_THE_PRODUCT, extra)
    assert {name: file for name, file in imported(folder).items() if name not in allowed} == {}


def test_every_dependency_is_used():
    assert declared(*OF_THE_PRODUCT) - imported("workbench").keys() - USED_INDIRECTLY.keys() == set()
    assert declared("benchmarks") - imported("benchmarks").keys() - USED_INDIRECTLY.keys() == set()


def test_every_dependency_of_the_product_has_a_lower_bound():
    assert [line for group in OF_THE_PRODUCT for line in GROUPS[group] if ">=" not in line] == []


def find_eager_statements(module):
    return [node for node in module.body if not getattr(node, "is_lazy", False)]


def test_no_module_needs_an_extra_to_be_imported():
    at_the_top = imported("workbench", find_eager_statements)
    assert "numpy" in at_the_top
    assert {name: file for name, file in at_the_top.items() if name not in declared("core")} == {}


@pytest.mark.parametrize("module", ["workbench.cli.main", "workbench.project", "workbench.runs.export"])
def test_importing_an_entry_point_resolves_no_lazy_library(module):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    lazy_libraries = {"distributed", "duckdb", "pandas", "pyarrow", "sklearn", "snorkel", "spacy", "streamlit", "torch"}
    assert module in loaded
    assert lazy_libraries.intersection(loaded) == set()
