"""What the LFs alone say about the train rows, for training other models."""

import polars as pl
from scipy.special import softmax

from workbench.arrays import NO_LABEL
from workbench.labeling.votes import Votes, label_names
from workbench.models.label_model import LabelModel
from workbench.workspace import Workspace


def label_model(workspace: Workspace, votes: Votes) -> LabelModel:
    return workspace.remembered(("label model", votes.task.name), votes, lambda: LabelModel.fit(votes))


def weak_labels(workspace: Workspace) -> pl.DataFrame:
    """`id` and `text`; per task the label (none without a vote or in a tie), probabilities, votes and gold label."""
    split = workspace.split()
    columns = {"id": split.rows.ids, "text": split.rows.texts.original}
    for name, votes in workspace.votes().items():
        model, task = label_model(workspace, votes), votes.task
        columns[name] = label_names(task, model.labels(votes.matrix).clip(min=NO_LABEL))
        for label, probabilities in zip(task.labels, softmax(model.log_odds(votes.matrix), axis=1).T, strict=True):
            columns[f"{name}_p_{label}"] = pl.Series(probabilities)
        columns[f"{name}_votes"] = pl.Series(votes.voters)
        columns[f"{name}_gold"] = label_names(task, split.gold[name])
    return pl.DataFrame(columns)
