import csv
import shutil
import subprocess
import sys
import tempfile
import xml.etree.ElementTree as ET
from pathlib import Path

import polars as pl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from workbench.data.reading import read_table
from workbench.data.writing import write_table
from workbench.errors import WorkbenchError

EXTENSIONS = [".csv", ".tsv", ".xlsx", ".jsonl", ".json", ".parquet"]
RISKY = ["=1+1", "+1", "-1", "@USER hallo", "'tis", "\t=1", "\r=1"]
TEXTS = st.text(st.characters(codec="utf-8") | st.sampled_from("=+-@'\",;\t\r\n\\ "), max_size=12)


def untouchable():
    raise AssertionError("a batch was pulled")
    yield


@pytest.mark.parametrize("extension", EXTENSIONS)
@settings(max_examples=30, derandomize=True, deadline=None, database=None)
@given(texts=st.lists(TEXTS, min_size=1, max_size=5))
@example(texts=[*RISKY, "", " a ", "007", "NA", "<r>a & b</r>", "_x000D_", "{=1}", "https://example.org", "\0\ufffe"])
@example(texts=["a\nb\tc"])
def test_a_written_table_reads_back_the_same_but_for_the_mark(extension, texts):
    table = pl.DataFrame(
        {"id": pl.Series(map(str, range(len(texts))), dtype=pl.String), "text": pl.Series(texts, dtype=pl.String)}
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"out{extension}")
        assert write_table([table[:2], table[2:]], path) == len(texts)
        read = read_table(path, key="text")["text"].to_list()
    if extension in (".csv", ".tsv"):
        texts = [f"'{text}" if text.startswith(tuple("=+-@'\t\r")) else text for text in texts]
    assert read == texts


def test_the_mark_goes_on_text_and_names_but_not_on_numbers(tmp_path):
    write_table([pl.DataFrame({"=a": ["-1", "a=b"], "score": [-1.5, None]})], path := tmp_path / "out.csv")
    with path.open(newline="") as file:
        assert list(csv.reader(file)) == [["'=a", "score"], ["'-1", "-1.5"], ["a=b", ""]]


def test_the_csv_for_excel_has_a_byte_order_mark_semicolons_and_decimal_commas(tmp_path):
    write_table([pl.DataFrame({"text": ["Grüße; 1.5"], "p": [0.25]})], path := tmp_path / "out.csv", excel=True)
    assert path.read_bytes() == '\ufefftext;p\r\n"Grüße; 1.5";0,25\r\n'.encode()


def test_a_bad_output_is_refused_before_any_work(saved, tmp_path):
    source = saved("text\na\n")
    (link := tmp_path / "link.csv").symlink_to(source)
    with pytest.raises(WorkbenchError, match="is an input"):
        write_table(untouchable(), link, inputs=[tmp_path / "gone.csv", source])
    with pytest.raises(WorkbenchError, match=r'Use "\.csv"'):
        write_table(untouchable(), tmp_path / "out.xls")


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (pl.DataFrame({"text": ["a", "😀" * 16_384]}), '"text" in row 2 is longer than the 32,767'),
        (pl.DataFrame({"id": pl.int_range(1_048_576, eager=True)}), "at most 1,048,575 rows"),
    ],
)
def test_what_a_sheet_cannot_hold_is_refused(tmp_path, table, message):
    with pytest.raises(WorkbenchError, match=message):
        write_table([table], tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())


def test_a_kill_leaves_the_old_export_whole(saved):
    path = saved("old", "out.csv")
    script = """
import sys, pathlib, polars
from workbench.data.writing import write_table
def batches():
    yield polars.DataFrame({"text": ["a"] * 100_000})
    print(flush=True)
    sys.stdin.read()
write_table(batches(), pathlib.Path(sys.argv[1]))
"""
    with subprocess.Popen(
        [sys.executable, "-c", script, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as writer:
        assert writer.stdout.readline()
        writer.kill()
    assert path.read_text() == "old"
    assert write_table([pl.DataFrame({"text": ["b"]})], path) == 1


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
@pytest.mark.parametrize(
    ("extensions", "row_count", "max_file_size"),
    [
        (EXTENSIONS, 3000, 10_000),
        pytest.param([".xlsx"], 1, 100, id="xlsx-row-file"),
        pytest.param([".xlsx"], 1, 3000, id="xlsx-xml-file"),
        pytest.param([".xlsx"], 1, 5000, id="xlsx-archive"),
    ],
)
def test_a_full_disk_is_a_message_and_leaves_the_old_export_whole(
    saved, tmp_path, extensions, row_count, max_file_size
):
    paths = [saved("old", f"out{extension}") for extension in extensions]
    script = f"""
import sys, pathlib, resource, uuid, polars
from workbench.data.writing import WorkbenchError, write_table
resource.setrlimit(resource.RLIMIT_FSIZE, ({max_file_size}, {max_file_size}))
for path in sys.argv[1:]:
    try:
        write_table([polars.DataFrame({{"text": [uuid.uuid4().hex for _ in range({row_count})]}})], pathlib.Path(path))
    except WorkbenchError as error:
        print(error)
"""
    command = [sys.executable, "-B", "-X", "dev", "-c", script, *paths]  # Development mode reports unclosed files.
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.stdout.splitlines() == [f"{path}: cannot be written (File too large)." for path in paths]
    assert result.stderr == ""
    assert {path: path.read_text() for path in tmp_path.iterdir()} == dict.fromkeys(paths, "old")


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
@pytest.mark.parametrize(
    ("name", "excel", "options"),
    [
        ("a.xlsx", False, []),
        ("a.csv", False, ["--infilter=CSV:44,34,76"]),
        ("a.csv", True, ["--infilter=CSV:59,34,76,1,,1031"]),
    ],
)
def test_libreoffice_shows_texts_as_text_and_numbers_as_numbers(tmp_path, name, excel, options):
    texts = ["=1+1", "@USER Grüße", 'a;=1,"b"', "https://example.org"]
    write_table([pl.DataFrame({"text": texts, "p": -0.25})], tmp_path / name, excel=excel)
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", *options, "--convert-to", "fods", name]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)

    cells = ET.parse(tmp_path / "a.fods").findall(".//{*}table-cell[{*}p]")[2:]
    attributes = [{key.rpartition("}")[2]: value for key, value in cell.items()} for cell in cells]
    shown = texts if name.endswith("xlsx") else ["'=1+1", "'@USER Grüße", *texts[2:]]
    assert [cell.findtext("{*}p") for cell in cells[::2]] == shown
    assert [cell.get("value") for cell in attributes] == [None, "-0.25"] * 4
    assert not any("formula" in cell for cell in attributes)
