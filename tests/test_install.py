"""scripts/install.sh on a copy, with a mock uv and no package index."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("make"), reason="make is not installed")

REPOSITORY = Path(__file__).parent.parent
OFFLINE_VARIABLES = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": "", "PIP_CONFIG_FILE": os.devnull}


@pytest.fixture
def checkout(tmp_path):
    for name in ("Makefile", ".python-version", "scripts/install.sh"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(REPOSITORY / name, tmp_path / name)
    venv.create(tmp_path / ".venv", symlinks=True)
    write_script(tmp_path / ".venv/bin/uv", 'echo "$(cat) $*" >>uv.log')
    return tmp_path


def write_script(path, body):
    path.unlink(missing_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n", "utf-8")
    path.chmod(0o755)


def run_make(checkout, *arguments):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("MAKE", "PYTHON"))}
    command = ["make", *arguments]
    return subprocess.run(command, cwd=checkout, env=inherited | OFFLINE_VARIABLES, capture_output=True, text=True)


def read_uv_calls(checkout):
    return (checkout / "uv.log").read_text("utf-8").splitlines()


def test_a_complete_environment_is_reused(checkout):
    assert run_make(checkout, "install-dev").returncode == 0
    (call,) = read_uv_calls(checkout)
    assert call.startswith("--editable .[dev] pip install")
    assert call.endswith("--torch-backend auto")


def test_the_default_torch_build_is_installed_when_pytorchs_index_fails(checkout):
    write_script(checkout / ".venv/bin/uv", 'echo "$*" >>uv.log; case "$*" in *torch-backend*) exit 2;; esac')
    assert run_make(checkout, "install").returncode == 0
    assert ["--torch-backend" in call for call in read_uv_calls(checkout)] == [True, False]


def test_an_unusable_interpreter_is_refused_in_one_line_and_the_environment_stays(checkout):
    result = run_make(checkout, "run", "PYTHON=false")
    message, make_summary = result.stderr.splitlines()
    assert message.startswith("Python 3.15 is required (tried: false). Get it from")
    assert make_summary.startswith("make: ***")
    assert (checkout / ".venv/bin/uv").exists()


@pytest.mark.parametrize("defect", ["other version", "failed install"])
def test_a_defective_environment_is_rebuilt(checkout, defect):
    if defect == "other version":
        write_script(checkout / ".venv/bin/python", "exit 1")
    else:
        (checkout / ".venv/incomplete").touch()
    result = run_make(checkout, "install", f"PYTHON={sys.executable}")
    assert "No matching distribution found for uv" in result.stderr
    assert not (checkout / ".venv/bin/uv").exists()
    assert subprocess.check_output([checkout / ".venv/bin/python", "-V"], text=True).startswith("Python 3.15")
    assert (checkout / ".venv/incomplete").exists()
