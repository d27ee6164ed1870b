import shutil

import polars as pl
import pytest

from tests.runs.streaming.scene import INSULT, SETTINGS, TEXTS
from workbench import Project
from workbench.runs.parts import PartWriter


@pytest.fixture(scope="module")
def _project(tmp_path_factory):
    root = tmp_path_factory.mktemp("streamed")
    (root / INSULT).parent.mkdir(parents=True)
    (root / INSULT).write_text('kind = "regex"\nlabel = "toxic"\npattern = "Idiot"\n')
    (root / "labeling_functions/toxic/loud.toml").write_text('kind = "caps"\nlabel = "toxic"\n')
    (root / "workbench.toml").write_text(SETTINGS)
    (root / "data.csv").write_text(
        "id,text,gold\n" + "".join(f"a{n},Idiot {n},toxic\nb{n},Danke {n},ok\n" for n in range(60))
    )
    Project(root).train("quick")
    return root


@pytest.fixture
def project(_project, tmp_path, monkeypatch):
    """In a working directory that holds in.csv and nothing else."""
    monkeypatch.setattr("workbench.runs.work.CHUNK_ROWS", 4)
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    pl.DataFrame({"text": TEXTS}).write_csv("in.csv")
    return Project(shutil.copytree(_project, tmp_path / "project"))


@pytest.fixture
def computed(monkeypatch):
    """The first row of each chunk that this process works on."""
    starts, real = [], PartWriter.write

    def write(writer, part, *others, **options):
        starts.append(part[0].before_in_all)
        real(writer, part, *others, **options)

    monkeypatch.setattr(PartWriter, "write", write)
    return starts
