"""Centering, scaling and normalization of score vectors."""

import numpy as np

from plateclick_learner.algorithms.arrays import Floats

MIN_SCORE_STD = 0.5
"""The floor of a user's score standard deviation. It applies while little is known of the user."""


def center_scores(scores: Floats) -> Floats:
    """Subtract the mean from `scores`, which may be empty."""
    centered: Floats = scores - scores.sum() / max(1, len(scores))
    return centered


def compute_std(scores: Floats, min_std: float = MIN_SCORE_STD) -> float:
    """Return the standard deviation of `scores`, or `min_std` if that is larger."""
    return max(float(scores.std()), min_std) if len(scores) else min_std


def standardize_scores(scores: Floats, min_std: float = MIN_SCORE_STD) -> Floats:
    """Return z-scores, dividing by at least `min_std`."""
    return center_scores(scores) / compute_std(scores, min_std)


def log_softmax(scores: Floats) -> Floats:
    """Shift `scores` so that their exponentials sum to one."""
    shifted: Floats = scores - scores.max(initial=-np.inf)
    return shifted - float(np.log(np.exp(shifted).sum())) if len(scores) else scores


def compute_percentiles(values: Floats) -> Floats:
    """Return the fraction of `values` that each one exceeds, with ties counting half. NaN stays NaN."""
    is_present = ~np.isnan(values)
    _, inverse, counts = np.unique(values[is_present], return_inverse=True, return_counts=True)
    percentiles = np.full(len(values), np.nan)
    percentiles[is_present] = ((counts.cumsum() - counts / 2) / max(1, int(counts.sum())))[inverse]
    return percentiles
