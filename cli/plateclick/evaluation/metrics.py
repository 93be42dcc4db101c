"""Accuracy metrics, and confidence intervals over users."""

import math
from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from plateclick_learner.algorithms.arrays import Floats

MIN_USER_COUNT = 2
"""A confidence interval needs at least this many users."""
TOP_K = 10
EXTREME_FRACTION = 0.01
_NDCG_DISCOUNTS = 1 / np.log2(np.arange(2, TOP_K + 2))


class ConfidenceInterval(Struct, frozen=True):
    """A mean over users, and the half-width of its 95% confidence interval."""

    mean: float
    margin: float

    @classmethod
    def from_samples(cls, values_by_user: ArrayLike) -> ConfidenceInterval:
        """Student's t interval. It takes one value for each user, because a user's trials are not independent."""
        values = np.asarray(values_by_user, float)
        standard_error = values.std(ddof=1) / np.sqrt(len(values))
        return cls(float(values.mean()), float(stdtrit(len(values) - 1, 0.975) * standard_error))

    def __format__(self, format_spec: str) -> str:
        return f"{self.mean:{format_spec}} ± {self.margin:{format_spec}}"


def compute_pairwise_accuracy(scores: Floats, ratings: Floats) -> Floats:
    """For each row of `scores`, return the fraction of unequally rated pairs in the correct order. Ties count half."""
    higher, lower = np.nonzero(ratings[:, None] > ratings)
    accuracies: Floats = np.sign(scores[:, higher] - scores[:, lower]).mean(axis=1, dtype=float) / 2 + 0.5
    return accuracies


def compute_top_bottom_accuracy(scores: Floats, ratings: Floats) -> Floats:
    """For each row of `scores`, return how often its top 1% is rated above its bottom 1% (Yang et al., §6.2).

    Equal ratings count half.
    """
    count = math.ceil(EXTREME_FRACTION * len(ratings))
    sorted_ratings = ratings[np.argsort(scores, axis=1, kind="stable")]
    differences = sorted_ratings[:, -count:, None] - sorted_ratings[:, None, :count]
    accuracies: Floats = np.sign(differences).mean(axis=(1, 2)) / 2 + 0.5
    return accuracies


def compute_ndcg_and_recall(top_rows: Sequence[int], relevant_rows: set[int]) -> tuple[float, float]:
    hit_positions = [position for position, row in enumerate(top_rows) if row in relevant_rows]
    ndcg = _NDCG_DISCOUNTS[hit_positions].sum() / _NDCG_DISCOUNTS[: len(relevant_rows)].sum()
    return float(ndcg), len(hit_positions) / len(relevant_rows)
