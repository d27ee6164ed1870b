import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone, is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import get_scorer, roc_auc_score
from sklearn.model_selection import FixedThresholdClassifier, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from workbench import RunClassifier, WorkbenchError


@pytest.fixture
def run(trained):
    return trained.run()


@pytest.fixture
def frame(trained):
    return pd.read_csv(trained.root / "data/sample.csv").iloc[::4]


def test_it_gives_the_exported_labels_and_probabilities_in_sorted_order(run, frame):
    model, exported = RunClassifier(run, "engaging"), run.predict(frame)  # the task lists "other" first
    assert is_classifier(model)
    assert model.classes_.tolist() == ["engaging", "other"]
    assert model.predict(frame).tolist() == exported["engaging"].tolist()
    assert np.allclose(model.predict_proba(frame), exported[["engaging_p_engaging", "engaging_p_other"]], atol=1e-3)
    assert model.score(frame, frame["engaging"]) == (exported["engaging"] == frame["engaging"]).mean()
    area = roc_auc_score(frame["engaging"] == "engaging", exported["engaging_p_engaging"])
    assert get_scorer("roc_auc")(model, frame, frame["engaging"]) == pytest.approx(area, abs=0.01)


def test_texts_come_in_any_container(run):
    texts, model = ["Hau ab, du Idiot!!!", "Vielen Dank für den Beitrag."], RunClassifier(run, "toxic")
    series, table = pd.Series(texts, [7, 3]), pl.DataFrame({"text": texts})
    for x in (texts, tuple(texts), series, np.array(texts), np.array(texts)[:, None], table, table["text"]):
        assert model.predict(x).tolist() == ["toxic", "ok"]
    assert model.set_params(text="body").predict(series.to_frame("body")).tolist() == ["toxic", "ok"]
    assert model.predict_proba([]).shape == (0, 2)


def test_other_values_may_stand_for_the_labels(run, frame):
    named, numbered = RunClassifier(run, "fact"), RunClassifier(run, "fact", classes=[0, 1])
    assert (numbered.predict(frame) == 1).tolist() == (named.predict(frame) == "fact").tolist()
    assert np.allclose(numbered.predict_proba(frame)[:, 1], named.predict_proba(frame)[:, 0])


def test_it_works_inside_scikit_learns_meta_estimators(run, frame):
    model, x, y = RunClassifier(run, "engaging"), frame["text"], frame["engaging"]
    labels, probabilities = model.predict(x).tolist(), model.predict_proba(x)
    pipeline = make_pipeline(FunctionTransformer(lambda posts: [post["body"] for post in posts]), model)
    assert cross_val_predict(pipeline, [{"body": text} for text in x], y, cv=2).tolist() == labels

    calibrated = CalibratedClassifierCV(FrozenEstimator(model)).fit(x, y).predict_proba(x)
    assert calibrated[:, 0].mean() == pytest.approx((y == "engaging").mean(), abs=0.05)
    assert roc_auc_score(y == "engaging", calibrated[:, 0]) > 0.9

    strict = FixedThresholdClassifier(model, threshold=0.9, pos_label="engaging").fit(x, y)
    assert (strict.predict(x) == "engaging").tolist() == (probabilities[:, 0] >= 0.9).tolist()


def test_clones_and_pickles_hold_no_copy_of_the_models(run, frame):
    model = RunClassifier(run, "toxic", classes=[False, True])
    labels = model.predict(frame).tolist()
    assert clone(model).set_params(task="fact").run is run
    assert len(sent := pickle.dumps(model)) < 1000
    assert pickle.loads(sent).predict(frame).tolist() == labels


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda run: RunClassifier(run).predict(["a"]), 'several tasks. Pass "toxic", "engaging" or "fact"'),
        (lambda run: RunClassifier(run, "toxic").predict("one text"), "str is no column of texts"),
        (lambda run: RunClassifier(run, "toxic").predict([["a", "b"]]), "list is no column of texts"),
        (lambda run: RunClassifier(run, "toxic").fit(["a"], [1]), r"y holds 1, .* are \['ok', 'toxic'\]"),
        (lambda run: RunClassifier(run, "toxic", [1, 1]).predict(["a"]), 'of its own for "ok" and "toxic"'),
    ],
)
def test_misuse_is_explained(run, use, message):
    with pytest.raises(WorkbenchError, match=message):
        use(run)
