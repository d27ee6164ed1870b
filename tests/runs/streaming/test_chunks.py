"""Exports in chunks of four rows: what must not depend on the chunks."""

import pandas as pd
import polars as pl
import pytest

from tests.runs.streaming.scene import NUMBERS, TEXTS, VOTES, here, read
from workbench import WorkbenchError
from workbench.text.tokens import Tokens


def test_chunks_give_what_the_whole_frame_gives(project, computed):
    assert project.predict_file("in.csv", "out.parquet") == 30
    whole = project.run().predict(pd.DataFrame({"text": TEXTS}))
    pd.testing.assert_frame_equal(pd.read_parquet("out.parquet"), whole, atol=1e-6)
    assert sorted(computed) == list(range(0, 30, 4))
    project.predict_file("in.csv", "out.csv")
    assert read("out.csv")["id"] == NUMBERS
    assert read("out.csv")["text"] == [text.replace("=", "'=") for text in TEXTS]
    assert here() == ["in.csv", "out.csv", "out.parquet"]


def test_an_encoder_gets_smaller_chunks_one_after_another(project, trained, computed, monkeypatch):
    monkeypatch.setattr("workbench.runs.work.CHUNK_ROWS", 100)
    full = next(name for name, manifest in trained.runs.manifests().items() if manifest.recipe == "full")
    trained.predict_file("in.csv", "out.csv", full)
    assert (computed, read("out.csv")["id"]) == ([0, 10, 20], NUMBERS)


def test_long_texts_make_smaller_chunks(project, computed, monkeypatch):
    monkeypatch.setattr("workbench.data.chunks.CHUNK_BYTES", 100)
    pl.DataFrame({"text": ["a" * size for size in (60, 60, 500, 1, 1, 1, 1, 1)]}).write_csv("in.csv")
    assert project.votes_file("in.csv", "out.csv") == 8
    assert sorted(computed) == [0, 1, 2, 3, 7]


def test_many_lfs_and_labels_make_smaller_chunks(project, computed, monkeypatch):
    monkeypatch.setattr("workbench.runs.work._CHUNK_CELLS", 12)  # two LFs and two labels
    project.votes_file("in.csv", "out.csv")
    assert sorted(computed) == list(range(0, 30, 3))


def test_one_chunk_goes_straight_to_the_output(project, monkeypatch, tmp_path):
    monkeypatch.setattr("workbench.runs.work.CHUNK_ROWS", 30)
    monkeypatch.setattr("workbench.data.writing.ParquetWriter", None)
    monkeypatch.setattr("workbench.files.guess_bytes", None)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "here"))
    assert project.votes_file("~/in.csv", "~/out.csv", excel=True) == 30
    assert (tmp_path / "here/out.csv").read_text("utf-8").startswith('\ufeffid;toxic/insult;toxic/loud\n"1";"toxic";\n')
    assert here() == ["in.csv", "out.csv"]


def test_each_text_is_tokenised_once(project, monkeypatch):
    monkeypatch.undo()
    sizes, real = [], Tokens.__init__
    pl.DataFrame({"text": ["ja"] * 26_000}).write_csv(source := project.root / "in.csv")
    monkeypatch.setattr(Tokens, "__init__", lambda own, texts: sizes.append((texts == "ja").sum()) or real(own, texts))
    project.predict_file(source, project.root / "out.parquet")
    assert sum(sizes) == 26_000


def test_kept_columns_have_one_type_and_ids_may_repeat(project):
    last = {"id": "1", "whole": "-2", "decimal": "0.5", "code": "007", "late": "3"}
    table = pl.DataFrame({name: [*(["" if name == "late" else "1"] * 29), cell] for name, cell in last.items()})
    table.with_columns(text=pl.Series(TEXTS)).write_csv("in.csv")
    project.predict_file("in.csv", "out.parquet", keep_columns=True)
    out = pl.read_parquet("out.parquet")
    assert out.columns[-5:] == ["toxic_evidence", "whole", "decimal", "code", "late"]
    assert out.select(*last)[[0, -1]].rows() == [("1", 1, 1.0, "1", None), ("1", -2, 0.5, "007", 3)]


def test_python_lfs_see_the_types_of_the_whole_file_and_fail_on_its_rows(project):
    (project.root / "labeling_functions/toxic/own.py").write_text(
        "from snorkel.labeling import labeling_function\n"
        "@labeling_function()\ndef coded(x):\n    return int(isinstance(x.code, str)) // x.share\n"
    )
    table = pl.DataFrame({"text": TEXTS, "code": ["1"] * 29 + ["007"], "share": 1})
    table.write_csv("in.csv")
    project.votes_file("in.csv", "out.csv")
    assert read("out.csv")["toxic/coded"] == ["toxic"] * 30
    table.with_columns(share=pl.Series([1] * 9 + [0] * 21)).write_csv("in.csv")
    with pytest.raises(WorkbenchError, match=r"in\.csv: .* failed on row 10 .*finished parts are kept"):
        project.votes_file("in.csv", "out.csv")


def test_errors_name_the_row_in_the_file(project, computed):
    pl.DataFrame({"text": [*TEXTS, "a" * 1_000_001]}).write_csv("long.csv")
    with pytest.raises(WorkbenchError, match=r"long\.csv: the text in row 31 is longer"):
        project.votes_file("long.csv", "out.csv")
    assert (computed, here()) == ([], ["in.csv", "long.csv"])
    (project.root / "labeling_functions/toxic/crowd.toml").write_text('kind = "column"\ncolumn = "crowd"\n')
    pl.DataFrame({"text": TEXTS, "crowd": ["ok"] * 21 + ["row 1"] * 9}).write_csv("in.csv")
    with pytest.raises(WorkbenchError, match=r'in\.csv: .*"row 1" in row 22 of the column'):
        project.votes_file("in.csv", "out.csv")
    pl.DataFrame({"text": TEXTS, "crowd": "ok"}).write_csv("in.csv")
    pl.DataFrame({"text": TEXTS}).write_csv("long.csv")
    with pytest.raises(WorkbenchError, match=r'long\.csv: .*"crowd", which is missing'):
        project.votes_file("*.csv", "out.csv")
    assert (computed, here()) == ([], ["in.csv", "long.csv"])


@pytest.mark.parametrize("parts", [False, True])
def test_a_text_that_no_sheet_holds_is_refused_before_the_work(project, computed, parts):
    pl.DataFrame({"text": [*TEXTS, "a" * 40_000]}).write_csv("in.csv")
    with pytest.raises(WorkbenchError, match=r'^in\.csv: "text" in row 31 is longer than the 32,767'):
        project.predict_file("in.csv", "out.xlsx", parts=parts)
    assert (computed, here()) == ([], ["in.csv"])
    assert project.votes_file("in.csv", "out.xlsx", parts=parts) == 31


def test_strays_in_a_folder_are_named(project, tmp_path, caplog):
    folder = tmp_path / "here"
    (folder / "in.csv").write_text("id,text,^a$\n1,a,b\n")
    (folder / "nothing.csv").touch()
    assert project.predict_file(folder, "out.jsonl", keep_columns=True) == 1
    assert "empty files are skipped, such as nothing.csv" in caplog.text
    assert project.votes_file(folder, "votes.csv") == 2
    assert "out.jsonl: is an earlier export" in caplog.text
    assert "several formats are read (1 .csv, 1 .jsonl)" in caplog.text


@pytest.mark.parametrize("source", ["many", "many/part-*"])
def test_several_files_are_one_input(project, workbench, source, tmp_path):
    (many := tmp_path / "here/many/_temporary").mkdir(parents=True)
    (many / "part-0.csv").write_text("text\nnot yet\n")
    pl.DataFrame({"text": TEXTS[:9], "likes": 1}).write_csv("many/part-1.csv", separator=";")
    pl.DataFrame({"text": []}).write_csv("many/part-2.csv")
    pl.DataFrame({"Text": TEXTS[9:20]}).write_ndjson("many/part-3.jsonl")
    pl.DataFrame({"Likes": 0.5, "text": TEXTS[20:]}).write_parquet("many/part-10.parquet")
    assert workbench("-C", project.root, "votes", source, "-o", "out.parquet", "--keep-columns").code == 0
    out = pl.read_parquet("out.parquet")
    assert out.columns == ["id", "toxic/insult", "toxic/loud", "text", "likes"]
    assert (out["id"].to_list(), out["text"].to_list()) == (NUMBERS, TEXTS)
    assert out["likes"].to_list() == [1.0] * 9 + [None] * 11 + [0.5] * 10
    pl.DataFrame({"id": ["x"], "text": ["a"]}).write_csv("many/part-11.csv")
    assert 'has no column "id"' in workbench("-C", project.root, "votes", source, "-o", "out.csv").err


def test_a_folder_of_parts_replaces_only_another(project, tmp_path):
    out = tmp_path / "here/out.csv"
    project.votes_file("in.csv", out, parts=True)
    assert [vote for part in sorted(out.iterdir()) for vote in read(part)["toxic/insult"]] == VOTES
    pl.DataFrame({"text": ["a"]}).write_csv("in.csv")
    project.votes_file("in.csv", out, parts=True)
    assert [part.name for part in out.iterdir()] == ["part-000000.csv"]
    (out / "notes.txt").write_text("mine")
    with pytest.raises(WorkbenchError, match=r'holds "notes\.txt"'):
        project.votes_file("in.csv", out, parts=True)
    with pytest.raises(WorkbenchError, match="is a file"):
        project.votes_file(out / "part-000000.csv", "in.csv", parts=True)


def test_an_input_without_rows_gives_the_header(project, tmp_path):
    (tmp_path / "here/in.csv").write_text("text,likes\n")
    assert project.votes_file("in.csv", "out.csv", keep_columns=True) == 0
    assert (tmp_path / "here/out.csv").read_text() == "id,toxic/insult,toxic/loud,text,likes\n"
