"""The scikit-learn classifiers that a recipe can name, and how they lie on disk."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import scipy.sparse as sparse
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC, LinearSVC
from sklearn.utils.validation import has_fit_parameter

from workbench.arrays import Floats, Ints
from workbench.errors import WorkbenchError
from workbench.papers.choices import from_extra
from workbench.papers.estimator_migration import load_estimator
from workbench.papers.features import Matrix, dense

_CLASSES = {
    "logistic": LogisticRegression,
    "linear_svc": LinearSVC,
    "svc": SVC,
    "mlp": MLPClassifier,
    "forest": RandomForestClassifier,
    "boosting": HistGradientBoostingClassifier,
    "naive_bayes": GaussianNB,
}
_DENSE_ONLY = (HistGradientBoostingClassifier, GaussianNB)
# What these classifiers hold beside the plain values, arrays and estimators that skops trusts by itself.
_TRUSTED = [
    "scipy.sparse._csr.csr_array",
    "scipy.sparse._csr.csr_matrix",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
    "sklearn.tree._tree.Tree",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
]
_LOG_ODDS_PER_MARGIN = 3.0
_MOST_DENSE_CELLS = 250_000_000
_NEVER = -10.0  # the log-odds of a label that no row had


@dataclass(frozen=True)
class Classifier:
    estimator: Any

    @classmethod
    def fit(
        cls, name: str, parameters: Mapping[str, Any], matrix: Matrix, labels: Ints, weights: Floats, seed: int
    ) -> Self:
        if len(np.unique(labels)) < 2:
            return cls(DummyClassifier().fit(np.zeros((1, 1)), labels[:1] if len(labels) else [0]))
        estimator = _CLASSES[name]()
        if isinstance(estimator, _DENSE_ONLY) and sparse.issparse(matrix) and np.prod(matrix.shape) > _MOST_DENSE_CELLS:
            raise WorkbenchError(f'"{name}" cannot take {matrix.shape[1]:,} n-grams. Give their block svd = 300.')
        if isinstance(estimator, LogisticRegression):
            parameters = _convert_c_to_alpha(parameters)
        seeded = {"random_state": seed} if "random_state" in estimator.get_params() else {}
        weighted = {"sample_weight": weights / weights.mean()} if has_fit_parameter(estimator, "sample_weight") else {}
        try:
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                estimator.set_params(**seeded | dict(parameters))
                return cls(estimator.fit(_input(estimator, matrix), labels, **weighted))
        except (ValueError, TypeError) as error:
            raise WorkbenchError(f"parameters: scikit-learn refuses them: {error}") from error

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            estimator = load_estimator(path, _TRUSTED)
        except TypeError as error:  # skops found a type that is not listed, and built nothing
            raise WorkbenchError(f"{path}: holds a type that no recipe stores. Train again.") from error
        if type(estimator) not in (DummyClassifier, *_CLASSES.values()):
            raise WorkbenchError(f"{path}: holds a type that no recipe stores. Train again.")
        return cls(estimator)

    def save(self, path: Path) -> None:
        from_extra("skops.io").dump(self.estimator, path)

    def log_odds(self, matrix: Matrix, labels: int) -> Floats:
        estimator, matrix = self.estimator, _input(self.estimator, matrix)
        if hasattr(estimator, "decision_function"):
            own = estimator.decision_function(matrix)
            own = own * (_LOG_ODDS_PER_MARGIN if isinstance(estimator, SVC | LinearSVC) else 1)
            own = np.outer(own, [-0.5, 0.5]) if own.ndim == 1 else own
        else:
            own = np.log(np.nan_to_num(estimator.predict_proba(matrix)) + 1e-3)
        log_odds: Floats = np.tile(own.min(axis=1, keepdims=True) + _NEVER, labels)
        log_odds[:, estimator.classes_] = own
        return log_odds


def _convert_c_to_alpha(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Recipes may set `C`, as for the SVCs. `LogisticRegression` has replaced it with its inverse, `alpha`."""
    converted = dict(parameters)
    if (c := converted.pop("C", None)) is None:
        return converted
    if "alpha" in converted:
        raise WorkbenchError('parameters: "logistic" got both C and alpha. Set one of them; alpha is 1 / C.')
    if not isinstance(c, int | float) or not c > 0:
        raise WorkbenchError(f'parameters: invalid C = {c!r} for "logistic"; expected a positive number.')
    return converted | {"alpha": 1 / c}


def _input(estimator: Any, matrix: Matrix) -> Matrix:
    return dense(matrix) if isinstance(estimator, _DENSE_ONLY) else matrix
