"""A linear SVC per task, on shared TF-IDF features."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import scipy.sparse as sparse
from safetensors.numpy import load_file, save
lazy from sklearn.exceptions import ConvergenceWarning
lazy from sklearn.svm import LinearSVC

from workbench.arrays import Floats, Ints, Mask
from workbench.models.member import Reading, SoftLabels
from workbench.models.regression import Term, regress
from workbench.models.tfidf import Features, Tfidf
from workbench.progress import Progress, silent
from workbench.text.texts import Texts

_C = 0.15
_LOG_ODDS_PER_MARGIN = 3.0
_SHARD_ROWS = 50_000  # larger data is fitted in shards, whose models are averaged, so memory stays bounded
_WEAK_ROWS_PER_FOLD = 5000
_FEWEST_ALONE = 20  # gold rows
_FILE = "weights.safetensors"


@dataclass(frozen=True)
class Svc:
    tfidf: Tfidf
    weights: dict[str, Floats]
    """Per task: a row per feature, the intercept as a last row, and a column per label."""

    @classmethod
    def fit(
        cls,
        texts: Texts,
        targets: dict[str, SoftLabels],
        folds: dict[str, Ints],
        seed: int,
        progress: Progress = silent,
    ) -> tuple[Self, dict[str, Floats]]:
        """Also gives each row's out-of-fold log-odds, for the tasks in `folds`, and NaN for the others."""
        tfidf = Tfidf.fit(texts.tokens)
        shards = np.array_split(np.random.default_rng(seed).permutation(len(texts)), -(-len(texts) // _SHARD_ROWS))
        steps = len(shards) * len(targets)
        weights: dict[str, Floats] = {}
        log_odds = {task: np.full(target.probabilities.shape, np.nan) for task, target in targets.items()}
        for number, (rows, matrix) in enumerate(_matrices(tfidf, texts, shards)):
            for done, (task, target) in enumerate(targets.items(), number * len(targets)):
                progress("Fitting the SVC", done, steps)
                labels, row_weights = target.probabilities[rows], target.weights[rows]
                weights[task] = weights.get(task, 0) + fit_weights(matrix, labels, row_weights, seed) / len(shards)
                if task in folds:
                    thinned = _thinned(row_weights, seed)
                    log_odds[task][rows] = cross_fitted(matrix, labels, thinned, folds[task][rows], seed)
        for task in folds.keys() & targets.keys():
            if len(rows := _outweighed_gold(targets[task])):
                matrix, gold = tfidf.transform(texts.take(rows).tokens).matrix(), targets[task].probabilities[rows]
                weights[task], log_odds[task][rows] = _blended(
                    weights[task], log_odds[task][rows], matrix, gold, folds[task][rows], seed
                )
        progress("Fitting the SVC", steps, steps)
        return cls(tfidf, weights), dict(log_odds)

    def read(self, texts: Texts, progress: Progress = silent) -> dict[str, Reading]:
        features = self.tfidf.transform(texts.tokens)
        return {task: reading(features, weights) for task, weights in self.weights.items()}

    def save(self, folder: Path) -> None:
        folder.mkdir()
        arrays = {f"task/{task}": np.ascontiguousarray(weights) for task, weights in self.weights.items()}
        (folder / _FILE).write_bytes(save({"buckets": self.tfidf.buckets, "idf": self.tfidf.idf, **arrays}))

    @classmethod
    def load(cls, folder: Path) -> Self:
        arrays = load_file(folder / _FILE)
        tfidf = Tfidf(arrays.pop("buckets"), arrays.pop("idf"))
        return cls(tfidf, {key.removeprefix("task/"): weights for key, weights in arrays.items()})


def _matrices(tfidf: Tfidf, texts: Texts, shards: Sequence[Ints]) -> Iterator[tuple[Ints, sparse.csr_array]]:
    for rows in map(np.sort, shards):
        yield rows, tfidf.transform((texts if len(shards) == 1 else texts.take(rows)).tokens).matrix()


def _thinned(row_weights: Floats, seed: int) -> Floats:
    """A sample of the weak rows stands for them all, since cross-fitting serves only to judge the gold rows."""
    weak = np.random.default_rng(seed).permutation(np.flatnonzero(row_weights < 1))
    thinned = row_weights.copy()
    thinned[weak[:_WEAK_ROWS_PER_FOLD]] *= max(len(weak) / _WEAK_ROWS_PER_FOLD, 1)
    thinned[weak[_WEAK_ROWS_PER_FOLD:]] = 0
    return thinned


def _outweighed_gold(target: SoftLabels) -> Ints:
    """The gold rows, which are those of full weight, if weak labels can drown them and they can stand alone."""
    is_gold = target.weights == 1
    rarest = target.probabilities[is_gold].sum(axis=0).min()
    outweighed = target.weights[~is_gold].sum() > is_gold.sum() / 10
    return np.flatnonzero(is_gold & (outweighed and is_gold.sum() >= _FEWEST_ALONE and rarest > 0))


def _blended(
    weights: Floats, log_odds: Floats, matrix: sparse.csr_array, gold: Floats, folds: Ints, seed: int
) -> tuple[Floats, Floats]:
    """Adds an SVC on the gold rows alone, and weighs the two on those rows. So bad weak labels give way."""
    every = np.ones(len(gold))
    alone = cross_fitted(matrix, gold, every, folds, seed)

    def shares(rows: Mask) -> list[float]:
        terms = [Term(log_odds[rows], 0.5, 0.4), Term(alone[rows], 1.0, 0.4)]
        no_votes = np.empty((rows.sum(), 0), int)
        return list(regress(terms, no_votes, gold[rows].argmax(axis=1), 1.0, 0).terms.tolist())

    blended = np.zeros_like(alone)
    for fold in np.unique(folds):
        mixed, pure = shares(folds != fold)
        blended[folds == fold] = (mixed * log_odds + pure * alone)[folds == fold]
    mixed, pure = shares(every > 0)
    return mixed * weights + pure * fit_weights(matrix, gold, every, seed), blended


def fit_weights(matrix: sparse.csr_array, probabilities: Floats, row_weights: Floats, seed: int) -> Floats:
    labels, row_weights = SoftLabels(probabilities, row_weights).hardened()
    rows = np.flatnonzero(row_weights > 1e-9)
    mass = np.bincount(labels[rows], row_weights[rows], probabilities.shape[1])
    present = np.flatnonzero(mass)
    weights = np.zeros((matrix.shape[1] + 1, len(mass)), np.float32)
    weights[-1, mass == 0] = -1
    if len(present) > 1:
        balanced = row_weights[rows] * mass.sum() / (len(present) * mass[labels[rows]])
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            svc = LinearSVC(C=_C, dual=True, tol=0.1, random_state=seed).fit(matrix[rows], labels[rows], balanced)
        fitted = np.vstack([svc.coef_.T, svc.intercept_])
        weights[:, present] = fitted * [-0.5, 0.5] if len(present) == 2 else fitted
    return weights * np.float32(_LOG_ODDS_PER_MARGIN)


def cross_fitted(
    matrix: sparse.csr_array, probabilities: Floats, row_weights: Floats, folds: Ints, seed: int
) -> Floats:
    """Each row's log-odds from a fit without its fold."""
    log_odds = np.zeros(probabilities.shape)
    for fold in np.unique(folds):
        weights = fit_weights(matrix, probabilities, row_weights * (folds != fold), seed)
        log_odds[folds == fold] = matrix[folds == fold] @ weights[:-1] + weights[-1]
    return log_odds


def reading(features: Features, weights: Floats) -> Reading:
    terms = features.terms(weights[:-1])
    return Reading(features.tokens.row_sums(terms) + weights[-1], terms)
