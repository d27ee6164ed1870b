import pytest

from workbench.errors import WorkbenchError
from workbench.files import checked_name, read_text, replacing, write_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_reads_the_same_from_any_editor(tmp_path, encoding):
    (path := tmp_path / "words.txt").write_bytes("blöd\r\n„Spaß“\r\n".encode(encoding))
    assert read_text(path) == "blöd\n„Spaß“\n"


def test_a_character_may_straddle_the_blocks_of_a_large_file(tmp_path):
    (path := tmp_path / "words.txt").write_bytes((text := "a" + "ü\n" * 1_000_000).encode())
    assert read_text(path) == text


@pytest.mark.parametrize("name", ["", "..", "../a", "a/b", "a\\b", ".hidden", "-option", "a.", "a\n", "a" * 101])
def test_a_name_cannot_leave_its_folder(name):
    with pytest.raises(WorkbenchError, match="cannot name a lexicon"):
        checked_name(name, "a lexicon")


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    write_text(path := tmp_path / "a.txt", "old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as partial:
        partial.write_text("new")
        raise KeyboardInterrupt
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"a.txt": "old"}


def test_a_place_that_cannot_be_written_is_a_message(tmp_path):
    write_text(tmp_path / "a.txt", "a file")
    with pytest.raises(WorkbenchError, match="cannot be written"):
        write_text(tmp_path / "a.txt" / "b.txt", "")
