import codecs
import csv
import gzip
import io
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workbench.config import Layout
from workbench.data.reading import read_table
from workbench.errors import WorkbenchError

CLEAN = 'id,text,label\n007,"Grüße, „Spaß“ für 5 €",0\n1234567890123456789,NA,1\n3,,\n'
ROWS = [("007", "Grüße, „Spaß“ für 5 €", "0"), ("1234567890123456789", "NA", "1"), ("3", "", "")]
SEMICOLONS = "id;text;label\n007;Grüße, „Spaß“ für 5 €;0\n1234567890123456789;NA;1\n3;;\n"
FORMS = {
    "clean": CLEAN,
    "semicolons": SEMICOLONS,
    "tabs": SEMICOLONS.replace(";", "\t"),
    "bars": SEMICOLONS.replace(";", "|"),
    "byte-order mark": codecs.BOM_UTF8 + CLEAN.encode(),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 big-endian": codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
    "windows-1252": SEMICOLONS.encode("cp1252"),
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "no last line end": CLEAN.rstrip(),
    "sep line": "sep=;\r\n" + SEMICOLONS,
    "title": "Export vom 1. Mai, Seite 1\n\n" + SEMICOLONS,
    "padded title": "Kommentare;;\n;;\n" + SEMICOLONS,
    "title that is the text column's name": "Text\n" + CLEAN,
    "export details": "Exported,2024-05-01\nRows,3\n" + CLEAN,
    "empty rows": CLEAN.replace("0\n", "0\n\n  \n,,\n") + ",,\n\n",
    "empty columns": SEMICOLONS.replace("\n", ";;\n"),
    "empty first column": "".join(f";{line}" for line in SEMICOLONS.splitlines(keepends=True)),
    "delimiter after each row but the header": SEMICOLONS.replace("\n", ";\n").replace("label;", "label"),
    "spaces around names": CLEAN.replace("id,text,label", " id,text ,label "),
    "space after each delimiter": CLEAN.replace(",", ", ").replace(",  ", ", "),
}


@pytest.mark.parametrize("key", ["text", None])
@pytest.mark.parametrize("form", FORMS)
def test_a_file_as_people_save_it_reads_like_the_clean_one(saved, form, key):
    table = read_table(saved(FORMS[form]), key=key)
    assert table.columns == ["id", "text", "label"]
    assert table.rows() == ROWS


@pytest.mark.parametrize("name", ["a.CSV", "it's [1]*?.csv", "a.csv.gz", "unicode text.txt"])
def test_any_file_name_works(saved, name):
    content = SEMICOLONS.replace(";", "\t").encode()
    assert read_table(saved(gzip.compress(content) if name.endswith("gz") else content, name)).rows() == ROWS


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ("text\nJa, gut\nNein, nie\n", ["Ja, gut", "Nein, nie"]),
        ('text\n"Ja, gut"\n""\n"So" nicht, du\n"a\nb"\n', ["Ja, gut", "", '"So" nicht, du', "a\nb"]),
        ("text\na |LBR| b\nc |LBR| d\n", ["a |LBR| b", "c |LBR| d"]),
        ("text,n\n#eins,1\nnull,2\n123,3\n", ["#eins", "null", "123"]),
        ("n,text\n1,'tis so\n2,dogs'\n", ["'tis so", "dogs'"]),
        ('n,text\n1,"a\r\n\r\nb ""c"""\n2,5" Zoll\n', ['a\r\n\r\nb "c"', '5" Zoll']),
        ('n,text\n1,"So" nicht\n2,"offen\n3,"a, b"\n', ['"So" nicht', '"offen', "a, b"]),
        ('n,text\n1,"Er sagte \\"nein\\", oder"\n', ['Er sagte "nein", oder']),
        ('n\ttext\n1\t"Anfang\n2\tMitte\n3\tEnde"\n', ['"Anfang', "Mitte", 'Ende"']),
        ('n\ttext\n1\t"Zitat"\n2\tein "Wort"\n', ['"Zitat"', 'ein "Wort"']),
        ('n\ttext\n1\t"ein ""Wort"""\n2\t"a\nb"\n', ['ein "Wort"', "a\nb"]),
        ("text,n\n", []),
    ],
)
def test_comments_come_out_as_typed(saved, content, texts):
    assert read_table(saved(content), key="text")["text"].to_list() == texts


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.text('ab ,;|"\\\n\rü', max_size=8), max_size=6),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_whatever_a_standard_writer_saves_is_read_back(texts, delimiter, quoting):
    rows = [(str(number), text) for number, text in enumerate(texts)]
    csv.writer(file := io.StringIO(), delimiter=delimiter, quoting=quoting).writerows([("id", "text"), *rows])
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "a.csv")).write_bytes(file.getvalue().encode())
        assert read_table(path, key="text").rows() == rows


def test_quotes_that_may_join_rows_are_pointed_out_and_a_setting_settles_them(saved, caplog):
    path = saved('n,text\n1,"Anfang\n2,Ende"\n')
    assert read_table(path).rows() == [("1", "Anfang\n2,Ende")]
    assert "quoting = false" in caplog.text
    assert read_table(path, Layout(quoting=False)).rows() == [("1", '"Anfang'), ("2", 'Ende"')]


def test_plain_text_has_a_comment_a_line_and_skipped_lines_are_noted(saved, caplog):
    table = read_table(saved('"Ja", gut\r\n\r\nNein; nie\r\n\r\n', "a.txt"), key="comment")
    assert table.to_dict(as_series=False) == {"comment": ['"Ja", gut', "Nein; nie"]}
    assert "line 2" in caplog.text


def test_a_title_is_not_skipped_in_silence(saved, caplog):
    assert read_table(saved("Mai\nlfd;aussage\n1;Ja, gut\n")).rows() == [("1", "Ja, gut")]
    assert "the header is row 2" in caplog.text


def test_one_column_of_any_name_keeps_its_commas(saved):
    assert read_table(saved("Aussage\nJa, gut\nNein, nie\n")).rows() == [("Ja, gut",), ("Nein, nie",)]


def test_words_that_also_name_columns_make_no_row_a_header(saved):
    table = read_table(saved("aussage;urteil\nNa ja;ok\nGuter Beitrag, toller Kommentar;toxic\n"))
    assert (table.columns, len(table)) == (["aussage", "urteil"], 2)


def test_blank_and_repeated_names_keep_their_columns(saved):
    table = read_table(saved(",text,text,text_2\n0,a,b,c\n"))
    assert table.to_dicts() == [{"column_1": "0", "text": "a", "text_3": "b", "text_2": "c"}]


def test_a_file_without_a_header_needs_its_columns_named(saved):
    path = saved('Ja, gut, sehr gut\tOTHER\tx\n"Nein", nie, niemals\tOTHER\ty\n', "a.txt")
    with pytest.raises(WorkbenchError, match=r"no header.*columns"):
        read_table(path)
    table = read_table(path, Layout(columns=("text", "label", "-")), "text")
    assert table.rows() == [("Ja, gut, sehr gut", "OTHER"), ('"Nein", nie, niemals', "OTHER")]


def test_named_columns_give_way_to_a_header(saved):
    assert read_table(saved(CLEAN), Layout(columns=("text", "label")), "text").rows() == ROWS


@pytest.mark.parametrize("row", ["3,Ja, gut,0", "3,Ja, gut,", "3,Ja"])
def test_a_ragged_row_is_refused_with_its_line(saved, row):
    with pytest.raises(WorkbenchError, match=r"comments\.csv: line 6 has . cells where 3 are expected"):
        read_table(saved(f'Titel\nid,text,label\n1,"a\nb",0\n2,c,1\n{row}\n'))


@pytest.mark.parametrize("half", [b"\xf0\x9f", b"\xed\xa0\xbd"])
def test_half_an_emoji_leaves_the_other_comments_whole(saved, half, caplog):
    texts = read_table(saved("text\nGrüße\nschön\nHa ".encode() + half + b"\n"))["text"].to_list()
    assert [text.rstrip("\ufffd") for text in texts] == ["Grüße", "schön", "Ha "]
    assert "line 4" in caplog.text


def test_half_an_emoji_in_utf_16(saved):
    assert read_table(saved("text\nHa \ud83d!\n".encode("utf-16", "surrogatepass"))).rows() == [("Ha \ufffd!",)]


def test_another_encoding_can_be_named(saved):
    assert read_table(saved("text\nПривет\n".encode("cp1251")), Layout(encoding="cp1251")).rows() == [("Привет",)]
