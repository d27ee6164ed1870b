import os
import re
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from workbench import Project, scaffold
from workbench.cli.main import main
from workbench.config import edit_settings

REPOSITORY = Path(__file__).parent.parent

os.environ["OMP_NUM_THREADS"] = "1"  # tests run side by side, and torch's threads crawl when they share a core
settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


def pytest_configure(config):
    """Make a deprecation fail in the app's server, in jobs and in workers too."""
    os.environ["PYTHONWARNINGS"] = ",".join(config.getini("filterwarnings"))


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """A real BERT with random weights, whose vocabulary is learned from the sample."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    folder = tmp_path_factory.mktemp("encoder")
    text = (REPOSITORY / "data" / "sample.csv").read_text(encoding="utf-8")
    # Counted here, since the tokenizer's own trainer breaks ties differently in each process.
    words = [word for word, _ in Counter(re.findall(r"[^\W\d]{2,}", text)).most_common(1200)]
    letters = [prefix + letter for letter in sorted(set(text) - set(" \n")) for prefix in ("", "##")]
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *words]
    tokenizer = BertTokenizer({token: place for place, token in enumerate(vocabulary)}, do_lower_case=False)
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    shape = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
    BertModel(BertConfig(vocab_size=len(tokenizer), max_position_embeddings=130, **shape)).save_pretrained(folder)
    return folder


@pytest.fixture
def sample(tmp_path):
    """A new project on the sample, with the starter LFs."""
    scaffold.create_from_sample(tmp_path / "sample")
    return Project(tmp_path / "sample")


@pytest.fixture(scope="session")
def _trained(tmp_path_factory, tiny_encoder):
    root = tmp_path_factory.mktemp("trained") / "sample"
    scaffold.create_from_sample(root)
    edit_settings(root, {("bert", "encoder"): str(tiny_encoder), ("bert", "epochs"): 2})
    for recipe in ("full", "quick"):
        Project(root).train(recipe)
    return root


@pytest.fixture
def trained(_trained, tmp_path):
    """The sample project with a `full` run on the tiny encoder and, as the current run, a `quick` one."""
    return Project(shutil.copytree(_trained, tmp_path / "trained"))


@pytest.fixture
def make_project(tmp_path):
    """Makes a project from files by path. Unless they hold settings, it has the task "toxic" on data.csv."""

    def make(files):
        default = '[data]\ntrain = "data.csv"\n[tasks.toxic]\ncolumn = "gold"\nlabels = ["ok", "toxic"]\n'
        for name, content in ({"workbench.toml": default} | files).items():
            path = tmp_path / "project" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content, encoding="utf-8")
        return Project(tmp_path / "project")

    return make


@dataclass
class Outcome:
    code: int
    out: str
    err: str


@pytest.fixture
def workbench(capsys):
    """Runs a command line in this process."""

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return Outcome(ended.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def open_page(monkeypatch):
    """Opens a page of the app on a project folder, in Streamlit's test runner."""
    from streamlit.testing.v1 import AppTest

    def open_(root, page):
        monkeypatch.setenv("WORKBENCH_PROJECT", str(root))
        app = AppTest.from_file(str(REPOSITORY / "app.py"), default_timeout=120).run()
        return app.switch_page(f"workbench/ui/pages/{page}.py").run()

    return open_


@pytest.fixture
def serve(tmp_path):
    """Starts `workbench app` on a project folder, and returns its address."""
    servers = []

    def start(root):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        options = ["--server.port", str(port), "--server.headless", "true"]
        servers.append(subprocess.Popen([sys.executable, "-m", "workbench", "-C", root, "app", *options], cwd=tmp_path))
        for _ in range(600):
            with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/_stcore/health"):
                return f"http://127.0.0.1:{port}"
            time.sleep(0.1)
        raise TimeoutError("The app did not start.")

    yield start
    for server in servers:
        server.kill()
        server.wait()


@pytest.fixture
def browser_page():
    """A tab of real Chromium, at a laptop's width."""
    from playwright.sync_api import expect, sync_playwright

    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        pytest.skip("Chromium is not installed, so the browser tests do not run.")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])
        page = browser.new_page(viewport={"width": 1366, "height": 850})
        page.set_default_timeout(60_000)
        yield page
        browser.close()
