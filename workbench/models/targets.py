"""What the members learn from: gold labels where rows have them, and weak labels where they don't."""

import numpy as np
from scipy.special import softmax

from workbench.arrays import NO_LABEL, Ints
from workbench.errors import WorkbenchError
from workbench.labeling.votes import Votes
from workbench.models.label_model import LabelModel
from workbench.models.member import SoftLabels
from workbench.models.relabelling import relabelled
from workbench.text.texts import Texts

_GOLD_THAT_HALVES = 30  # so many gold labels halve the weight of each weak one


def soft_labels(votes: Votes, label_model: LabelModel, gold: Ints, texts: Texts, seed: int) -> SoftLabels:
    has_gold, voted = gold != NO_LABEL, votes.voters > 0
    if voted.any() and ((~voted | votes.conflicted) & ~has_gold).any():
        probabilities = relabelled(votes, label_model, texts, seed)
    else:
        probabilities = softmax(label_model.log_odds(votes.matrix), axis=1)
    probabilities[has_gold] = np.eye(len(votes.task.labels))[gold[has_gold]]
    return SoftLabels(probabilities, np.where(has_gold, 1.0, voted.any() / (1 + has_gold.sum() / _GOLD_THAT_HALVES)))


def require_two_labels(votes: Votes, label_model: LabelModel, gold: Ints) -> None:
    """Refuses a task from which nothing can be learned."""
    informed = (gold == NO_LABEL) & ((votes.voters > 0) | label_model.base.any())
    seen = np.union1d(gold[gold != NO_LABEL], label_model.log_odds(votes.matrix)[informed].argmax(axis=1))
    if len(seen) < 2:
        task = votes.task
        found = "no row has a gold label or a vote"
        if len(seen):
            found = f'all its gold labels and votes say "{task.labels[seen[0]]}"'
        raise WorkbenchError(
            f'The task "{task.name}" cannot be learned: {found}. '
            f"Write LFs in labeling_functions/{task.name}, or give rows gold labels, for at least two labels."
        )
