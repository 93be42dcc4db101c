"""The recency weight of Ueda et al. (2011), which the recipes service and the learner both apply to recent meals."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

REPEAT_DAYS = 7
"""A meal is penalized as a repeat for this many days."""


def compute_recency_weight(days_ago: ArrayLike) -> NDArray[np.float64]:
    """Eq. 7, elementwise: 1 for a meal of yesterday or today, falling linearly to 0 after REPEAT_DAYS."""
    weight: NDArray[np.float64] = np.maximum(1 - (np.maximum(days_ago, 1) - 1) / REPEAT_DAYS, 0)
    return weight
