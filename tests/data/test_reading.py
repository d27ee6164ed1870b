import gzip
import json
import uuid
import zipfile
from datetime import date
from pathlib import Path

import polars as pl
import pytest
from xlsxwriter import Workbook

from workbench.config import Layout
from workbench.data import limits
from workbench.data.reading import read_table
from workbench.errors import WorkbenchError

SHARED = Path(__file__).parents[3] / "shared" / "data"
RECORDS = [{"id": 1234567890123456789, "text": "Grüße", "label": 1.0}, {"id": "007", "text": "null", "label": None}]
ROWS = [("1234567890123456789", "Grüße", "1"), ("007", "null", "")]
NAMES = ["id", "text", "label"]
JSON_FORMS = {
    "list": json.dumps(RECORDS, indent=2),
    "lines": "\r\n\r\n".join(map(json.dumps, RECORDS)),
    "answer of an API": json.dumps({"data": RECORDS, "users": [{"name": "a"}], "meta": {"count": 2}}),
    "a page a line": "\n".join(json.dumps({"data": [record]}) for record in RECORDS),
    "lists by column": json.dumps({name: [record[name] for record in RECORDS] for name in NAMES}),
    "pandas columns": json.dumps({name: dict(enumerate(record[name] for record in RECORDS)) for name in NAMES}),
    "pandas split": json.dumps({"columns": NAMES, "data": [list(record.values()) for record in RECORDS]}),
    "by id": json.dumps({r["id"]: {"text": r["text"], "label": r["label"]} for r in RECORDS}),
}


def workbook(path: Path, **sheets: list[list[object]]) -> Path:
    with Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return path


@pytest.mark.parametrize("key", ["text", None])
@pytest.mark.parametrize("form", JSON_FORMS)
def test_json_of_any_usual_shape_gives_the_same_rows(saved, form, key):
    table = read_table(saved(JSON_FORMS[form], "a.json"), key=key)
    assert (table.columns, table.rows()) == (NAMES, ROWS)


def test_json_rows_may_nest_differ_and_hold_half_an_emoji(saved):
    content = '{"text": "Ha \\ud83d", "user": {"name": "a"}}\n{"replies": [{"text": "b"}], "ok": true}\n'
    assert read_table(saved(content, "a.jsonl"), key="text").to_dicts() == [
        {"text": "Ha \ufffd", "user.name": "a", "replies": "", "ok": ""},
        {"text": "", "user.name": "", "replies": '[{"text": "b"}]', "ok": "true"},
    ]


def test_parquet_values_read_as_a_csv_would_spell_them(tmp_path):
    row = {"id": 1234567890123456789, "text": None, "a": 1.0, "b": 0.25, "on": date(2024, 5, 1), "u": {"n": [1]}}
    pl.DataFrame([row]).write_parquet(path := tmp_path / "a[1].parquet")
    assert read_table(path).to_dicts() == [
        {"id": "1234567890123456789", "text": "", "a": "1", "b": "0.25", "on": "2024-05-01", "u.n": "[1]"}
    ]


def test_a_workbook_may_have_a_cover_a_title_and_empty_rows(tmp_path):
    rows = [["Mai"], [], ["id", "Text ", None, "label"], ["007", 123, None, True], [], [8, "NA", None, 0.0]]
    table = read_table(workbook(tmp_path / "a.xlsx", Cover=[["Stand: Mai"]], Empty=[], Data=rows), key="text")
    assert (table.columns, table.rows()) == (["id", "Text", "label"], [("007", "123", "true"), ("8", "NA", "0")])


def test_of_two_sheets_with_texts_one_has_to_be_named(tmp_path):
    path = workbook(tmp_path / "a.xlsx", May=[["text"], ["a"]], June=[["text"], ["b"]])
    with pytest.raises(WorkbenchError, match=r'"May" and "June".*sheet = '):
        read_table(path)
    assert read_table(path, Layout(sheet="june")).rows() == [("b",)]


def test_what_a_spreadsheet_has_lost_is_noted(tmp_path, caplog):
    with Workbook(path := tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["id", "1234567890123456789", 1234567890123456789])
        sheet.write_column(0, 1, ["text", "a"])
        sheet.write_formula(2, 1, "=-nein", None, "#NAME?")
    assert read_table(path).row(0) == ("1234567890123456789", "a")
    assert "row 3 has a number of more than 15 digits" in caplog.text
    assert "read as empty, the first in row 3" in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", " \n", "is empty"),
        ("a.json", "", "is empty"),
        ("a.pdf", "text\na\n", r'Use "\.csv"'),
        ("a.xlsx", "text\na\n", "no workbook"),
        ("a.parquet", "text\na\n", "no Parquet file"),
        ("a.csv.gz", gzip.compress(b"text\na\n")[:-9], "cut off"),
        ("a.csv", "text\na\n".encode("utf-16-le"), "encoding = "),
        ("a.jsonl", '{"text": "a"}\n{"text": "b"}\n{"text": "c\n', "line 3 is not valid JSON"),
        ("a.json", "[" * 100_000, "too deeply nested"),
        ("a.csv", "text" + ",a" * 20_000 + "\n", "limit of 20,000 columns"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_broken_file_is_refused_by_name(saved, name, content, message):
    with pytest.raises(WorkbenchError, match=f"{name}: .*{message}"):
        read_table(saved(content, name), key="text")


def test_a_stray_value_in_a_sheets_far_corner_is_refused_but_formatting_there_is_not(tmp_path):
    for name, value in {"formatted": None, "stray": "x"}.items():
        with Workbook(tmp_path / f"{name}.xlsx") as book:
            sheet = book.add_worksheet()
            sheet.write_column("A1", ["text", "a"])
            sheet.write("XFD1048576", value, book.add_format({"bold": True}))
    assert read_table(tmp_path / "formatted.xlsx").rows() == [("a",)]
    with pytest.raises(WorkbenchError, match="up to XFD1048576"):
        read_table(tmp_path / "stray.xlsx")


def test_a_file_over_the_limit_is_refused_unread(tmp_path):
    with (path := tmp_path / "a.csv").open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    with pytest.raises(WorkbenchError, match="limit of 8 GB"):
        read_table(path)


def test_files_that_unpack_out_of_all_proportion_are_refused(saved, tmp_path):
    with pytest.raises(WorkbenchError, match="unpacks to more than 200 MB"):
        read_table(saved(gzip.compress(b"a" * 10**7) * 30, "a.csv.gz"))
    with zipfile.ZipFile(path := tmp_path / "a.xlsx", "w") as archive:
        archive.writestr("xl/sharedStrings.xml", "a")
        archive.getinfo("xl/sharedStrings.xml").file_size = 10**9
    with pytest.raises(WorkbenchError, match="unpacks to more than 200 MB"):
        read_table(path)


@pytest.mark.skipif(not SHARED.is_dir(), reason="the public data sets are not beside the repository")
@pytest.mark.parametrize(
    ("pattern", "columns", "counts"),
    [
        ("germeval2021/*.csv", None, [944, 3244]),
        ("germeval2018/*.txt", ("text", "coarse", "fine"), [3532, 5009]),
        ("olid/*.tsv", None, [13240, 860]),
        ("olid/*.csv", ("id", "label"), [860]),
        ("offenseval2020/*.tsv", None, [3887]),
        ("offenseval2020/*.csv", ("id", "label"), [3887]),
        ("hatecheck/*.csv", None, [3645, 3728]),
        ("wrench_youtube/*.csv", None, [120, 250, 1586]),
        ("wrench_sms/*.csv", None, [500, 500, 4571]),
        ("wrench_trec/*.csv", None, [500, 500, 4965]),
    ],
)
def test_public_files_have_their_published_row_counts(pattern, columns, counts):
    assert [len(read_table(path, Layout(columns=columns))) for path in sorted(SHARED.glob(pattern))] == counts


def test_parquet_columns_of_unusual_types_read_as_their_text(tmp_path):
    import pandas as pd

    key = uuid.UUID(int=7)
    odd = {"month": pd.period_range("2020", periods=1), "bin": pd.interval_range(0, 1)}
    pd.DataFrame({"id": [key], "time": pd.to_datetime(["2020-01-01T00:00+05:30"]), **odd}).to_parquet(
        tmp_path / "a.parquet"
    )
    assert read_table(tmp_path / "a.parquet").row(0)[:2] == (str(key), "2020-01-01 00:00:00+05:30")


def test_records_may_spell_the_text_key_differently(saved, caplog):
    path = saved('{"id":1,"text":"a"}\n{"id":2,"Text":"b"}\n{"id":3,"full_text":"c"}', "comments.jsonl")
    assert read_table(path, key="text")["text"].to_list() == ["a", "b", ""]
    assert '1 of the records have nothing under "text", first number 3' in caplog.text


@pytest.mark.parametrize("half", [b"\xed\xa0\xbd", b"\xf0\x9f", b"\xf0\x9f\x98"])
@pytest.mark.parametrize("word", ["schön", "nice"])
def test_half_an_emoji_does_not_garble_a_small_file(saved, word, half):
    text = read_table(saved(f"id,text\n1,{word} ".encode() + half + b"\n"), key="text")["text"][0]
    assert text.rstrip("\ufffd") == f"{word} "


def test_a_header_is_not_taken_for_a_row_where_columns_are_set(saved):
    table = read_table(saved("id,comment,x\n1,hallo,2\n"), Layout(columns=("text", "coarse", "fine")), "text")
    assert table.to_dicts() == [{"id": "1", "comment": "hallo", "x": "2"}]
