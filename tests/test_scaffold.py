import subprocess
import tomllib
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from workbench.cli.init import init
from workbench.config import Settings
from workbench.data.loading import load_split
from workbench.data.plan import Plan
from workbench.errors import WorkbenchError
from workbench.scaffold import create_from_file, create_from_public_set, create_from_sample


@pytest.fixture
def root(tmp_path):
    return tmp_path / "project"


@pytest.fixture
def comments(tmp_path):
    """Twenty comments on as many days, in threads of two. Every fourth is rude."""
    rows = [
        f"{n:03};Das ist der Kommentar {n};{'civil' if n % 4 else 'rude'};{n % 2};{n}.05.2024;{(n + 1) // 2}"
        for n in range(1, 21)
    ]
    path = tmp_path / "Export [Mai].csv"
    path.write_text("\n".join(["ID;Kommentar;Ton (final);odd;day;thread", *rows]))
    return path


def contents(folder: Path) -> dict[str, bytes]:
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def lfs(root: Path, task: str) -> dict[str, dict[str, object]]:
    return {
        path.stem: tomllib.loads(path.read_text("utf-8")) for path in (root / "labeling_functions" / task).iterdir()
    }


def test_the_sample_project_has_gold_labels_and_lfs_for_each_task(root):
    settings = create_from_sample(root)
    assert list(settings.tasks) == ["toxic", "engaging", "fact"]
    for name, gold in load_split(root, settings, "train").gold.items():
        assert set(gold) == {0, 1}
        assert {lf["label"] for lf in lfs(root, name).values()} == set(settings.task(name).labels)


def test_a_public_set_gets_its_tasks_credit_and_starters(root, tmp_path):
    for name in ("training", "test"):
        (tmp_path / f"germeval2018.{name}.txt").write_text('"Na, du\tOTHER\tOTHER\nDepp, du"\tOFFENSE\tINSULT\n')
    split = load_split(root, create_from_public_set(root, "germeval2018", tmp_path), "test")
    assert (split.gold["toxic"].tolist(), split.rows.columns.columns) == ([0, 1], ["text"])
    assert "Wiegand" in (root / "data" / "README.md").read_text("utf-8")
    assert lfs(root, "toxic")["insults"]["label"] == "toxic"


def test_columns_labels_and_language_are_guessed_from_the_users_file(root, comments):
    settings = create_from_file(root, Plan(comments, gold_columns=("ton (final)", "odd")))
    assert (settings.language, settings.data.text, settings.data.id) == ("de", "Kommentar", "ID")
    assert {name: task.labels for name, task in settings.tasks.items()} == {
        "Ton_final": ["civil", "rude"],
        "odd": ["0", "1"],
    }
    comments.unlink()
    assert load_split(root, settings, "train").gold["Ton_final"].tolist() == [0, 0, 0, 1] * 5


@pytest.mark.parametrize(("language", "lexicon"), [("de", "vulgarity.txt"), ("en", "profanity.txt")])
def test_starters_vote_the_users_labels_and_bring_only_their_lexicons(root, comments, language, lexicon):
    create_from_file(
        root, Plan(comments, gold_columns=("Ton (final)",), task="ton", starter="toxic", language=language)
    )
    starters = lfs(root, "ton")
    assert (starters["insults"]["label"], starters["thanks"]["label"]) == ("rude", "civil")
    assert lexicon in contents(root / "lexicons")
    assert set(contents(root / "lexicons")) == {lf["lexicon"] for lf in starters.values() if "lexicon" in lf}


def test_the_frozen_test_split_holds_the_latest_whole_threads(root, comments):
    settings = create_from_file(root, Plan(comments, time="day", group="thread", test_share=0.22))
    assert load_split(root, settings, "test").rows.ids.to_list() == ["017", "018", "019", "020"]
    assert len(load_split(root, settings, "train").rows) == 16


def test_git_tracks_the_work_but_not_the_users_data(root, comments):
    create_from_file(root, Plan(comments))

    def git(*arguments: str) -> list[str]:
        return subprocess.run(["git", *arguments], cwd=root, capture_output=True, text=True).stdout.splitlines()

    git("init")
    private = [f"data/{comments.name}", "runs/1/run.json", ".workbench/votes"]
    assert git("check-ignore", *private, "workbench.toml", "gold/toxic.jsonl") == private
    assert git("check-attr", "merge", "gold/toxic.jsonl") == ["gold/toxic.jsonl: merge: union"]


def test_a_project_can_be_made_in_the_folder_that_holds_the_data(comments, tmp_path):
    (tmp_path / ".gitignore").write_text("mine\n")
    create_from_file(tmp_path, Plan(comments))
    assert set(contents(tmp_path)) == {
        ".gitattributes",
        ".github/workflows/labeling-functions.yml",
        ".gitignore",
        "workbench.toml",
        comments.name,
        f"data/{comments.name}",
    }
    assert (tmp_path / ".gitignore").read_text().startswith("mine\n.workbench/\n")


@pytest.mark.parametrize("name", ["workbench.toml", "lexicons/insults.txt"])
def test_nothing_is_overwritten(root, name):
    (root / "lexicons").mkdir(parents=True)
    (root / name).write_text("mine")
    with pytest.raises(WorkbenchError, match=r"ame a new folder"):
        create_from_sample(root)
    assert contents(root) == {name: b"mine"}


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"text": "body"}, r'Export \[Mai\].csv: has no column "body"'),
        ({"gold_columns": ("ID",)}, "too many different values"),
        ({"id": "thread"}, 'the id "1" is repeated'),
        ({"time": "Ton (final)"}, '"civil" in row 1 .* is no time'),
        ({"starter": "toxic", "language": "fr"}, 'no "toxic" starters in "fr"'),
        ({"starter": "toxic", "labels": ("a", "b", "c")}, "needs a task with two labels"),
        ({"task": "../up"}, "cannot name a task"),
        ({"test_share": 20}, "between 0 and 1"),
    ],
)
def test_a_failure_is_explained_and_leaves_nothing(root, comments, tmp_path, choices, message):
    with pytest.raises(WorkbenchError, match=message):
        create_from_file(root, Plan(comments, **choices))
    assert list(tmp_path.iterdir()) == [comments]


def test_of_two_likely_text_columns_one_has_to_be_named(root, comments):
    comments.write_text("frage,antwort\nWie geht es dir heute,Mir geht es sehr gut\n")
    with pytest.raises(WorkbenchError, match=r'"frage" or "antwort". Name one with --text'):
        create_from_file(root, Plan(comments))


def test_the_command_makes_a_task_without_gold_and_says_what_it_chose(root, comments):
    (app := typer.Typer()).command()(init)
    result = CliRunner().invoke(app, [str(root), "--data", str(comments), "--task", "spam", "--labels", "ham, spam"])
    assert "Task spam: ham, spam (flagged); no gold labels" in result.stdout
    assert Settings.load(root).task("spam").labels == ["ham", "spam"]
