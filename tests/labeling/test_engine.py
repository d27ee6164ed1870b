import os
import uuid
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from workbench import Project, WorkbenchError
from workbench.labeling.base import TextLF

FILES = {
    "data.csv": "text,gold,crowd\nDu Idiot,toxic,TOXIC\nDu Depp!!!,toxic,\nDanke!!!,ok,ok\nGuten Tag,,\n",
    "labeling_functions/toxic/insult.toml": 'kind = "lexicon"\nlabel = "toxic"\nlexicon = "insults.txt"',
    "labeling_functions/toxic/loud.toml": "kind = 'regex'\nlabel = 'toxic'\npattern = '!{3}'",
    "lexicons/insults.txt": "idiot",
}
CROWD = {"labeling_functions/toxic/crowd.toml": 'kind = "column"\ncolumn = "crowd"'}


@pytest.fixture
def computed(monkeypatch):
    names, votes = [], TextLF.votes
    monkeypatch.setattr(TextLF, "votes", lambda lf, rows: names.append(lf.name) or votes(lf, rows))
    return names


def test_votes_come_as_a_column_per_lf(make_project):
    frame = pd.DataFrame({"text": ["Idiot!!!", None], "crowd": [None, "ok"]}, index=[7, 3])
    votes = make_project(FILES | CROWD).votes(frame)
    assert votes.fillna("").to_dict("index") == {
        7: {"id": "1", "toxic/crowd": "", "toxic/insult": "toxic", "toxic/loud": "toxic"},
        3: {"id": "2", "toxic/crowd": "ok", "toxic/insult": "", "toxic/loud": ""},
    }


def test_editing_a_lexicon_recomputes_only_its_lf(make_project, computed):
    project = make_project(FILES)
    assert [lf.votes for lf in project.statistics()] == [1, 2]
    computed.clear()
    (project.root / "lexicons/insults.txt").write_text("idiot\ndepp")
    assert [lf.votes for lf in Project(project.root).statistics()] == [2, 2]
    assert computed == ["insult"]
    assert [lf.votes for lf in project.statistics()] == [2, 2]


def test_editing_the_data_changes_the_votes(make_project):
    project = make_project(FILES)
    project.statistics()
    (project.root / "data.csv").write_text("text,gold\nIdiot,ok\nIdiot?,ok\nIdiot!,ok\nx,ok\n")
    assert [lf.votes for lf in project.statistics()] == [3, 0]


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:60], lambda data: data[:70] + b"x" + data[71:]]
)
def test_a_damaged_cache_is_rebuilt(make_project, damage):
    project = make_project(FILES)
    project.statistics()
    files = list((project.root / ".workbench/votes").iterdir())
    for path in files:
        path.write_bytes(damage(path.read_bytes()))
    assert len(files) == 2
    assert [lf.votes for lf in Project(project.root).statistics()] == [1, 2]


def test_a_disabled_lf_does_not_vote(make_project):
    project = make_project(
        FILES | {"labeling_functions/toxic/loud.toml": 'kind = "caps"\nlabel = "ok"\nenabled = false'}
    )
    assert [lf.name for lf in project.statistics()] == ["insult"]


def test_a_missing_column_is_an_error_unless_allowed(make_project):
    project, frame = make_project(FILES | CROWD), pd.DataFrame({"text": ["Idiot"]})
    with pytest.raises(WorkbenchError, match=r'crowd\.toml.*column "crowd".*--allow-missing'):
        project.votes(frame)
    assert project.votes(frame, allow_missing=True)["toxic/crowd"].isna().all()


def test_a_column_lf_refuses_other_values(make_project):
    with pytest.raises(WorkbenchError, match=r'crowd\.toml.*"maybe" in row 2'):
        make_project(FILES | CROWD).votes(pd.DataFrame({"text": ["a", "b"], "crowd": ["ok", "maybe"]}))


def test_no_lf_sees_a_gold_column(make_project):
    project = make_project(FILES | {"labeling_functions/toxic/cheat.toml": 'kind = "column"\ncolumn = "GOLD"'})
    with pytest.raises(WorkbenchError, match="gold columns"):
        project.statistics()


def test_lfs_outside_a_tasks_folder_are_not_passed_over(make_project):
    project = make_project(FILES | {"labeling_functions/toxik/a.toml": 'kind = "caps"\nlabel = "toxic"'})
    with pytest.raises(WorkbenchError, match=r'labeling_functions/toxik: .*"labeling_functions/toxic"'):
        project.statistics()


@pytest.mark.parametrize("name", ["a.toml.txt", "new/a.toml"])
def test_an_lf_under_a_wrong_name_is_not_passed_over(make_project, name):
    with pytest.raises(WorkbenchError, match=f"toxic/{name}: would not vote"):
        make_project(FILES | {f"labeling_functions/toxic/{name}": ""}).statistics()


def test_a_lexicon_may_have_any_file_name(make_project):
    rule = 'kind = "lexicon"\nlabel = "toxic"\nlexicon = "Böse Wörter (1).txt"'
    project = make_project(
        FILES | {"labeling_functions/toxic/insult.toml": rule, "lexicons/Böse Wörter (1).txt": "depp"}
    )
    assert project.statistics()[0].votes == 1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_lfs_and_lexicons_from_a_windows_editor_work(make_project, encoding):
    project = make_project(FILES)
    (project.root / "lexicons/insults.txt").write_bytes("blöd\r\n# Übles\r\ndämlich\r\n".encode(encoding))
    rule = "kind = 'regex'\r\nlabel = 'toxic'\r\npattern = 'Müll'\r\n"
    (project.root / "labeling_functions/toxic/loud.toml").write_bytes(rule.encode(encoding))
    votes = project.votes(pd.DataFrame({"text": ["blöd", "Müll"]})).notna()
    assert votes[["toxic/insult", "toxic/loud"]].to_numpy().tolist() == [[True, False], [False, True]]


def test_a_runaway_pattern_is_stopped_with_the_lfs_name(make_project, monkeypatch):
    monkeypatch.setattr("workbench.text.patterns._GRACE_SECONDS", 0.2)
    project = make_project(
        FILES | {"labeling_functions/toxic/slow.toml": "kind='regex'\nlabel='ok'\npattern='(a|aa)+$'"}
    )
    with pytest.raises(WorkbenchError, match=r"slow\.toml: .* was stopped for taking too long"):
        project.votes(pd.DataFrame({"text": ["b", "a" * 200 + "!"]}))


def test_statistics_agree_with_snorkels(sample):
    from snorkel.labeling import LFAnalysis

    votes, gold = sample.workspace.votes()["toxic"], sample.workspace.split().gold["toxic"]
    expected = LFAnalysis(votes.matrix.astype(int)).lf_summary(gold)
    found = [[lf.coverage, lf.overlap, lf.conflict, lf.precision] for lf in sample.statistics() if lf.task == "toxic"]
    np.testing.assert_allclose(found, expected[["Coverage", "Overlaps", "Conflicts", "Emp. Acc."]])
    assert expected["Conflicts"].max() > 0


def test_precision_leaves_out_rows_without_gold(make_project):
    project = make_project(FILES | {"data.csv": "text,gold\n!!!,toxic\na!!!,ok\nb!!!,\nIdiot,\n"})
    assert [(lf.votes, lf.precision) for lf in project.statistics()] == [(1, None), (3, 0.5)]


def test_any_kind_of_pandas_column_may_come_along(make_project):
    project = make_project(
        FILES | {"workbench.toml": "data = {train = 'data.csv', id = 'key'}\ntasks.toxic.labels = ['ok', 'toxic']"}
    )
    keys = [uuid.UUID(int=1), uuid.UUID(int=2)]
    odd = {
        "bin": pd.cut([1, 2], 2),
        "month": pd.period_range("2020", periods=2),
        "time": pd.to_datetime(["2020-01-01T00:00+05:30"] * 2),
        "amount": [Decimal("1e50")] * 2,
    }
    votes = project.votes(pd.DataFrame({"text": ["!!!", "a"], **odd}, pd.Index(keys, name="key")))
    assert votes["id"].tolist() == [str(key) for key in keys]
    assert votes["toxic/loud"].notna().tolist() == [True, False]
    with pytest.raises(WorkbenchError, match="A list is no pandas DataFrame"):
        project.votes(["a"])


@pytest.mark.parametrize(
    ("extra", "message"),
    [("seed = 99999999999", "seed = 99999999999"), ("tasks.t_reason.labels = [0, 1]", 'both export "t_reason"')],
)
def test_settings_that_would_fail_later_fail_at_once(make_project, extra, message):
    with pytest.raises(WorkbenchError, match=message):
        make_project({"workbench.toml": f"data.train = 'data.csv'\ntasks.t.labels = [0, 1]\n{extra}"})


def test_pairs_of_lfs_count_their_shared_rows_and_agreements(make_project):
    votes = make_project(FILES | CROWD).workspace.votes()["toxic"]
    assert votes.names == ["crowd", "insult", "loud"]
    assert votes.shared.tolist() == [[2, 1, 1], [1, 1, 0], [1, 0, 2]]
    assert votes.agreements.tolist() == [[2, 1, 0], [1, 1, 0], [0, 0, 2]]


def test_lfs_are_loaded_again_only_after_a_change_even_one_that_keeps_size_and_time(make_project):
    project = make_project(FILES)
    first, lexicon = project.workspace.loaded(), project.root / "lexicons/insults.txt"
    assert project.workspace.loaded() is first
    before = lexicon.stat()
    lexicon.write_text("danke")
    os.utime(lexicon, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert project.workspace.lfs()[0].entries == ("danke",)
    (project.root / "labeling_functions/toxic/loud.toml").rename(project.root / "labeling_functions/loud.toml")
    with pytest.raises(WorkbenchError, match="is not named after a task"):
        project.workspace.lfs()
