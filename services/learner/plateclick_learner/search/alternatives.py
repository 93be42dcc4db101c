"""The nutritional comparison between a recipe and its alternatives."""

import numpy as np

from plateclick_client.schemas.diet import NUTRIENTS
from plateclick_client.schemas.search import Difference
from plateclick_client.schemas.users import Goals
from plateclick_common.errors import ConflictError
from plateclick_learner.catalog.filters import CandidateFilter
from plateclick_learner.catalog.recipe_table import RecipeTable
from plateclick_learner.recommendations.goals import NUTRIENT_COLUMNS, get_active_goals

MIN_NUTRIENT_IMPROVEMENT = 0.1
"""An alternative improves at least one nutrient by this fraction of the original's amount."""
KEEP_GOAL_TOLERANCE = 0.2
"""For a `keep` goal, an alternative is within this fraction of the original's amount."""


def build_nutrition_filter(recipes: RecipeTable, original_row: int, goals: Goals) -> CandidateFilter:
    """Allow the recipes that are better on one of `goals` and worse on none. Unknown original amounts are ignored."""
    active_goals = get_active_goals(goals)
    if not set(active_goals.values()) - {"keep"}:
        raise ConflictError("Alternatives need a nutrient to reduce or increase. Set the user's `goals` first.")
    is_better = np.zeros(len(recipes), bool)
    is_no_worse = np.ones(len(recipes), bool)
    for goal, direction in active_goals.items():
        amounts = recipes.nutrition[:, NUTRIENT_COLUMNS[goal]]
        original_amount = amounts[original_row]
        if np.isnan(original_amount):
            continue
        if direction == "keep":
            is_no_worse &= np.abs(amounts - original_amount) <= KEEP_GOAL_TOLERANCE * original_amount
        else:
            improvements = amounts - original_amount if direction == "increase" else original_amount - amounts
            is_better |= (improvements >= MIN_NUTRIENT_IMPROVEMENT * original_amount) & (improvements > 0)
            is_no_worse &= improvements >= 0
    return CandidateFilter(is_better & is_no_worse, "no_match", "known to be better on the goals")


def list_nutrient_differences(recipes: RecipeTable, original_row: int, alternative_row: int) -> list[Difference]:
    """Compare the nutrients that both recipes have amounts for."""
    original_amounts, alternative_amounts = recipes.nutrition[[original_row, alternative_row]].tolist()
    return [
        Difference(
            nutrient=nutrient, original=original, alternative=alternative, change=round(alternative - original, 2)
        )
        for nutrient, original, alternative in zip(NUTRIENTS, original_amounts, alternative_amounts, strict=True)
        if not np.isnan(original + alternative)
    ]
