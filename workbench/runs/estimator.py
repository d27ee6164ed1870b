"""A run as a scikit-learn classifier."""

from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin

from workbench.arrays import Floats, Ints
from workbench.config import Task
from workbench.data.loading import frame_rows
from workbench.errors import WorkbenchError
from workbench.runs.run import Run
from workbench.wording import quoted


class RunClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """One task of a trained run. It takes texts, or a frame with the text column and those that LFs read.

    `classes` are the values that stand for the task's labels in `y`, in the task's order; by default their names.
    """

    def __init__(
        self, run: Run, task: str | None = None, classes: Sequence[Hashable] | None = None, text: str | None = None
    ) -> None:
        self.run, self.task, self.classes, self.text = run, task, classes, text

    @property
    def classes_(self) -> NDArray[Any]:
        """Sorted, as scikit-learn's metrics assume."""
        return np.sort(self._values)

    def fit(self, x: Any, y: Any = None) -> Self:
        """Learns nothing, since a run is immutable. It only checks that `y` holds the classes."""
        known = self._values.tolist()
        if y is not None and (unknown := [label for label in pd.unique(np.ravel(y)).tolist() if label not in known]):
            raise WorkbenchError(
                f'y holds {unknown[0]!r}, but the classes of "{self._task.name}" are {known}. '
                "Leave out rows without a label, or say what stands for each label, as in classes=[0, 1]."
            )
        return self

    def predict(self, x: Any) -> NDArray[Any]:
        """The labels that the run exports. Its thresholds pick them, so they need not be the likeliest."""
        labels: NDArray[Any] = self._values[self._answers(x)[1]]
        return labels

    def predict_proba(self, x: Any) -> Floats:
        """A column for each of `classes_`."""
        return self._answers(x)[0][:, np.argsort(self._values)]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_clone__(self) -> Self:
        return type(self)(**self.get_params())  # shares the run, where `clone` would copy its encoder

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopened, (self.run.folder, self.task, self.classes, self.text)  # for `n_jobs`

    @property
    def _task(self) -> Task:
        tasks = self.run.settings.tasks
        if self.task is None and len(tasks) > 1:
            raise WorkbenchError(f'The run "{self.run.id}" has several tasks. Pass {quoted(tasks)} as task.')
        return self.run.settings.task(self.task or next(iter(tasks)))

    @property
    def _values(self) -> NDArray[Any]:
        labels = self._task.labels
        if self.classes is None:
            return np.array(labels, object)
        if not len(labels) == len(self.classes) == len(set(self.classes)):
            raise WorkbenchError(f"classes is {self.classes}. Give a value of its own for {quoted(labels, 'and')}.")
        return np.array(self.classes)

    def _answers(self, x: Any) -> tuple[Floats, Ints]:
        task, settings = self._task.name, self.run.settings
        rows = frame_rows(_as_frame(x, self.text or settings.data.text), settings, self.text)
        probabilities, labels = self.run.models[task].answers(self.run.inputs(rows)[task])
        return probabilities, labels["stack"]


def _as_frame(x: Any, text: str) -> pd.DataFrame:
    if isinstance(x, pd.DataFrame):
        return x
    if hasattr(x, "columns") and hasattr(x, "to_pandas"):  # polars or Arrow
        return pd.DataFrame(x.to_pandas())
    texts = np.asarray(x, object)
    if texts.ndim == 0 or texts.size != len(texts):
        raise WorkbenchError(f"This {type(x).__name__} is no column of texts. Pass a list of them, or a data frame.")
    return pd.DataFrame({text: texts.ravel()})


def _reopened(folder: Path, *options: Any) -> RunClassifier:
    return RunClassifier(Run(folder), *options)
