"""Exports that are cut short."""

import os
import subprocess
import sys

import pytest

from tests.runs.streaming.scene import INSULT, here, wait_for
from workbench import Project, Run
from workbench.config import edit_settings

HANGS_IN_ROW_13 = """
import sys, threading
from workbench.cli.main import main
from workbench.runs import work
work.CHUNK_ROWS, real = 4, work.Predicting.tables
def tables(own, rows, *others):
    yield from real(own, rows, *others)
    if int(rows.ids[0]) >= 13:
        threading.Event().wait()
work.Predicting.tables = tables
main()
"""


def test_a_killed_export_resumes_and_never_looks_complete(project, workbench, computed, tmp_path, monkeypatch):
    monkeypatch.setattr("workbench.runs.unfinished._LOCK_SECONDS", 0)
    command, folder = ["-C", project.root, "predict", "in.csv", "-o", "out.csv"], tmp_path / "here"
    with subprocess.Popen([sys.executable, "-c", HANGS_IN_ROW_13, *command]) as export:
        try:
            wait_for(lambda: export.poll() or len(list(folder.glob(".*/*/parts/part-*"))) == 3)
            assert "another export is writing it" in workbench(*command).err
        finally:
            export.kill()
    assert here() == [".out.csv.unfinished", "in.csv"]
    assert workbench(*command).code == 0
    assert sorted(computed) == [12, 16, 20, 24, 28]
    project.predict_file("in.csv", "anew.csv")
    assert (folder / "out.csv").read_bytes() == (folder / "anew.csv").read_bytes()
    assert here() == ["anew.csv", "in.csv", "out.csv"]


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_a_kill_in_the_last_pass_would_leave_only_the_hidden_folder(project, name, tmp_path, monkeypatch):
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(temporary))
    seen = {}
    project.predict_file(
        "in.csv", name, progress=lambda stage, *_: seen.update({stage: [*here(), *temporary.iterdir()]})
    )
    assert seen["Writing"] == [f".{name}.unfinished", "in.csv"]


@pytest.mark.parametrize("change", ["nothing", "input", "run", "bands", "options", "LFs"])
def test_only_the_same_export_resumes(project, computed, change, tmp_path):
    def interrupt(stage, done, total):
        if stage == "Writing":
            raise KeyboardInterrupt

    export = project.votes_file if change == "LFs" else project.predict_file
    with pytest.raises(KeyboardInterrupt):
        export("in.csv", "out.csv", progress=interrupt)
    source, run = tmp_path / "here/in.csv", project.run().folder
    if change == "input":  # of the same size and age
        before = source.stat()
        source.write_bytes(source.read_bytes().replace(b"29", b"92"))
        os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns))
    elif change == "run":
        Run(run).manifest.model_copy(update={"id": "other"}).write(run)
        export = Project(project.root).predict_file
    elif change == "bands":
        edit_settings(project.root, {("tasks", "toxic", "bands"): {"precision": 0.6}})
    elif change == "LFs":
        (project.root / INSULT).write_text('kind = "regex"\nlabel = "toxic"\npattern = "Danke"\n')
    computed.clear()
    export("in.csv", "out.csv", keep_columns=change == "options")
    assert len(computed) == (0 if change == "nothing" else 8)
    assert here() == ["in.csv", "out.csv"]
