import numpy as np
import polars as pl
import pytest

from workbench.config import Task
from workbench.data.labels import labels_in, parse_labels
from workbench.errors import WorkbenchError


def parsed(cells: list[str | None], labels: object) -> list[int]:
    indices = parse_labels(
        pl.Series("gold", cells, pl.String), Task.parse({"name": "t", "labels": labels}, ""), "a.csv"
    )
    assert indices.dtype == np.int16
    return indices.tolist()


def test_a_label_may_be_spelled_in_many_ways():
    cells = ["1", "1.0", "1,0", "TRUE", "WAHR", " Toxic ", "0", "false", "OK", "", " ", None]
    assert parsed(cells, {"ok": "0", "toxic": "1"}) == [1] * 6 + [0] * 3 + [-1] * 3


def test_composed_and_decomposed_letters_are_alike():
    assert parsed(["bo\u0308se", "GUT"], ["gut", "böse"]) == [1, 0]


def test_a_spelling_wins_over_a_name_and_an_exact_number_over_an_equal_one():
    assert parsed(["1", "2"], {"0": "1", "1": "2"}) == [0, 1]
    assert parsed(["1.10", "1.1"], ["1.1", "1.10"]) == [1, 0]


def test_an_unknown_label_is_named_with_its_row():
    with pytest.raises(WorkbenchError, match=r'a\.csv: "maybe" in row 3 of the column "gold".*Use "ham" or "spam"'):
        parsed(["ham", "", "maybe", "x"], ["ham", "spam"])


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (["1.0", "1", "1", "0.0", ""], ["0", "1"]),
        (["True", "True", "False"], ["False", "True"]),
        (["hateful", "hateful", "non-hateful"], ["non-hateful", "hateful"]),
        (["OFFENSE", "OFFENSE", "offense ", "OTHER"], ["OTHER", "OFFENSE"]),
        (["rare", "usual", "usual"], ["usual", "rare"]),
        (["10", "2", "1"], ["1", "2", "10"]),
    ],
)
def test_a_column_gives_its_labels_with_the_flagged_one_second(cells, labels):
    assert labels_in(pl.Series(cells)) == labels


def test_marks_for_a_missing_value_are_no_label_unless_the_task_names_them(caplog):
    cells = ["ham", "NA", "NULL", "spam", "#N/A", "ham"]
    assert parsed(cells, ["ham", "spam"]) == [0, -1, -1, 1, -1, 0]
    assert '"NULL" in the column "gold" is read as no label' in caplog.text
    assert parsed(["EU", "NA"], ["EU", "NA"]) == [0, 1]
    assert labels_in(pl.Series(cells)) == ["ham", "spam"]
