import numpy as np
import pandas as pd
import pytest

from workbench.data.loading import frame_rows, load_split, read_input, read_rows, split_files
from workbench.errors import WorkbenchError


def test_several_files_make_one_split_whatever_their_form(saved, configured, tmp_path):
    second = saved('{"TEXT": "c", "Id": "007", "author": "x"}\n', "parts/b.jsonl")
    first = saved("id;text;Label\n1;a;1\n2;b;\n", "parts/a.csv")
    saved("", "parts/~$a.xlsx")
    settings = configured(train=["parts\\*", "parts/a.csv"], id="id")
    split = load_split(tmp_path, settings, "train")
    assert split.rows.columns.to_dict(as_series=False) == {
        "id": ["1", "2", "007"],
        "text": ["a", "b", "c"],
        "author": ["", "", "x"],
    }
    assert split.gold["toxic"].tolist() == [1, -1, -1]
    assert split_files(tmp_path, settings, "train") == [first, second]


def test_a_name_that_looks_like_a_glob_is_taken_as_it_is(saved, configured, tmp_path):
    saved("text,label\na,0\n", "[old]/a[1].csv")
    saved("text,label\nb,0\n", "[old]/a1.csv")
    rows = load_split(tmp_path / "[old]", configured(train="a[1].csv"), "train").rows
    assert (rows.ids.to_list(), rows.texts.original.to_list()) == (["1"], ["a"])


@pytest.mark.parametrize("labels", ["3,1\n1,0\n9,1\n", "Label;ID\n1;3\n0;1\n1;9\n"])
def test_labels_in_a_second_file_are_joined_by_id(saved, configured, tmp_path, labels, caplog):
    files = [saved("id\ttext\n1\ta\n2\tb\n3\tc\n", "test.tsv"), saved(labels, "labels.csv")]
    settings = configured(id="id", test="test.tsv", test_labels="labels.csv")
    assert load_split(tmp_path, settings, "test").gold["toxic"].tolist() == [0, -1, 1]
    assert split_files(tmp_path, settings, "test") == files
    assert 'such as "9"' in caplog.text


def test_one_split_may_come_without_the_gold_column(saved, configured, tmp_path):
    saved("text\na\n")
    saved("text,label\nb,1\n", "dev.csv")
    assert load_split(tmp_path, configured(dev="dev.csv"), "train").gold["toxic"].tolist() == [-1]


@pytest.mark.parametrize(
    ("content", "data", "message"),
    [
        ("id,text,label\n1,a,0\n2,b,0\n1,c,0\n", {"id": "id"}, r'row 3: the id "1" is repeated from .*row 1'),
        ("id,text,label\n1,a,0\n,b,0\n", {"id": "id"}, r'row 2: the id in "id" is blank'),
        ("text,label\na,0\n", {"id": "nr"}, r'no column "nr".*remove id'),
        ("body,label\na,0\n", {}, r'no column "text", only "body" and "label".*--text'),
        ("text,lable\na,0\n", {}, r'no column "label".*\[tasks.toxic\]'),
        ("text,label\na,0\nb,2\n", {}, r'comments.csv: "2" in row 2 of the column "label"'),
        ("text,label\na,0\n", {"train": "gone/*.csv"}, r'train = "gone/\*.csv" matches no file'),
        ("text,label\n" + "a" * 1_000_001 + ",0\n", {}, "row 1 is longer than the limit of 1,000,000"),
    ],
    ids=range(8),
)
def test_a_fault_names_its_cause_and_place(saved, configured, tmp_path, content, data, message):
    saved(content)
    with pytest.raises(WorkbenchError, match=message):
        load_split(tmp_path, configured(**data), "train")


def test_a_split_that_is_not_set_up_says_how_to_add_it(configured, tmp_path):
    with pytest.raises(WorkbenchError, match=r"no dev split\. Add dev = "):
        load_split(tmp_path, configured(), "dev")


def test_new_rows_may_repeat_ids_and_never_show_gold(saved, configured):
    path, settings = saved("id,body,LABEL,label\n1,a,x,y\n1,,x,y\n"), configured(id="id")
    rows = read_rows(path, settings, "body")
    assert (rows.ids.to_list(), rows.texts.original.to_list()) == (["1", "1"], ["a", ""])
    assert rows.columns.columns == ["id", "body"]
    assert read_input(path, settings, "body").columns == ["id", "body", "LABEL", "label"]


def test_a_frame_may_hold_anything(configured):
    frame = pd.DataFrame(
        {
            "Text": pd.Series(["Ha \ud83d", None, 123, np.nan], dtype=object),
            "id": pd.array([1234567890123456789, 2, 3, None], dtype="Int64"),
            "vote": [1.0, np.nan, 0.0, 0.5],
            7: pd.Categorical(["a", None, "b", "a"]),
            "label": 1,
        }
    ).set_axis([9, 9, 2, 1])
    rows = frame_rows(frame, configured(id="id"))
    assert rows.texts.original.to_list() == ["Ha \ufffd", "", "123", ""]
    assert rows.ids.to_list() == ["1234567890123456789", "2", "3", ""]
    assert rows.columns.drop("Text", "id").to_dict(as_series=False) == {
        "vote": ["1", "", "0", "0.5"],
        "7": ["a", "", "b", "a"],
    }


def test_without_the_id_column_rows_count_from_one(configured):
    assert frame_rows(pd.DataFrame({"text": ["a", None]}), configured(id="id")).ids.to_list() == ["1", "2"]
    assert len(frame_rows(pd.DataFrame({"text": []}), configured())) == 0
