"""The `quick` recipe beside the usual script."""

from pathlib import Path

import pandas as pd

from benchmarks.by_hand import ByHand
from benchmarks.timing import report, timed
from workbench import Project


def table(root: Path, peer: ByHand, new: pd.DataFrame) -> None:
    ByHand(new.head(500)).train()  # loads the libraries that both sides use
    own, run = timed(lambda: Project(root).train("quick"))
    report("Training `quick`", own, "Snorkel, `TfidfVectorizer` and `LinearSVC`", peer.train())
    own, _ = timed(lambda: run.predict(new))
    report("Predicting new texts, with explanations", own, "The same, without explanations", peer.predict(new))
