import numpy as np
import pandas as pd
from typer.testing import CliRunner

from benchmarks.accuracy import app
from benchmarks.datasets import weak_project


def write_wrench(folder):
    """The text gives the label away. The LFs vote on three rows in four, and on test they are always wrong."""
    (folder / "wrench_youtube").mkdir()
    for split, rows in {"train": 80, "dev": 40, "test": 20}.items():
        row = np.arange(rows)
        labels, wrong = np.where(row // 4 % 2, "spam", "ham"), np.where(row // 4 % 2, "ham", "spam")
        votes = {f"lf_{n}": np.where(row % 4 <= n, wrong if split == "test" else labels, "") for n in range(3)}
        texts = [f"{'win a prize' if label == 'spam' else 'lovely song'} {split}{n}" for n, label in enumerate(labels)]
        table = {"id": [f"{split}{n}" for n in row], "text": texts, "label": "" if split == "train" else labels}
        pd.DataFrame(table | votes).to_csv(folder / "wrench_youtube" / f"{split}.csv", index=False)


def test_the_no_gold_table_scores_test_and_reuses_kept_runs(tmp_path):
    write_wrench(tmp_path)
    arguments = ["no-gold", "--set", "youtube", "--recipe", "quick", "--from", str(tmp_path), "--keep", str(tmp_path)]
    first, second = (CliRunner().invoke(app, arguments, catch_exceptions=False).stdout for _ in range(2))
    assert "| Majority vote, ties to the first label | LFs only | 15.0 (" in first  # three silent rows are ham
    assert "| `quick` | Gold only | 100.0 (" in first
    assert first.splitlines()[-3:] == second.splitlines()[-3:]
    assert len(list(tmp_path.glob("youtube*/runs/*quick*"))) == 3


def test_a_row_of_dev_is_either_gold_or_scored(tmp_path):
    write_wrench(tmp_path)
    workspace = weak_project("youtube", tmp_path, tmp_path, gold="half-dev").workspace
    train, dev = (set(workspace.split(name).rows.ids) for name in ("train", "dev"))
    assert (len(train), len(dev), train & dev) == (100, 20, set())
