"""The peer: the usual script with Snorkel, TfidfVectorizer and LinearSVC."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC
from snorkel.labeling import LFAnalysis, PandasLFApplier
from snorkel.labeling.model import LabelModel

from benchmarks.lfs import snorkel_lfs
from benchmarks.timing import timed
from workbench.arrays import Ints


class ByHand:
    """It has no cross-fitting, relabelling, calibration or explanations. Each step gives its seconds first.

    The LFs are applied to the frame once, and that time counts towards each step that starts with it.
    """

    def __init__(self, frame: pd.DataFrame) -> None:
        self.frame, self._lfs = frame, snorkel_lfs()
        self._label_model = LabelModel(verbose=False)
        words = TfidfVectorizer(ngram_range=(1, 2), min_df=2)
        characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 5), lowercase=False, min_df=2)
        self._svc = make_pipeline(make_union(words, characters), LinearSVC(C=0.15, class_weight="balanced"))

    @cached_property
    def votes(self) -> tuple[float, Ints]:
        return timed(lambda: self._apply(self.frame))

    def statistics(self) -> tuple[float, pd.DataFrame]:
        applying, votes = self.votes
        analysing, summary = timed(lambda: LFAnalysis(votes, self._lfs).lf_summary())
        return applying + analysing, summary

    def train(self) -> float:
        applying, votes = self.votes
        return applying + timed(lambda: self._fit(votes))[0]

    def predict(self, frame: pd.DataFrame) -> float:
        def labels() -> Any:
            probabilities = self._label_model.predict_proba(self._apply(frame))
            return np.diff(np.log(probabilities))[:, 0] + self._svc.decision_function(frame["text"]) > 0

        return timed(labels)[0]

    def _apply(self, frame: pd.DataFrame) -> Ints:
        return np.asarray(PandasLFApplier(self._lfs).apply(frame, progress_bar=False))

    def _fit(self, votes: Ints) -> None:
        self._label_model.fit(votes, progress_bar=False)
        labels = self._label_model.predict(votes)
        self._svc.fit(self.frame["text"][labels >= 0], labels[labels >= 0])
