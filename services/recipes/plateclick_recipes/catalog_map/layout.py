"""Assigns recipes to grid cells, so that recipes with similar features are adjacent."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
lazy from scipy.optimize import linear_sum_assignment
lazy from sklearn.manifold import TSNE
lazy from threadpoolctl import threadpool_limits

Floats = NDArray[np.floating]

CELLS_PER_RECIPE = 1.35
"""The unused cells become the gaps between clusters."""
ASPECT_RATIO = 4 / 3
MIN_TSNE_SAMPLES = 5


@dataclass(frozen=True)
class GridLayout:
    column_count: int
    row_count: int
    cells: list[tuple[int, int]]
    """The column and row of each recipe."""


def compute_layout(features: Floats) -> GridLayout:
    """Project the rows of `features` to 2D, and assign them distinct cells with the least total squared distance."""
    recipe_count = len(features)
    if recipe_count < MIN_TSNE_SAMPLES:
        return GridLayout(recipe_count, 1, [(column, 0) for column in range(recipe_count)])
    column_count = math.ceil(math.sqrt(recipe_count * CELLS_PER_RECIPE * ASPECT_RATIO))
    row_count = math.ceil(recipe_count * CELLS_PER_RECIPE / column_count)
    cells = np.argwhere(np.ones((column_count, row_count)))
    points = _project_to_2d(features) * (column_count - 1, row_count - 1)
    _, cell_indexes = linear_sum_assignment(((points[:, None] - cells) ** 2).sum(axis=2))
    return GridLayout(column_count, row_count, [(column, row) for column, row in cells[cell_indexes].tolist()])


def _project_to_2d(features: Floats) -> Floats:
    """Apply t-SNE (van der Maaten and Hinton, 2008), and scale the result to the unit square."""
    # The default initialization, PCA, divides by zero when all rows are equal.
    tsne = TSNE(perplexity=min(20, len(features) / 3), init="random", max_iter=600, random_state=0)
    with threadpool_limits(1, user_api="openmp"):
        points = tsne.fit_transform(features)
    scaled_points: Floats = (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-12)
    return scaled_points
