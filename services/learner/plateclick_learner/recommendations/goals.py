"""The scoring step that applies a user's nutritional `goals` (Yang et al., §7). A missing amount is never zero."""

from collections import defaultdict

import numpy as np

from plateclick_client.schemas.diet import NUTRIENTS
from plateclick_client.schemas.users import Direction, Goals
from plateclick_learner.algorithms.arrays import Floats
from plateclick_learner.algorithms.scaling import compute_percentiles, compute_std
from plateclick_learner.catalog.snapshot import CatalogSnapshot

NUTRIENT_COLUMNS = {
    goal: next(column for column, nutrient in enumerate(NUTRIENTS) if nutrient.startswith(goal))
    for goal in Goals.model_fields
}
MIN_COURSE_SIZE = 20
"""In a course with fewer known amounts of a nutrient, percentiles are relative to the whole catalog."""
KEEP_REFERENCE_COUNT = 30
"""The target of a `keep` goal is the median over this many of the user's top-scoring recipes."""
PERCENTILE_SCALE = 12**0.5
"""The reciprocal of the standard deviation of a uniform distribution on [0, 1]."""


def get_active_goals(goals: Goals) -> dict[str, Direction]:
    return {goal: direction for goal, direction in vars(goals).items() if direction}


async def get_nutrient_percentiles(snapshot: CatalogSnapshot) -> Floats:
    """Return each recipe's percentile within its course, with a column for each nutrient.

    Percentiles over the whole catalog would make a low-calorie goal recommend sauces.
    """
    return await snapshot.get_or_compute(_compute_nutrient_percentiles, ["nutrition", "courses"])


def apply_goals(
    preference_scores: Floats, nutrient_percentiles: Floats, goals: dict[str, Direction], goal_weight: float
) -> Floats:
    """Interpolate between `preference_scores` and the goal scores, scaled to the same standard deviation."""
    goal_scores = _compute_goal_scores(nutrient_percentiles, goals, preference_scores)
    # The extra 0.001 keeps preference as the tie-breaker when goal_weight is 1.
    return (1.001 - goal_weight) * preference_scores + goal_weight * compute_std(preference_scores) * goal_scores


def _compute_nutrient_percentiles(snapshot: CatalogSnapshot) -> Floats:
    recipes = snapshot.recipes
    amounts = np.where(recipes.is_active[:, None], recipes.nutrition, np.nan)
    rows_by_course = defaultdict(list)
    for row in np.flatnonzero(~np.isnan(amounts).all(axis=1)).tolist():
        rows_by_course[recipes.find_course(row)].append(row)
    percentiles = np.column_stack([compute_percentiles(column) for column in amounts.T])
    for rows in rows_by_course.values():
        for column in np.flatnonzero((~np.isnan(amounts[rows])).sum(axis=0) >= MIN_COURSE_SIZE):
            percentiles[rows, column] = compute_percentiles(amounts[rows, column])
    return percentiles


def _compute_goal_scores(
    nutrient_percentiles: Floats, goals: dict[str, Direction], preference_scores: Floats
) -> Floats:
    """Return scores with a standard deviation of about one, and zero for an average or unknown amount."""
    total = np.zeros(len(preference_scores))
    for goal, direction in goals.items():
        percentiles = nutrient_percentiles[:, NUTRIENT_COLUMNS[goal]]
        if direction != "keep":
            total += np.nan_to_num(percentiles - 0.5) * (1 if direction == "increase" else -1)
        elif len(reference_rows := np.flatnonzero(~np.isnan(percentiles))):
            if np.ptp(preference_scores):
                reference_rows = reference_rows[np.argsort(-preference_scores[reference_rows])[:KEEP_REFERENCE_COUNT]]
            distances = np.abs(percentiles - np.median(percentiles[reference_rows]))
            total += np.nan_to_num(np.nanmean(distances) - distances)
    goal_scores: Floats = total * PERCENTILE_SCALE / len(goals) ** 0.5
    return goal_scores
