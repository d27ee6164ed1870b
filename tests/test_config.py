from pathlib import Path

import pytest

from workbench.config import Settings, edit_settings
from workbench.errors import WorkbenchError

FORMAT_1 = (Path(__file__).parent / "data" / "fixtures" / "workbench-format-1.toml").read_text()


@pytest.fixture
def path(tmp_path):
    (path := tmp_path / "workbench.toml").write_text(FORMAT_1)
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_format_1_still_opens_as_any_editor_saves_it(path, encoding):
    path.write_text(FORMAT_1, encoding, newline="\r\n")
    settings = Settings.load(path.parent)
    assert settings.data.train == ("data/2023-*.csv", "data/2024.xlsx")
    assert settings.data.test_labels == ("data/test-labels.csv",)
    assert settings.task("toxic").spellings == {"ok": "0", "toxic": "1"}
    assert settings.task("toxic").expected_shares == [0.75, 0.25]
    assert settings.task("topic").labels == ["politics", "sport", "other"]
    assert (settings.seed, settings.bert.epochs, settings.gold_columns) == (7, 2, ["Sub1_Toxic"])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 1", "format = 2", "newer release"),
        ("group =", "gruop =", 'unknown key "gruop". Use "group"'),
        ('"Sub1_Toxic"', '"Comment_ID"', "is the id column, so it cannot hold gold labels"),
        ('id = "comment_id"', "", "joined by id"),
        ('sheet = "Comments"', 'encoding = "german"', '"german" is no encoding'),
        ('"politics", "sport", ', "", "give 2 to 1000 labels"),
        ('"sport"', '"Other "', "spelled alike"),
        ("tasks.topic", 'tasks."../topic"', "cannot name a task"),
        ('"de"', "de", "not valid TOML"),
        ("[tasks.toxic]", "[tasks.toxic]\nbands = {}", "give a precision target"),
        ("[tasks.toxic]", "[tasks.toxic]\nbands.precision = 90", "less than 1"),
        ("[tasks.toxic]", "[tasks.toxic]\nbands = { review = 0.1, recall = 0.9 }", "Remove one"),
        ("[tasks.toxic]", "[tasks.toxic]\nbands = { review = 0.1, flagged = ['rude'] }", '"rude" is not a label'),
        ("[tasks.topic]", "[tasks.topic]\nbands.review = 0.1", "must say which labels to hide"),
        ("[tasks.toxic]", "[tasks.toxic_band]\nlabels = [0, 1]\n[tasks.toxic]\nbands.review = 0.1", "both export"),
    ],
)
def test_a_bad_setting_is_explained(path, old, new, message):
    path.write_text(FORMAT_1.replace(old, new))
    with pytest.raises(WorkbenchError, match=f"^workbench.toml: .*{message}"):
        Settings.load(path.parent)


def test_editing_keeps_comments(path):
    changes = {("data", "train"): "a.csv", ("data", "group"): None, ("tasks", "spam", "labels"): ["ham", "spam"]}
    assert edit_settings(path.parent, changes) == (settings := Settings.load(path.parent))
    assert (settings.data.train, settings.data.group) == (("a.csv",), None)
    assert list(settings.tasks) == ["toxic", "topic", "spam"]
    assert 'train = "a.csv" # both years' in path.read_text()
    assert "# What the moderators remove.\n[tasks.toxic]" in path.read_text()


def test_a_bad_edit_is_not_written(path):
    with pytest.raises(WorkbenchError, match="give 2 to"):
        edit_settings(path.parent, {("tasks", "topic", "labels"): ["one"]})
    assert path.read_text() == FORMAT_1
