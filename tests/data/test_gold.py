import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from workbench.config import Settings
from workbench.data.gold import Conflict, GoldLabels, Imported
from workbench.data.gold_file import read_entries
from workbench.data.loading import load_split
from workbench.errors import WorkbenchError

OPENING = """
import sys, pathlib, itertools
from workbench.config import Settings
from workbench.data.gold import GoldLabels
root = pathlib.Path(sys.argv[1])
gold = GoldLabels(root, Settings.load(root))
"""


@pytest.fixture
def gold(saved, tmp_path):
    saved("id,text,label\n007,a,\n2,b,toxic\n3,schön,\n4,scho\u0308n,\n")
    toml = '[data]\ntrain = "comments.csv"\nid = "id"\n[tasks.toxic]\ncolumn = "label"\nlabels = ["ok", "toxic"]'
    saved(toml, "workbench.toml")
    return GoldLabels(tmp_path, Settings.load(tmp_path))


def train(gold):
    return gold.apply(load_split(gold.root, gold.settings, "train"))


def labels(gold):
    return train(gold).gold["toxic"].tolist()


def test_stored_labels_override_the_source_and_can_be_withdrawn(gold):
    assert gold.files() == []
    gold.set("toxic", gold.key(train(gold).rows, 0), "toxic")
    gold.set("toxic", "id:2", "ok")
    gold.set("toxic", "id:gone", "ok")
    assert labels(gold) == [1, 0, -1, -1]
    gold.set("toxic", "id:2", None)
    assert labels(gold) == [1, 1, -1, -1]
    assert gold.files() == [gold.root / "gold" / "toxic.jsonl"]


def test_without_ids_a_label_follows_its_text_but_does_not_hold_it(gold, configured):
    gold = GoldLabels(gold.root, configured())
    gold.set("toxic", gold.key(train(gold).rows, 2), "ok")
    assert labels(gold) == [-1, 1, 0, 0]
    assert "sch" not in gold.files()[0].read_text()


def test_only_a_row_that_owes_its_label_to_a_targeted_queue_is_marked(gold):
    gold.set("toxic", "id:3", "ok", "random")
    for key in ("id:007", "id:2", "id:3"):
        gold.set("toxic", key, "toxic", "targeted")
    assert train(gold).targeted["toxic"].tolist() == [True, False, False, False]


def test_undo_steps_back_through_the_labels(gold):
    gold.set("toxic", "id:007", "ok")
    gold.set("toxic", "id:007", "toxic")
    assert (gold.undo("toxic"), labels(gold)[0]) == ("id:007", 0)
    assert (gold.undo("toxic"), labels(gold)[0]) == ("id:007", -1)
    assert gold.undo("toxic") is None


def test_undoing_an_older_line_leaves_the_newer_label(gold):
    gold.set("toxic", "id:007", "ok")
    line = gold.set("toxic", "id:007", "ok")
    gold.set("toxic", "id:007", "toxic")
    gold.undo("toxic", line)
    assert (labels(gold)[0], gold.conflicts()) == (1, [])


def test_decisions_are_imported_by_id_once(gold, saved):
    path, rows = saved("ID;Entscheidung\n007;Toxic\n3;ok\n4;\n99;ok\n", "moderators.csv"), train(gold).rows
    assert gold.import_file("toxic", path, rows, "Entscheidung") == Imported(2, 0, ["99"])
    assert gold.import_file("toxic", path, rows, "Entscheidung") == Imported(0, 2, ["99"])
    assert labels(gold) == [1, 1, 0, -1]


def test_git_merges_two_branches_and_a_disagreement_is_told_from_a_correction(gold, saved):
    def git(*arguments):
        identity = ["-c", "user.name=A", "-c", "user.email=a@example.org", "-c", "commit.gpgsign=false"]
        subprocess.run(["git", *identity, *arguments], cwd=gold.root, check=True, capture_output=True)

    def commit(**by_id):
        for name, label in by_id.items():
            gold.set("toxic", f"id:{name}", label)
        git("add", "gold", ".gitattributes")
        git("commit", "-m", "Label")

    saved("gold/*.jsonl merge=union\n", ".gitattributes")
    git("init", "-b", "main")
    commit(**{"007": "ok"})
    git("switch", "-c", "other")
    commit(**{"007": "toxic", "3": "ok", "4": "ok"})
    git("switch", "main")
    commit(**{"3": "toxic", "4": "ok"})
    git("merge", "other", "-m", "Merge")
    assert (labels(gold), gold.conflicts()) == ([1, 1, -1, 0], [Conflict("toxic", "id:3", ["ok", "toxic"])])
    gold.set("toxic", "id:3", "toxic")
    assert (labels(gold), gold.conflicts()) == ([1, 1, 1, 0], [])


def test_a_line_torn_at_any_byte_loses_nothing_else(gold):
    gold.set("toxic", "id:007", "ok")
    [path] = gold.files()
    whole = path.read_bytes()
    gold.set("toxic", "id:007", "toxic")
    for torn in [path.read_bytes()[:end] for end in range(len(whole), path.stat().st_size - 1)]:
        path.write_bytes(torn)
        gold.set("toxic", "id:3", "toxic")
        assert [(entry.key, entry.label) for entry in read_entries(path)] == [("id:007", "ok"), ("id:3", "toxic")]


def test_tabs_and_a_killed_command_at_once_lose_no_label(gold):
    script = OPENING + "for n in itertools.count(): print(gold.set('toxic', f'id:{n}', 'ok'), flush=True)"
    with subprocess.Popen([sys.executable, "-c", script, gold.root], stdout=subprocess.PIPE, text=True) as command:
        lines = [command.stdout.readline().strip()]
        with ThreadPoolExecutor(2) as tabs:
            saves = tabs.map(lambda n: gold.set("toxic", "id:007", ["ok", "toxic"][n % 2]), range(20))
            lines += [command.stdout.readline().strip() for _ in range(20)]
            command.kill()
            lines += [*saves, *command.stdout.read().split()]
    assert set(lines) <= {entry.line for entry in read_entries(gold.files()[0])}
    assert gold.conflicts() == []


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
def test_a_full_disk_is_a_message_and_changes_nothing(gold):
    gold.set("toxic", "id:007", "ok")
    before = gold.files()[0].read_bytes()
    script = OPENING + "import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (120, 120)); gold.set('toxic', 'id:3', 'ok')"
    result = subprocess.run([sys.executable, "-B", "-c", script, gold.root], capture_output=True, text=True)
    assert "cannot be written (File too large). The label is not saved." in result.stderr
    assert gold.files()[0].read_bytes() == before


def test_format_1_still_opens(gold):
    (gold.root / "gold").mkdir()
    shutil.copy(Path(__file__).parent / "fixtures" / "gold-format-1.jsonl", gold.root / "gold" / "toxic.jsonl")
    assert labels(gold) == [1, 1, 0, 0]
    assert train(gold).targeted["toxic"].tolist() == [False, False, True, True]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"format":2,"row":[]}', "line 1 is from a newer release"),
        ("007,toxic", "line 1 is damaged"),
        ('{"format":1,"line":"a","key":"id:2","label":"rude"}', 'label "rude" is not a label'),
    ],
)
def test_a_line_that_cannot_be_used_is_refused_by_name(gold, saved, line, message):
    saved(line, "gold/toxic.jsonl")
    with pytest.raises(WorkbenchError, match=f"toxic.jsonl: {message}"):
        labels(gold)
