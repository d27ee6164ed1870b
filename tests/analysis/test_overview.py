import pytest

from workbench.analysis.overview import shared_texts

SETTINGS = """[data]
train = "data.csv"
dev = "dev.csv"
test = "test.csv"
[tasks.toxic]
column = "gold"
labels = ["ok", "toxic"]
"""


@pytest.fixture
def project(make_project):
    return make_project(
        {
            "workbench.toml": SETTINGS,
            "data.csv": 'text,gold\nblöd,toxic\nblöd,ok\nblo\u0308d,\nja,ok\nja,ok\n"",ok\nein langer Satz,\n',
            "dev.csv": "text,gold\nnein,ok\n",
            "test.csv": "text,gold\nblo\u0308d,toxic\nblöd,toxic\nja,ok\n",
        }
    )


def test_texts_that_splits_share_count_once_in_any_normal_form(project):
    assert shared_texts(project.workspace) == {("train", "test"): 2}


def test_the_balance_leaves_out_the_test_labels(project):
    overview = project.overview("toxic")
    assert overview.rows == {"train": 7, "dev": 1, "test": 3}
    assert overview.balance == {"train": {"ok": 4, "toxic": 1}, "dev": {"ok": 1, "toxic": 0}}


def test_lengths_and_duplicates(project):
    overview = project.overview("toxic")
    lengths, duplicates = overview.lengths, overview.duplicates
    assert (lengths.median, lengths.longest, lengths.empty, lengths.histogram["rows"].sum()) == (4, 15, 1, 7)
    assert (duplicates.copies, duplicates.disputed, duplicates.commonest) == (3, 1, [("blöd", 3), ("ja", 2)])


def test_a_split_without_rows_has_an_overview(make_project):
    assert make_project({"data.csv": "text,gold\n"}).overview("toxic").lengths.longest == 0
