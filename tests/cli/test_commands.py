import csv
import json
import subprocess
import sys

import pytest


def read(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_from_init_to_explained_csv(workbench, tmp_path):
    root, out = tmp_path / "new", tmp_path / "out.csv"
    (tmp_path / "in.csv").write_text("id;Kommentar\n007;Hau ab, du Idiot!!!\n8;Vielen Dank.\n", encoding="cp1252")
    assert workbench("init", root).code == 0
    assert workbench("-C", root, "train", "--recipe", "quick").code == 0
    assert workbench("-C", root, "predict", tmp_path / "in.csv", "-o", out, "--text", "kommentar").code == 0
    assert [(row["id"], row["toxic"]) for row in read(out)] == [("007", "toxic"), ("8", "ok")]
    assert workbench("-C", root, "votes", tmp_path / "in.csv", "-o", out, "--text", "Kommentar").code == 0
    assert [row["toxic/exclamation_marks"] for row in read(out)] == ["toxic", ""]


def test_lfs_lists_statistics(workbench, sample):
    loud = [row for row in read(sample.root / "data/sample.csv") if "!!!" in row["text"]]
    listed = {lf["name"]: lf for lf in json.loads(workbench("-C", sample.root, "lfs", "--json").out)}
    assert listed["exclamation_marks"]["coverage"] == len(loud) / 400
    assert listed["exclamation_marks"]["precision"] == sum(row["toxic"] == "toxic" for row in loud) / len(loud)
    assert f"{100 * len(loud) / 400:.1f}" in workbench("-C", sample.root, "lfs").out


def test_use_pins_the_run_that_evaluate_scores(workbench, trained):
    runs = json.loads(workbench("-C", trained.root, "runs", "--json").out)
    assert {run["recipe"]: run["current"] for run in runs} == {"full": False, "quick": True}
    full = next(run["id"] for run in runs if run["recipe"] == "full")
    workbench("-C", trained.root, "use", full)
    assert "pinned" in workbench("-C", trained.root, "runs").out
    summary = json.loads(workbench("-C", trained.root, "evaluate", "--json").out)
    assert summary["run"] == full
    assert list(summary["tasks"]["fact"]["scores"]) == ["stack", "label_model", "svc", "bert", "vote", "no_lfs"]
    assert (
        f"{100 * summary['tasks']['fact']['scores']['svc']['macro_f1']:.1f}"
        in workbench("-C", trained.root, "evaluate").out
    )


def test_explain_prints_the_text_as_typed_and_says_when_lfs_changed(workbench, trained):
    (trained.root / "labeling_functions/toxic/insults.toml").unlink()
    outcome = workbench("-C", trained.root, "explain", "[bold]Idiot[/x] :smile: \x1b[2J \udcff")
    assert "[bold]Idiot[/x] :smile: \ufffd[2J" in outcome.out
    assert "lf:insults" in outcome.out
    assert 'LFs have changed since this run, which uses its own copy: "toxic/insults"' in outcome.err


def test_recipes_need_no_project(workbench, tmp_path):
    listed = json.loads(workbench("-C", tmp_path, "recipes", "--json").out)
    assert [recipe["name"] for recipe in listed[:5]] == ["label-model", "quick", "fast", "full", "best"]
    assert [recipe["name"] for recipe in listed if "error" in recipe] == []
    assert listed[1]["cpu_seconds"] == 0 < listed[2]["cpu_seconds"] < listed[3]["cpu_seconds"]


def test_the_cost_of_a_recipe_is_for_the_projects_rows(workbench, make_project):
    root = make_project({}).root

    def cost():
        (full,) = json.loads(workbench("-C", root, "recipes", "full", "--json").out)
        return full["rows"], full["cpu_seconds"]

    rows, seconds = cost()  # its data is missing
    (root / "data.csv").write_text("text,gold\n" + "ja,ok\n" * 2 * rows)
    assert cost() == (2 * rows, pytest.approx(2 * seconds))


def test_a_broken_recipe_hides_no_other(workbench, make_project):
    mine = 'paper = "[b]A paper"\nsubstitutes = ["No encoder"]\n'
    root = make_project({"recipes/broken.toml": "[", "recipes/mine.toml": mine}).root
    listed = workbench("-C", root, "recipes").out
    assert all(words in listed for words in ("quick", "mine", "recipes/broken.toml: not valid TOML"))
    assert workbench("-C", root, "recipes", "broken").code == 2
    shown = workbench("-C", root, "recipes", "mine").out
    assert "Paper: [b]A paper" in shown
    assert "- No encoder" in shown


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "--recipe", "quik"], '"quik" is not a recipe. Use "label-model", "quick"'),
        (["recipes", "quik"], '"quik" is not a recipe'),
        (["use", "nothing"], 'There is no run "nothing"'),
        (["evaluate", "--split", "test"], "there is no test split"),
        (["evaluate", "--split", "train"], '"train" cannot be scored'),
        (["predict", "data/sample.csv", "-o", "x" * 300 + ".csv"], "cannot be written"),
        (["predict", "absent.csv", "-o", "out.csv"], "absent.csv"),
        (["predict", "data/sample.csv", "-o", "data/sample.csv"], "data/sample.csv"),
        (["predict", "data/sample.csv", "-o", "out.doc"], ".csv"),
        (["votes", "data/sample.csv", "-o", "out.csv", "--text", "body"], '"body"'),
    ],
)
def test_bad_input_exits_2_with_one_message(workbench, trained, monkeypatch, arguments, message):
    monkeypatch.chdir(trained.root)
    outcome = workbench(*arguments)
    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert message in outcome.err


def test_an_export_never_replaces_the_projects_own_data(workbench, trained, tmp_path):
    data = trained.root / "data/sample.csv"
    before = data.read_bytes()
    (tmp_path / "in.csv").write_text("text\nHallo\n")
    assert [
        workbench("-C", trained.root, name, tmp_path / "in.csv", "-o", data).code for name in ("votes", "predict")
    ] == [2, 2]
    assert data.read_bytes() == before


@pytest.mark.parametrize("command", ["--help", "lfs"])
def test_light_commands_load_no_heavy_library(sample, command):
    blocked = "import sys; sys.modules.update(torch=None, transformers=None, streamlit=None, sklearn=None)"
    code = f"{blocked}; from workbench.cli.main import main; main()"
    assert subprocess.run([sys.executable, "-c", code, "-C", sample.root, command], capture_output=True).returncode == 0
