import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest

from workbench import Project, Run, WorkbenchError

FRAME = pd.DataFrame({"text": ["Du Idiot!!!", "Laut Studie sind es 30 Prozent.", ""]})


def full_run(project):
    return project.run(next(name for name in project.runs.ids() if "full" in name))


def test_a_copied_run_predicts_the_same_after_the_project_is_gone(trained, tmp_path):
    run = full_run(trained)
    before = run.predict(FRAME)
    shutil.copytree(run.folder, tmp_path / "elsewhere")
    shutil.rmtree(trained.root)
    pd.testing.assert_frame_equal(Run(tmp_path / "elsewhere").predict(FRAME), before)


def test_the_same_inputs_and_seed_give_the_same_files(trained):
    assert full_run(trained).manifest.files == trained.train("full").manifest.files


def test_a_run_holds_no_pickle_and_says_what_it_was_made_from(trained):
    manifest = full_run(trained).manifest
    assert {Path(name).suffix for name in manifest.files} == {".json", ".safetensors", ".toml", ".txt"}
    assert (manifest.rows, manifest.seed, manifest.members) == (400, 0, ["svc", "bert"])
    assert manifest.label_models["toxic"] == "snorkel"

    git = ["git", "-C", trained.root, "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    subprocess.run([*git, "init", "-q"], check=True)
    subprocess.run([*git, "commit", "-q", "--allow-empty", "-m", "Start"], check=True)
    with (trained.root / "data/sample.csv").open("a", encoding="utf-8") as file:
        file.write("401,Neu,ok,other,other\n")
    later = trained.train("label-model").manifest
    assert later.git_commit == subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()
    assert later.data_hash != manifest.data_hash


def test_a_run_notices_lfs_that_changed_through_a_lexicon(trained):
    assert trained.changed_since(trained.run()) == []
    (trained.root / "lexicons/insults.txt").write_text("anders")
    assert trained.changed_since(trained.run()) == ["toxic/insults"]


def test_lfs_that_a_recipe_does_not_use_have_not_changed_since_its_run(sample):
    (sample.root / "recipes").mkdir()
    (sample.root / "recipes/alone.toml").write_text("lfs = false\n[members.svc]\n")
    assert sample.changed_since(sample.train("alone")) == []


def test_the_current_run_is_the_pinned_or_else_the_newest(trained):
    full = full_run(trained).id
    (trained.runs.folder / "notes").mkdir()
    assert trained.run().manifest.recipe == "quick"
    trained.runs.pin(full)
    newest = trained.train("label-model").id
    assert trained.run().id == full
    trained.runs.pin("newest")
    assert trained.run().id == newest


@pytest.mark.parametrize("file", ["run.json", "stack.json", "svc/weights.safetensors", "lexicons/insults.txt"])
def test_a_damaged_run_is_refused_by_name(trained, file):
    name = trained.runs.current()
    path = trained.runs.path() / file
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(WorkbenchError, match=f'"{name}" is damaged: its {file}'):
        trained.run(name)


def test_a_run_cannot_name_a_file_outside_its_folder(trained):
    path = trained.runs.path() / "run.json"
    manifest = json.loads(path.read_bytes())
    manifest["files"]["../../workbench.toml"] = manifest["files"]["workbench.toml"]
    path.write_text(json.dumps(manifest))
    with pytest.raises(WorkbenchError, match="damaged"):
        trained.run()


def test_an_lf_added_to_a_run_is_refused(trained):
    (trained.runs.path() / "labeling_functions/toxic/extra.py").write_text("")
    with pytest.raises(WorkbenchError, match=r"damaged: its labeling_functions/toxic/extra\.py"):
        trained.run()


def test_a_copied_run_needs_no_project_on_the_command_line(trained, workbench, tmp_path):
    copy = shutil.copytree(trained.runs.path(), tmp_path / "copy")
    assert "toxic: toxic" in workbench("-C", tmp_path, "explain", "Du Idiot!!!", "--run", copy).out


def test_a_run_of_a_newer_format_is_refused_by_name(trained):
    path = trained.runs.path() / "run.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 2}))
    with pytest.raises(WorkbenchError, match=f'"{path.parent.name}" is from a newer release'):
        trained.run(path.parent.name)


def test_a_stored_run_of_format_1_predicts_as_it_did():
    fixtures = Path(__file__).parent / "fixtures"
    expected = pd.read_json(fixtures / "format-1-predictions.jsonl", lines=True)
    predictions = Run(fixtures / "format-1").predict(expected[["text"]])
    assert predictions["toxic"].tolist() == expected["toxic"].tolist()
    assert predictions["toxic_p_toxic"].tolist() == pytest.approx(expected["toxic_p_toxic"].tolist(), abs=0.01)


def test_a_kill_while_a_run_is_saved_leaves_the_old_runs_and_no_litter(trained):
    before, current = trained.runs.ids(), trained.runs.current()
    code = """
import sys, time, workbench, workbench.runs.manifest as manifest
manifest.Manifest.write = lambda *_: time.sleep(600)  # holds the moment, so that the kill surely meets it
workbench.Project(sys.argv[1]).train("quick")
"""
    process = subprocess.Popen([sys.executable, "-c", code, trained.root])
    while process.poll() is None and not list(trained.runs.folder.glob(".*/stack.json")):
        time.sleep(0.01)
    process.kill()
    assert process.wait() == -9
    project = Project(trained.root)
    assert (project.runs.ids(), project.run().id) == (before, current)
    new = project.train("label-model").id
    assert sorted(path.name for path in project.runs.folder.iterdir() if path.is_dir()) == sorted([*before, new])


@pytest.mark.parametrize("recipe", ["quick", "full"])
def test_a_full_disk_is_a_message_and_leaves_no_half_run(trained, workbench, recipe):
    resource = pytest.importorskip("resource")
    before = sorted(trained.runs.folder.iterdir())
    largest = max(
        path.stat().st_size for path in full_run(trained).folder.glob("svc/*" if recipe == "quick" else "bert/*")
    )
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (largest - 100, limits[1]))
    try:
        outcome = workbench("-C", trained.root, "train", "--recipe", recipe)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert outcome.code == 2
    assert "cannot be written" in outcome.err
    assert sorted(trained.runs.folder.iterdir()) == before
