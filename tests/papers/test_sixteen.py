import json
import math
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from workbench import Run
from workbench.config import Settings
from workbench.runs.recipe import find_recipe, recipes

SIXTEEN = """ircologne tuw fhac fh-swf wlv-rit ur-iw-hnt dfki data-science-kitchen precog upappliedcl ait-fhstp
hunterspeechlab detox maxs ur-nlp xd""".split()  # noqa: SIM905
FRAME = pd.DataFrame({"text": ["Du Idiot!!! 🤬", "Laut https://example.org sind es 30 Prozent.", ""]})
COLUMNS = ["id", "text", "run"] + [
    task + suffix
    for task, first in (("toxic", "ok"), ("fact", "other"))
    for suffix in ("", f"_p_{first}", f"_p_{task}", "_reason", "_evidence")
]


@pytest.mark.parametrize("name", SIXTEEN)
def test_a_paper_recipe_trains_and_its_copy_exports_evidence_that_adds_up(small_sample, name, tmp_path):
    run = small_sample.train(name)
    copy = Run(shutil.move(run.folder, tmp_path / "copy"))
    predictions = copy.predict(FRAME)
    assert predictions.columns.tolist() == COLUMNS
    for task, first in (("toxic", "ok"), ("fact", "other")):
        for row in predictions.to_dict("records"):
            evidence, rival = json.loads(row[f"{task}_evidence"]), first if row[task] == task else task
            odds = row[f"{task}_p_{row[task]}"] / row[f"{task}_p_{rival}"]
            weights = {part["source"]: part["weight"] for part in evidence["parts"]}
            assert [source for source in weights if not source.startswith("lf:")] == ["combined"]
            assert evidence["base"] + sum(weights.values()) == pytest.approx(math.log(odds), abs=0.01)
    scored = copy.out_of_fold["toxic"].predicted
    assert {"stack", *find_recipe(tmp_path, name).members} <= scored.keys()
    assert {Path(file).suffix for file in copy.manifest.files} <= {".json", ".safetensors", ".skops", ".toml", ".txt"}
    assert bool(copy.lfs) == (name in ("ircologne", "tuw"))
    assert any("no related set" in note for note in copy.manifest.notes) == (name in ("dfki", "ait-fhstp", "detox"))


def test_each_cites_its_paper_and_fits_a_laptop(tmp_path):
    tasks = {name: {"labels": ["no", "yes"]} for name in "abc"}
    settings = Settings.parse({"language": "de", "data": {"train": "x.csv"}, "tasks": tasks}, "")
    cited = {recipe.name: recipe for recipe in recipes(tmp_path) if recipe.paper}
    assert sorted(cited) == sorted(SIXTEEN)
    assert all(recipe.description and recipe.substitutes for recipe in cited.values())
    minutes = {name: recipe.cpu_seconds(settings, 3244) / 60 for name, recipe in cited.items()}
    assert max(minutes.values()) < 75
    assert minutes["ircologne"] < 3
    assert minutes["fh-swf"] == pytest.approx(3 * (3 * 0.85 * 3244 / 7) / 60, rel=0.1)  # three tasks, three epochs


def test_listing_loads_no_heavy_library_and_everyday_recipes_no_paper(small_sample, tmp_path):
    code = """
import sys
from workbench import Project
from workbench.runs.recipe import EVERYDAY_RECIPES, find_recipe, recipes
import workbench.runs.run, workbench.runs.training

project = Project(sys.argv[1])
for name in EVERYDAY_RECIPES:
    find_recipe(project.root, name).in_project(project.root, project.settings)
assert not [name for name in sys.modules if name.startswith("workbench.papers")]
for recipe in recipes(project.root):
    recipe.cpu_seconds(project.settings, 1000), recipe.encoders(project.settings)
assert not {"torch", "sklearn", "transformers", "spacy", "skops", "nltk"} & sys.modules.keys()

for name in [name for name in sys.modules if name.startswith("workbench.papers")]:
    sys.modules[name] = None  # importing it now fails
project.train("quick").explain("Du Idiot!!!")
"""
    root = shutil.copytree(small_sample.root, tmp_path / "project", ignore=shutil.ignore_patterns("label*", "runs"))
    subprocess.run([sys.executable, "-c", code, root], check=True)
