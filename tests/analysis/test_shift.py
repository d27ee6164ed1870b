from pathlib import Path

import pytest

from workbench.analysis.shift import Shift
from workbench.errors import WorkbenchError

LFS = {
    f"labeling_functions/toxic/{name}.toml": f"kind = 'regex'\nlabel = 'toxic'\npattern = '{name}'\n"
    for name in ("covid", "idiot")
}


def table(covid, rows=100, gold="ok"):
    """Every fifth row says "idiot", and the first few say "covid"."""
    return "text,gold\n" + "".join(
        f"{'covid' * (n < covid)} {'idiot' * (n % 5 == 0)} {n},{gold}\n" for n in range(rows)
    )


def settings(data):
    return {"workbench.toml": f'[data]\n{data}\n[tasks.toxic]\ncolumn = "gold"\nlabels = ["ok", "toxic"]\n'}


def test_an_lf_that_falls_silent_on_dev_is_flagged(make_project):
    project = make_project(
        LFS | settings('train = "a.csv"\ndev = "b.csv"') | {"a.csv": table(40), "b.csv": table(1, 50)}
    )
    shifts = project.inspector.shifts("toxic")
    (flag,) = [flag for flag in project.inspector.flags("toxic", shifts) if flag.kind == "shifted"]

    assert shifts == [Shift("covid", "b.csv", 0.02, 0.4, True), Shift("idiot", "b.csv", 0.2, 0.2, False)]
    assert "2.0% of b.csv, against 40.0% in train" in flag.message


def test_each_file_of_train_is_compared_with_the_others(make_project):
    files = {"1.csv": table(0), "2.csv": table(0), "3.csv": table(30, 50)}
    shifts = make_project(LFS | settings('train = "*.csv"') | files).inspector.shifts("toxic")

    assert [(shift.file, shift.coverage, shift.train_coverage) for shift in shifts if shift.lf == "covid"] == [
        ("1.csv", 0, 0.2),
        ("2.csv", 0, 0.2),
        ("3.csv", 0.6, 0),
    ]


def test_a_few_votes_more_or_less_are_no_shift(make_project):
    project = make_project(LFS | {"data.csv": table(4), "new.csv": table(0)})

    assert project.inspector.shifts("toxic", Path("new.csv"))[0] == Shift("covid", "new.csv", 0, 0.04, False)


def test_test_is_read_only_on_request_and_its_labels_never(make_project):
    project = make_project(LFS | settings('train = "a.csv"\ntest = "b.csv"') | {"a.csv": table(40)})
    assert project.inspector.shifts("toxic") == []

    (project.root / "b.csv").write_text(table(10, gold="unreadable"))
    assert project.inspector.shifts("toxic", test=True)[0].coverage == 0.1


def test_an_lf_whose_column_a_file_lacks_is_left_out(make_project):
    crowd = {"labeling_functions/toxic/crowd.toml": "kind = 'column'\ncolumn = 'crowd'\n"}
    project = make_project(LFS | crowd | {"data.csv": "text,gold,crowd\nhi,ok,ok\n", "new.csv": table(0)})

    assert [shift.lf for shift in project.inspector.shifts("toxic", Path("new.csv"))] == ["covid", "idiot"]
    with pytest.raises(WorkbenchError, match=r"absent\.csv is not a file"):
        project.inspector.shifts("toxic", Path("absent.csv"))
