import os
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from workbench import Project
from workbench.errors import ChangedElsewhereError, WorkbenchError
from workbench.labeling.documents import parse_patterns, patterns_text

COMMENTED = """# Agreed with the moderators.
kind = "regex"
label = "toxic"  # not "ok"
pattern = '!{3}'  # three, since two are common
unless = 'Tor'  # football
matches = [
    "Weg!!!",  # from May
    "Raus!!!",
]
"""
WORDS = 'kind = "lexicon"\nlabel = "toxic"\nlexicon = "words.txt"\n'
CAPS = {"kind": "caps", "label": "toxic"}
LEXICON = {"kind": "lexicon", "label": "toxic"}


@pytest.fixture
def project(make_project):
    return make_project(
        {
            "data.csv": "text,gold\nDu Narr,toxic\n",
            "labeling_functions/toxic/loud.toml": COMMENTED,
            "labeling_functions/toxic/words.toml": WORDS,
            "lexicons/words.txt": "# Mild\nnarr\n",
        }
    )


def files(project):
    found = (path for folder in ("labeling_functions", "lexicons") for path in (project.root / folder).rglob("[!.]*.*"))
    return {path.name: path.read_text(encoding="utf-8") for path in found}


def test_a_new_file_reads_as_if_typed(project):
    values = {"matches": ["Du!"], "pattern": r"\bDu\b", "skip_quotes": False, "label": "ok", "kind": "regex"}
    project.editor.save("toxic", "du", values)
    assert files(project)["du.toml"] == 'kind = "regex"\nlabel = "ok"\npattern = \'\\bDu\\b\'\nmatches = ["Du!"]\n'


def test_saving_keeps_typed_comments(project):
    draft = project.editor.open("toxic", "loud")
    project.editor.files.save(draft)
    assert files(project)["loud.toml"] == COMMENTED

    values = {"kind": "regex", "label": "toxic", "pattern": "!{4}", "matches": ["Weg!!!", "Nie!!!!"]}
    project.editor.save("toxic", "loud", values, opened=draft)
    text = files(project)["loud.toml"]
    assert tomllib.loads(text) == values
    for line in ("# Agreed with", '"toxic"  # not "ok"', '"!{4}"  # three', '"Weg!!!",  # from May', "# football"):
        assert line in text


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)
@given(st.text() | st.text("'\"\\\n\r\t#a\x1b\x7f"))
def test_any_text_reads_back_the_same(project, text):
    draft = project.editor.open("toxic", "loud")
    saved = project.editor.save("toxic", "loud", CAPS | {"description": text, "matches": [text]}, opened=draft)
    assert (saved.values.get("description", ""), saved.values["matches"]) == (text, [text])


def test_token_patterns_are_typed_in_toml_or_json():
    patterns = [[{"LOWER": {"IN": ["a", "b"]}, "OP": "?"}, {"IS_PUNCT": True}], [{"TEXT": {"REGEX": r"\d"}}]]
    assert parse_patterns(patterns_text(patterns)) == patterns
    assert parse_patterns('\n[{"LOWER": "=", "IS_PUNCT": true}],') == [[{"LOWER": "=", "IS_PUNCT": True}]]
    with pytest.raises(WorkbenchError, match="line 2 of the patterns"):
        parse_patterns("[{}]\n__import__('os')")


def test_rename_disable_and_delete(project):
    project.editor.rename("toxic", "loud", "Loud")
    assert files(project)["Loud.toml"] == COMMENTED
    project.editor.set_enabled("toxic", "Loud", False)
    assert [lf.name for lf in project.workspace.lfs()] == ["words"]
    project.editor.delete("toxic", "words")
    assert sorted(files(project)) == ["Loud.toml", "words.txt"]


@pytest.mark.parametrize("name", ["loud", "LOUD", "", "../x", "../../x", "/tmp/x", "a/b", "a\\b", ".x", "..", "a\0"])
def test_a_name_that_is_taken_or_leaves_the_folder_is_refused(project, name):
    before = files(project)
    with pytest.raises(WorkbenchError, match="name"):
        project.editor.save("toxic", name, LEXICON, "depp")
    with pytest.raises(WorkbenchError, match="name"):
        project.editor.rename("toxic", "words", name)
    assert files(project) == before


def test_no_task_lexicon_or_opened_name_leaves_the_project(project):
    for attempt in (
        lambda: project.editor.save("..", "x", CAPS),
        lambda: project.editor.save("toxic", "x", LEXICON | {"lexicon": "../workbench.toml"}, "depp"),
        lambda: project.editor.delete("toxic", "../../workbench"),
    ):
        with pytest.raises(WorkbenchError, match=r'"\.\.'):
            attempt()


def test_a_new_list_never_overwrites_a_lexicon(project):
    with pytest.raises(WorkbenchError, match=r'"words\.txt" exists already'):
        project.editor.save("toxic", "more", LEXICON | {"lexicon": "WORDS.txt"}, "depp")
    project.editor.delete("toxic", "words")
    assert project.editor.save("toxic", "Words", LEXICON, "depp").values["lexicon"] == "Words_2.txt"
    assert (files(project)["words.txt"], files(project)["Words_2.txt"]) == ("# Mild\nnarr\n", "depp\n")


def test_a_lexicon_that_others_read_changes_only_with_leave(project):
    project.editor.save("toxic", "twin", LEXICON | {"lexicon": "words"})
    draft = project.editor.open("toxic", "words", add_entries=["Narr", "depp"])
    with pytest.raises(WorkbenchError, match='also read by "toxic/twin"'):
        project.editor.files.save(draft)
    project.editor.files.save(draft, shared=True)
    assert files(project)["words.txt"] == "# Mild\nnarr\ndepp\n"


@pytest.mark.parametrize("file", ["labeling_functions/toxic/words.toml", "lexicons/words.txt"])
@pytest.mark.parametrize("deleted", [False, True])
def test_a_file_that_changed_elsewhere_is_overwritten_only_on_request(project, file, deleted):
    draft, path = project.editor.open("toxic", "words", add_entries=["depp"]), project.root / file
    path.unlink() if deleted else path.write_text(path.read_text() + "# theirs\n")
    before = files(project)
    with pytest.raises(ChangedElsewhereError, match=file):
        project.editor.files.save(draft)
    assert files(project) == before
    assert project.editor.files.save(project.editor.files.overruling(draft)).lexicon_text == "# Mild\nnarr\ndepp\n"


def test_a_lexicon_that_was_not_edited_keeps_what_others_added(project):
    draft = project.editor.open("toxic", "words")
    (project.root / "lexicons" / "words.txt").write_text("theirs\n")
    assert project.editor.files.save(replace(draft, name="insults")).lexicon_text == "theirs\n"


def test_writers_at_once_lose_no_entry(project):
    def add(entry):
        editor = Project(project.root).editor
        while True:
            try:
                return editor.files.save(editor.open("toxic", "words", [entry]))
            except ChangedElsewhereError:
                continue

    entries = [f"wort{number}" for number in range(12)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, entries))
    assert sorted(files(project)["words.txt"].splitlines()[2:]) == sorted(entries)


def test_a_broken_file_can_be_opened_and_repaired(project):
    (project.root / "labeling_functions/toxic/loud.toml").write_text("kind = regex")
    draft = project.editor.open("toxic", "loud")
    assert "not valid TOML" in draft.fault
    project.editor.save("toxic", "other", CAPS)
    assert project.editor.files.repair(draft, COMMENTED).fault is None


KILLED = """
import os, signal, sys
from dataclasses import replace
from workbench import Project

editor, steps = Project(sys.argv[1]).editor, int(sys.argv[2])
draft = replace(editor.open("toxic", "words", ["depp"]), name="insults")

def count_down(event, arguments):
    global steps
    if event == "os.rename" and (steps := steps - 1) < 0:
        os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(count_down)
editor.files.save(replace(draft, values=draft.values | {"label": "ok"}))
"""


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
@pytest.mark.parametrize("steps", range(3))
def test_a_kill_at_any_step_leaves_the_lf_whole_and_the_next_save_working(project, steps):
    assert subprocess.run([sys.executable, "-c", KILLED, project.root, str(steps)], check=False).returncode == -9
    [lf] = [lf for lf in project.workspace.lfs() if lf.kind == "lexicon"]
    assert (lf.label, lf.entries) == ("toxic", ("narr", "depp") if steps else ("narr",))
    assert project.editor.rename("toxic", lf.name, "again").name == "again"


def test_a_full_disk_is_a_message_and_leaves_the_lf_and_its_lexicon_whole(sample):
    resource = pytest.importorskip("resource")
    before = {path: path.read_bytes() for path in sample.root.glob("l*/**/*.*")}
    draft = sample.editor.files.open("toxic", "insults")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20, limits[1]))
    try:
        with pytest.raises(WorkbenchError, match="cannot be written"):
            sample.editor.files.save(replace(draft, values=draft.values | {"label": "ok"}, lexicon_text="anders\n" * 9))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert {path: path.read_bytes() for path in sample.root.glob("l*/**/*.*")} == before
