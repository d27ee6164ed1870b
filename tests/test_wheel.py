"""The package as a stranger gets it: built, installed in a new environment, and used from an empty folder."""

import csv
import os
import shutil
import site
import socket
import subprocess
import sys
import sysconfig
import tarfile
import time
import urllib.request
import venv
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest

pytestmark = pytest.mark.wheel

REPOSITORY = Path(__file__).parent.parent
# An ASCII locale, in which a file that is opened without an encoding fails at its first umlaut.
VARIABLES = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
VARIABLES |= {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check"]


def run(*command, cwd=None, env=None):
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, encoding="utf-8", errors="replace")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def contents(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A folder with the sdist, and with a wheel that was built from it."""
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, REPOSITORY)
    return folder


@pytest.fixture(scope="module")
def command(built, tmp_path_factory):
    """`workbench` in a new environment, which borrows the libraries of this one but cannot see the checkout."""
    home = tmp_path_factory.mktemp("environment")
    venv.create(home, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": home, "platbase": home})
    python = shutil.which("python", path=paths["scripts"])
    run(*PIP, "--python", python, "install", "--no-deps", "--no-index", *built.glob("*.whl"))
    # Python reads no .pth file in a folder added this way, so the editable install stays out.
    Path(paths["purelib"], "borrowed.pth").write_text("\n".join(site.getsitepackages()), "utf-8")
    seen = run(python, "-Pc", "import sys, workbench; print(workbench.__file__, *sys.path, sep='\\n')", cwd=home)
    package, *search_path = (Path(line).resolve() for line in seen.splitlines())
    assert package.is_relative_to(home.resolve())
    assert REPOSITORY.resolve() not in search_path
    return shutil.which("workbench", path=paths["scripts"])


def test_the_wheel_holds_every_file_of_the_package_and_the_sample(built):
    def files(folder):
        found = (path for path in (REPOSITORY / folder).rglob("*") if path.is_file() and path.suffix != ".pyc")
        return {path.relative_to(REPOSITORY).as_posix() for path in found}

    sample = {"app.py", "workbench.toml"}.union(*map(files, [".streamlit", "data", "labeling_functions", "lexicons"]))
    packed = {name for name in contents(*built.glob("*.whl")) if ".dist-info/" not in name}
    assert packed == files("workbench") | {f"workbench/sample/{name}" for name in sample}


def test_a_git_url_gives_the_same_wheel(built, tmp_path):
    with tarfile.open(*built.glob("*.tar.gz")) as sdist:
        assert not {".venv", ".workbench"} & {part for name in sdist.getnames() for part in name.split("/")}
        sdist.extractall(tmp_path, filter="data")
    (source,) = tmp_path.iterdir()
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for step in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        run(*git, *step, cwd=source)
    run(*PIP, "wheel", "--no-deps", "--no-index", "--no-build-isolation", f"git+{source.as_uri()}", cwd=tmp_path)
    assert contents(*tmp_path.glob("*.whl")) == contents(*built.glob("*.whl"))


def test_init_train_and_predict_work_from_an_empty_folder(command, tmp_path):
    def workbench(*arguments):
        return run(command, *arguments, cwd=tmp_path, env=VARIABLES)

    workbench("init", "sample")
    workbench("init", "english", "--data", "sample/data/sample.csv", "--language", "en", "--starter", "toxic")
    assert (tmp_path / "english/lexicons/profanity.txt").is_file()

    code = "from snorkel.labeling import LabelingFunction\nWORD = open('lexicons/one.txt').read()\n"
    code += "lf = LabelingFunction('one', lambda x: 1 if WORD in x.text else -1)\n"
    (tmp_path / "sample/labeling_functions/toxic/own.py").write_text(code, "utf-8")
    (tmp_path / "sample/lexicons/one.txt").write_text("blöd", "utf-8")
    (tmp_path / "new.csv").write_text("text\nDu blöder Idiot!!! 🤬\nVielen Dank für den Beitrag.\n", "utf-8")
    workbench("-C", "sample", "train", "--recipe", "quick")
    workbench("-C", "sample", "predict", "new.csv", "-o", "out.csv")
    rude, polite = csv.DictReader((tmp_path / "out.csv").read_text("utf-8").splitlines())
    assert (rude["text"], rude["toxic"], polite["toxic"]) == ("Du blöder Idiot!!! 🤬", "toxic", "ok")
    assert "lf:one" in rude["toxic_evidence"]


def test_the_app_opens_in_an_empty_folder_with_its_own_settings(command, tmp_path, browser_page):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    address, options = f"http://127.0.0.1:{port}", ["--server.port", str(port), "--server.headless", "true"]
    with subprocess.Popen([command, "app", *options], cwd=tmp_path, env=VARIABLES, stdout=subprocess.PIPE) as server:
        try:
            for _ in range(600):
                with suppress(OSError), urllib.request.urlopen(f"{address}/_stcore/health"):
                    break
                time.sleep(0.1)
            browser_page.goto(address)
            browser_page.get_by_role("heading", name="Start").wait_for()
            run(command, "init", ".", cwd=tmp_path, env=VARIABLES)
            browser_page.goto(address)
            browser_page.get_by_role("heading", name="Data", exact=True).wait_for()
            browser_page.get_by_text("400").first.wait_for()
        finally:
            server.terminate()
        assert address in server.stdout.read().decode()  # Streamlit's own default is every interface
