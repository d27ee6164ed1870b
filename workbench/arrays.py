"""Names for the arrays that pass between the layers."""

import numpy as np
from numpy.typing import NDArray

type Mask = NDArray[np.bool_]
type Ints = NDArray[np.integer]
type Floats = NDArray[np.floating]

NO_LABEL = -1
"""Labels are indices into a task's labels. This one is an abstention or a missing gold label, as in Snorkel."""
