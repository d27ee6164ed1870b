"""Answers that cannot be split by word."""

import numpy as np

from workbench.arrays import Floats
from workbench.models.member import Reading
from workbench.text.texts import Texts


def wordless(log_odds: dict[str, Floats], texts: Texts) -> dict[str, Reading]:
    return {
        task: Reading(own, np.zeros((len(texts.tokens), own.shape[1]), np.float32)) for task, own in log_odds.items()
    }
