"""The scoring step that applies a user's `corrections`: explicit likes and dislikes of groups of recipes."""

from collections.abc import Sequence
from typing import NamedTuple

from plateclick_client.schemas.users import Corrections
from plateclick_learner.algorithms.arrays import Floats, Mask
from plateclick_learner.algorithms.scaling import compute_std
from plateclick_learner.catalog.recipe_table import LabelField, RecipeTable

MIN_CORRECTION_STDS = 1.5
"""A liked group's mean score is at least this many standard deviations above the rest, and a disliked one's below."""
_LABEL_FIELDS: dict[str, LabelField] = {"ingredients": "families", "cuisines": "cuisines", "traits": "traits"}


class GroupCorrection(NamedTuple):
    name: str
    """An ingredient, cuisine or trait."""
    rating: str
    """`like`, `dislike` or `neutral`."""
    member_mask: Mask


async def resolve_corrections(recipes: RecipeTable, corrections: Corrections) -> list[GroupCorrection]:
    """Find the recipes of each corrected group, omitting the groups that have no recipe or every recipe."""
    group_corrections = []
    for category, ratings in vars(corrections).items():
        field = _LABEL_FIELDS[category]
        await recipes.precompute_masks(field, ratings)
        for name, rating in ratings.items():
            mask = recipes.get_label_mask(field, name)
            if mask.any() and not mask.all():
                group_corrections.append(GroupCorrection(name, rating, mask))
    return group_corrections


def apply_corrections(scores: Floats, corrections: Sequence[GroupCorrection]) -> Floats:
    """Return `scores` with each group shifted in turn, so that its mean relative to the rest matches its rating."""
    for _, rating, mask in corrections:
        gap = float(scores[mask].mean() - scores[~mask].mean())
        min_gap = MIN_CORRECTION_STDS * compute_std(scores)
        target_gap = {"like": max(gap, min_gap), "dislike": min(gap, -min_gap), "neutral": 0}[rating]
        scores = scores.copy()
        scores[mask] += target_gap - gap
    return scores
