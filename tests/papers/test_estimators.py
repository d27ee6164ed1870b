import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from workbench import WorkbenchError
from workbench.papers.estimators import Classifier

# Written by the Classifier class of release bc213bb, on Python 3.11 with these scikit-learn versions.
STORED_CLASSIFIERS = [
    *(("1.9", name) for name in ["logistic", "linear_svc", "svc", "mlp", "forest", "boosting", "naive_bayes"]),
    ("1.8", "boosting"),
]
FEATURES, LABELS = np.array([[-2.0], [-1], [0], [0.5], [2], [3]]), np.array([0, 0, 1, 0, 1, 1])


def fit_logistic(parameters):
    return Classifier.fit("logistic", parameters, FEATURES, LABELS, np.ones(len(LABELS)), seed=0)


@pytest.mark.parametrize(("version", "name"), STORED_CLASSIFIERS)
def test_a_classifier_stored_by_an_earlier_scikit_learn_predicts_the_same(version, name):
    directory = Path(__file__).parent / "fixtures" / f"scikit-learn-{version}"
    expected = json.loads((directory / "expected.json").read_text("utf-8"))
    classifier = Classifier.load(directory / f"{name}.skops")
    np.testing.assert_allclose(classifier.log_odds(np.array(expected["features"]), 3), expected[name], atol=1e-7)


@pytest.mark.parametrize("parameters", [{"C": 0.25}, {"alpha": 4}])
def test_logistic_regression_takes_c_or_its_inverse(parameters):
    expected = LogisticRegression(alpha=4).fit(FEATURES, LABELS).coef_
    np.testing.assert_allclose(fit_logistic(parameters).estimator.coef_, expected)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [({"C": 0}, "invalid C = 0"), ({"C": "high"}, "invalid C = 'high'"), ({"C": 2, "alpha": 2}, "both C and alpha")],
)
def test_invalid_regularization_is_an_error(parameters, message):
    with pytest.raises(WorkbenchError, match=message):
        fit_logistic(parameters)
