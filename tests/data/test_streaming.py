import csv
import gzip
import io
import json
import tempfile
import tracemalloc
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workbench.config import Layout
from workbench.data.reading import read_batches, read_table
from workbench.data.source import Source
from workbench.data.writing import write_table
from workbench.errors import WorkbenchError


@pytest.fixture(autouse=True, scope="module")
def _edges_everywhere():
    """Each block is three bytes and each batch two rows, unless the file is named "large"."""
    real = Source.blocks

    def blocks(source):
        if "large" in source.path.name:
            return real(source)
        content = b"".join(real(source))
        return (content[start : start + 3] for start in range(0, len(content), 3))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Source, "blocks", blocks)
        for name in ("delimited._BATCH_ROWS", "delimited._BATCH_CELLS", "records._BATCH_ROWS", "parquet._BATCH_ROWS"):
            patch.setattr(f"workbench.data.{name}", 2)
        yield


@settings(max_examples=150)
@given(
    st.lists(st.text('a ,;"\\\n\rü😀', max_size=8), max_size=6),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_comment_may_straddle_an_edge(texts, delimiter, encoding):
    rows = [(str(number), text) for number, text in enumerate(texts)]
    csv.writer(file := io.StringIO(), delimiter=delimiter).writerows([["Titel"], ("id", "text"), *rows])
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "a.csv.gz")).write_bytes(gzip.compress(file.getvalue().encode(encoding)))
        assert read_table(path, Layout(encoding=encoding), "text").rows() == rows


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ('n,text\n1,"offen\n2,b\n3,"c, d"\n', ['"offen', "b", "c, d"]),
        ('n,text\n1,"offen\n2,b\n3,c\n', ['"offen', "b", "c"]),
        ('n,text\n1,"a \\"b\\"\n\nc"\n2,d', ['a "b"\n\nc', "d"]),
        ('n\ttext\n1\t"Zitat"\n2\tb\n3\tc\n4\tein "Wort"\n', ['"Zitat"', "b", "c", 'ein "Wort"']),
        ('n\ttext\n1\t"Anfang\n2\tEnde"\n3\t"a\nb"\n', ["Anfang\n2\tEnde", "a\nb"]),
    ],
)
def test_what_a_quote_means_is_decided_by_the_whole_file(saved, content, texts):
    assert read_table(saved(content), key="text")["text"].to_list() == texts


def test_faults_far_down_name_their_line(saved, caplog):
    start = 'Titel\r\nid,text\r\n1,"a\r\nb"\r\n' + "2,c\r\n" * 60
    with pytest.raises(WorkbenchError, match="line 65 has 3 cells"):
        read_table(saved(start + "3,d,e\r\n"), key="text")
    read_table(saved(start.encode() + b"3,\xff\r\n4,\xff\r\n"), Layout(encoding="utf-8"), "text")
    assert [message for message in caplog.messages if "FFFD" in message][-1].endswith("first in line 65.")
    assert caplog.text.count("FFFD") == 1
    with pytest.raises(WorkbenchError, match="line 61 is not valid JSON"):
        read_table(saved('{"text": "a"}\r\n' * 60 + '{"text"\r\n', "large.jsonl"), key="text")


def test_the_first_umlaut_may_come_after_megabytes(saved):
    content = ("text\n" + ("a" * 50_000 + "\n") * 50 + "Grüße\n").encode("cp1252")
    assert read_table(saved(content, "large.csv"), key="text")["text"][-1] == "Grüße"


def test_long_lines_without_ascii_are_utf8(saved):
    text = "字" * 600
    assert read_table(saved("text\n" + f"{text}\n" * 9, "large.csv"), key="text")["text"].to_list() == [text] * 9


@pytest.mark.parametrize("name", ["large.csv", "large.parquet"])
def test_long_texts_come_in_fewer_rows(tmp_path, monkeypatch, name):
    for module in ("delimited", "parquet"):
        monkeypatch.setattr(f"workbench.data.{module}._BATCH_ROWS", 1000)
        monkeypatch.setattr(f"workbench.data.{module}.BATCH_BYTES", 30_000)
    texts = [f"{number:01000}" for number in range(500)]
    write_table([pl.DataFrame({"text": texts})], tmp_path / name)
    batches = list(read_batches(tmp_path / name, Layout(), "text"))
    assert (pl.concat(batches)["text"].to_list(), max(map(len, batches)) <= 60) == (texts, True)


def test_columns_may_fill_up_late(saved, caplog):
    table = read_table(saved("id,,text,\n1,,a,\n2,,b,\n3,x,c,\n"), key="text")
    assert (table.columns, table["column_2"].to_list()) == (["id", "column_2", "text"], ["", "", "x"])
    records = [{"id": 1}, {"id": 2}, {"Text": "c"}, {"id": 4}, {"text": "e"}]
    table = read_table(saved("\n".join(map(json.dumps, records)), "a.jsonl"), key="text")
    assert table.to_dict(as_series=False) == {"id": ["1", "2", "", "4", ""], "Text": ["", "", "c", "", "e"]}
    assert '3 of the records have nothing under "text", first number 1' in caplog.text


@pytest.mark.parametrize("rows", [0, 5])
def test_parquet_is_read_in_batches(tmp_path, rows):
    pl.DataFrame({"text": range(rows)}, {"text": pl.Int64}).write_parquet(path := tmp_path / "a.parquet")
    assert max(map(len, read_batches(path, Layout(), "text"))) <= 2
    assert read_table(path)["text"].to_list() == list("01234"[:rows])


@pytest.mark.parametrize(
    ("name", "header", "line"),
    [
        ("large.csv.gz", "id,text\n", '1,"{}\nü"\n'),
        ("large.txt", "", "{}ü\n"),
        ("large.jsonl", "", '{{"text":"{}"}}\n'),
    ],
)
def test_a_file_is_never_held_whole(saved, name, header, line):
    content = (header + line.format("a" * 80_000) * 1000).encode()
    path = saved(gzip.compress(content, 1) if name.endswith("gz") else content, name)
    tracemalloc.start()
    try:
        assert sum(map(len, read_batches(path, Layout(), "text"))) == 1000
        assert tracemalloc.get_traced_memory()[1] < len(content) * 0.7
    finally:
        tracemalloc.stop()
