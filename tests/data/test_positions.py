import hashlib

import numpy as np
import polars as pl
import pytest

from workbench.data.loading import table_rows
from workbench.data.positions import positions
from workbench.errors import WorkbenchError

TEXTS = [f"Kommentar {number}" for number in range(1000)]


def placed(settings, **columns):
    return positions(table_rows(pl.DataFrame(columns), settings), settings)


def test_folds_are_equal_and_follow_the_seed_but_not_the_order_of_rows(configured):
    position = placed(configured(), text=TEXTS)
    assert np.bincount((position * 5).astype(int)).tolist() == [200] * 5
    assert placed(configured(), text=TEXTS[::-1]).tolist() == position[::-1].tolist()
    assert abs(np.corrcoef(position, placed(configured(seed=1), text=TEXTS))[0, 1]) < 0.1


def test_positions_rest_on_published_hashes_alone(configured):
    """Folds must not move with a library's release, so they are worked out here in plain Python."""

    def lot(text: str) -> int:
        value = int(hashlib.blake2b(text.encode(), digest_size=8).hexdigest(), 16)
        value ^= int(hashlib.sha256(hashlib.sha256(b"0").digest()).hexdigest()[:16], 16)
        value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        return (value ^ value >> 27) * 0x94D049BB133111EB % 2**64

    line = sorted(TEXTS[:20], key=lot)
    assert placed(configured(), text=line).tolist() == [(rank + 0.5) / 20 for rank in range(20)]


def test_equal_texts_and_groups_chain_together(configured):
    position = placed(
        configured(group="thread"),
        text=["a", "schön", "scho\u0308n", "b", "c", "d", "e", "f"],
        thread=["1", "1", "2", "2", "", "", "3", "4"],
    )
    assert len(set(position[:4])) == 1
    assert len(set(position)) == 5


@pytest.mark.parametrize(
    "times",
    [
        ["2024-01-02T00:30:00+02:00", "2023-12-31", "2024-02-01 10:00", "2024-01-01T23:00:00Z"],
        ["02.01.2024 10:00", "01.12.2023 10:00", "01.02.2024 10:00", "03.01.2024 10:00"],
        ["1/2/2024", "12/31/2023", "2/1/2024", "1/3/2024"],
        ["100", "99", "1000", "101.5"],
    ],
)
def test_with_a_time_column_positions_follow_time(configured, times):
    assert placed(configured(time="at"), text=TEXTS[:4], at=times).tolist() == [0.375, 0.125, 0.875, 0.625]


def test_ambiguous_dates_need_their_format(configured):
    columns = {"text": ["a", "b"], "at": ["01/02/2024", "02/01/2024"]}
    with pytest.raises(WorkbenchError, match=r"day or the month.*time_format"):
        placed(configured(time="at"), **columns)
    assert placed(configured(time="at", time_format="%d/%m/%Y"), **columns).tolist() == [0.75, 0.25]


def test_a_cell_that_is_no_time_is_named(configured):
    with pytest.raises(WorkbenchError, match='"gestern" in row 2 of the column "at"'):
        placed(configured(time="at"), text=["a", "b"], at=["2024-01-01", "gestern"])
