import json
import multiprocessing

import loky
import pandas as pd
import pytest

from workbench import WorkbenchError
from workbench.config import edit_settings

DATA = {"data.csv": "text,gold,likes\nDu Idiot,toxic,3\nDanke,ok,40\n"}
HEADER = "from snorkel.labeling import LabelingFunction, labeling_function\n"
SNORKEL_STYLE = '''
from snorkel.preprocess import preprocessor

@preprocessor(memoize=True)
def lowered(x):
    x.lower = x.text.lower()
    return x

@labeling_function(pre=[lowered], resources={"word": "idiot"})
def insult(x, word):
    """Names someone an idiot."""
    print("noise")
    return 1 if word in x.lower else -1

@labeling_function()
def popular(x):
    return 0 if x["likes"] > 10 else -1

keywords = [LabelingFunction(f"has_{w}", lambda x, w: 0 if w in x.text else -1, {"w": w}) for w in ("Danke", "Du")]
'''


def with_code(make_project, code, **others):
    files = {
        f"labeling_functions/toxic/{name}.py": source for name, source in ({"mine": HEADER + code} | others).items()
    }
    return make_project(DATA | files)


def test_lfs_are_sorted_by_name_and_described_by_their_docstring(make_project):
    votes = with_code(make_project, SNORKEL_STYLE).workspace.votes()["toxic"]
    assert votes.matrix.tolist() == [[-1, 0, 1, -1], [0, -1, -1, 0]]
    assert votes.lfs[2].description == "Names someone an idiot."


def test_an_lf_that_changes_its_row_misleads_no_other(make_project):
    code = """
@labeling_function()
def a_meddler(x):
    x.text = ""
    return -1

reader = LabelingFunction("reader", lambda x: int("Idiot" in x.text))
"""
    assert with_code(make_project, code).workspace.votes()["toxic"].matrix[:, 1].tolist() == [1, 0]


def test_what_an_lf_prints_stays_out_of_json(make_project, workbench):
    listed = json.loads(workbench("-C", with_code(make_project, SNORKEL_STYLE).root, "lfs", "--json").out)
    assert [lf["name"] for lf in listed] == ["has_Danke", "has_Du", "insult", "popular"]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return 1 // (len(x.text) - 5) * 0", r'mine\.py: the LF "bad" failed on row 2 \(id 2\), line 4: ZeroDivision'),
        ("return 2", '"bad" failed on row 1 .* it returned 2'),
        ("pass", '"bad" failed on row 1 .* it returned None'),
        ("return x.gold", '"bad" cannot vote: it reads the column "gold"'),
        ("return x['rank']", '"bad" cannot vote: it reads the column "rank"'),
        ("return x.size", '"bad" cannot vote: it reads the column "size"'),
        ("return (", r"mine\.py: cannot be imported.*SyntaxError"),
        ("__import__('os')._exit(3)", 'the LF "bad" crashed'),
    ],
)
def test_a_failing_lf_is_reported_and_never_abstains(make_project, body, message):
    with pytest.raises(WorkbenchError, match=message):
        with_code(make_project, f"@labeling_function()\ndef bad(x):\n    {body}\n").statistics()


def test_an_lf_that_never_returns_is_stopped_by_name(make_project):
    code = """
import re
from workbench.labeling.python import worker
worker.ROW_SECONDS = 2  # runs in the worker, which the test cannot patch

@labeling_function()
def stuck(x):
    return 1 if re.search("(a+)+$", "a" * 99 + "!") else -1
"""
    with pytest.raises(WorkbenchError, match='the LF "stuck" crashed, or was stopped after 2 seconds'):
        with_code(make_project, code).statistics()


def test_a_change_to_what_an_lf_imports_changes_its_votes(make_project):
    code = "from words import WORD\n@labeling_function()\ndef word(x):\n    return 1 if WORD in x.text else -1\n"
    project = with_code(make_project, code, words="WORD = 'Idiot'")
    assert project.statistics()[0].precision == 1
    (project.root / "labeling_functions/toxic/words.py").write_text("WORD = 'Danke'")
    assert project.statistics()[0].precision == 0


def test_code_imported_from_elsewhere_is_read_anew_and_the_text_keeps_the_projects_name(make_project, tmp_path):
    code = f"import sys\nsys.path.append({str(tmp_path)!r})\nimport far\n"
    project = with_code(make_project, code + "lf = LabelingFunction('far', lambda x: int(far.WORD in x.body))")
    edit_settings(project.root, {("data", "text"): "body"})
    for word, label in (("Idiot", "toxic"), ("Danke", "ok")):
        (tmp_path / "far.py").write_text(f"WORD = {word!r}")
        assert project.votes(pd.DataFrame({"other": ["Idiot"]}), text="other")["toxic/far"].tolist() == [label]


def test_a_forgotten_decorator_is_an_error(make_project):
    with pytest.raises(WorkbenchError, match=r"mine\.py: holds no LF"):
        with_code(make_project, "def insult(x):\n    return 1\n").statistics()


def test_check_lists_every_file_that_does_not_import(make_project):
    faults = with_code(make_project, "1 / 0", other="import absent").review.check().faults
    assert [fault.file.rpartition("/")[2] for fault in faults] == ["mine.py", "other.py"]


def test_many_rows_go_to_all_cores_and_keep_their_order(make_project, monkeypatch):
    monkeypatch.setattr(loky, "cpu_count", lambda: 2)
    code = """
import os, pathlib, time
from snorkel.preprocess import preprocessor
from workbench.labeling.python import worker
worker.ROW_SECONDS = 100
same = preprocessor(memoize=True)(lambda x: x)

@labeling_function(pre=[same])
def odd(x):
    assert len(same._cache) <= 10_000, "memoised rows pile up"
    if x.name % 1000 == 0:  # only two workers at once get past this
        pathlib.Path(f"{os.getpid()}.pid").touch()
        while len(list(pathlib.Path().glob("*.pid"))) < 2:
            time.sleep(0.05)
    return int(x.text) % 3 - 1
"""
    votes = with_code(make_project, code).votes(pd.DataFrame({"text": [str(number) for number in range(25_000)]}))
    assert votes["toxic/odd"].fillna("").tolist() == (["", "ok", "toxic"] * 8334)[:25_000]


def test_a_run_keeps_its_python_lfs_and_lists_those_that_lack_a_column(make_project):
    project = with_code(make_project, SNORKEL_STYLE)
    run = project.train("label-model")
    assert project.changed_since(run) == []
    (project.root / "labeling_functions/toxic/mine.py").unlink()
    (explanation,) = run.explain("Ein Idiot")
    assert (explanation.label, explanation.skipped) == ("toxic", ("popular",))


def test_cells_from_a_file_get_types_only_where_nothing_is_lost(make_project):
    code = """
@labeling_function()
def typed(x):
    x["seen"] = (x.n > 3, bool(x.flag), x.zip, x.author, str(x.to_dict()["note"]))
    expected = [(False, True, "01234", "1" * 21, "nan"), (False, False, "5", "2", "x"), (True, False, "6", "3", "nan")]
    return int(x.seen in expected)
"""
    data = f"text,gold,n,flag,zip,Author ,note\na,ok,3,TRUE,01234,{'1' * 21},\nb,ok,,false,5,2,x\nc,ok,5,,6,3,\n"
    project = make_project({"data.csv": data, "labeling_functions/toxic/mine.py": HEADER + code})
    assert project.workspace.votes()["toxic"].matrix.tolist() == [[1], [1], [1]]


def test_cells_from_a_frame_keep_their_types_and_gold_stays_hidden(make_project):
    check = "x.author == '123' and x.tags == ['a'] and x.when.year == 2020 and 'gold' not in x"
    project = with_code(make_project, f"M = {{1: LabelingFunction('typed', lambda x: int({check}))}}")
    cells = {"text": "a", "author": "123", "tags": [["a"]], "when": pd.Timestamp("2020-01-01"), " Gold": "ok"}
    assert project.votes(pd.DataFrame(cells, index=[9]))["toxic/typed"].tolist() == ["toxic"]


def test_a_worker_is_reused_after_an_lf_loads_a_large_resource(make_project, monkeypatch):
    monkeypatch.setattr("workbench.labeling.python.functions._MOST_ROWS", 1)
    monkeypatch.setattr("loky.cpu_count", lambda: 1)
    monkeypatch.setattr("workbench.labeling.python.functions._worker_count", 1)
    code = """
import functools, os, time

@functools.cache
def load_resource():
    time.sleep(1.1)  # loky measures a worker's memory at most once a second.
    return b"x" * 400_000_000

@labeling_function()
def large(x):
    with open("process_ids", "a") as file:
        print(os.getpid(), file=file)
    return 1 if load_resource() else -1
"""
    project = with_code(make_project, code)
    loky.get_reusable_executor().shutdown()
    assert project.workspace.votes()["toxic"].matrix.tolist() == [[1], [1]]
    first_process_id, second_process_id = (project.root / "process_ids").read_text().split()
    assert first_process_id == second_process_id


def test_loading_edited_lfs_stops_no_worker(make_project, monkeypatch):
    monkeypatch.setattr("workbench.labeling.python.functions._MOST_ROWS", 1)
    monkeypatch.setattr("loky.cpu_count", lambda: 2)
    with_code(make_project, SNORKEL_STYLE).workspace.votes()
    workers = {child.pid for child in multiprocessing.active_children()}
    assert len(workers) >= 2
    assert len(with_code(make_project, f"{SNORKEL_STYLE}# Edited.\n").workspace.lfs()) == 4
    assert {child.pid for child in multiprocessing.active_children()} == workers
