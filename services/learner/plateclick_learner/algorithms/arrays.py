"""Array types and the array operations that several algorithms share."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]
RecipeIds = NDArray[np.str_]


def resize_rows(array: NDArray[Any], row_count: int) -> NDArray[Any]:
    """Return a copy of `array`, truncated or padded with zeros to `row_count` rows."""
    resized = np.zeros((row_count, *array.shape[1:]), array.dtype)
    resized[: len(array)] = array[:row_count]
    return resized


def sample_evenly(rows: Rows, max_count: int) -> Rows:
    """Return at most `max_count` of `rows`, at a constant stride."""
    return rows[:: max(1, -(-len(rows) // max_count))]


def select_top_k(scores: Floats, rows: Rows, count: int) -> Rows:
    """Return the `count` of `rows` with the highest `scores`, in descending order. Ties keep their order."""
    if count < len(rows):
        row_scores = scores[rows]
        rows = rows[row_scores >= np.partition(row_scores, -count)[-count]]
    return rows[np.argsort(-scores[rows], kind="stable")[:count]]


def align_recipe_ids(recipe_ids: RecipeIds, rows_by_id: Mapping[str, int]) -> tuple[Rows, Rows]:
    """Return the indices of those of a stored model's `recipe_ids` that are in the catalog, and their catalog rows."""
    rows = np.array([rows_by_id.get(recipe_id, -1) for recipe_id in recipe_ids.tolist()], np.intp)
    return np.flatnonzero(rows >= 0), rows[rows >= 0]


def fit_ridge(inputs: Floats, targets: Floats, sample_weights: Floats, regularization: float) -> Floats:
    """Return the coefficients of a weighted ridge regression."""
    weighted_inputs = inputs.T * sample_weights.astype(inputs.dtype)
    gram = weighted_inputs @ inputs + regularization * np.eye(inputs.shape[1])
    return np.linalg.solve(gram, weighted_inputs @ targets.astype(inputs.dtype)).astype(np.float32)
