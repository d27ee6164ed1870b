"""Twenty LFs on a pandas frame, beside Snorkel's applier and a plain loop."""

from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.by_hand import ByHand
from benchmarks.lfs import LABELS, plain_lfs
from benchmarks.timing import report, timed
from workbench import Project


def table(root: Path, peer: ByHand) -> None:
    # `votes` on a frame uses no cache. This first call also compiles the patterns.
    first, _ = timed(lambda: Project(root).votes(peer.frame))
    own, votes = timed(lambda: Project(root).votes(peer.frame), repeats=5)

    snorkel, expected = peer.votes
    texts, functions = peer.frame["text"].to_list(), plain_lfs().values()
    loop, _ = timed(lambda: [[vote(text) for vote in functions] for text in texts])
    matrix = np.column_stack([pd.Index(LABELS).get_indexer(pd.Index(votes[name])) for name in votes.columns[1:]])
    if not np.array_equal(matrix, expected):
        raise SystemExit(f"The votes differ from Snorkel's in {(matrix != expected).sum()} cells.")
    report("20 LFs on a pandas frame, first call", first, "`PandasLFApplier`", snorkel)
    report("The same, median of five later calls", own, "`PandasLFApplier`", snorkel)
    report("The same", own, "A plain loop over compiled patterns and sets", loop)
