"""The candidate filters that every route applies. A recipe with unknown attributes fails a filter on them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from plateclick_client.schemas.diet import NutrientBound
from plateclick_client.schemas.filters import Obstacle, ObstacleCode, RecipeFilters
from plateclick_client.schemas.users import User
from plateclick_common.messages.catalog import REVIEWED_FOOD_PREFIX
from plateclick_learner.algorithms.arrays import Mask, Rows
from plateclick_learner.catalog.recipe_table import LabelField, RecipeTable


class _FilterTemplates(NamedTuple):
    exclusion_reason: str
    """Why one recipe fails the filter. End users read it."""
    description: str
    """The filter as an item in a list of filters."""


_TEMPLATES: dict[ObstacleCode, _FilterTemplates] = {
    "allergen": _FilterTemplates("Contains {}", "the allergen {}"),
    "diet": _FilterTemplates("Is not {}", "the {} diet"),
    "avoided": _FilterTemplates("May contain {}", "avoiding {}"),
    "unknown_allergens": _FilterTemplates("Its allergens are not fully known", "allergens must be fully known"),
    "unknown_diets": _FilterTemplates("It is not known which diets it suits", "diets must be known"),
    "unknown_ingredients": _FilterTemplates("Its ingredients are not fully known", "ingredients must be fully known"),
    "nutrient": _FilterTemplates("Is not within {}", "the bound {}"),
    "unknown_nutrient": _FilterTemplates("Does not give its {}", "{} must be known"),
    "menu": _FilterTemplates("Is not on the menu {!r}", "the menu {!r}"),
    "course": _FilterTemplates("Is not of the course {!r}", "the course {!r}"),
    "cuisine": _FilterTemplates("Is not of the cuisine {!r}", "the cuisine {!r}"),
    "tag": _FilterTemplates("Does not have the tag {!r}", "the tag {!r}"),
    "time": _FilterTemplates("Is not known to take {} minutes or less", "the limit of {} minutes"),
    "disliked": _FilterTemplates("Is disliked", "the user's dislikes"),
    "unwanted": _FilterTemplates("Is among the dishes that this person would like least", "a group member's veto"),
    "cooked": _FilterTemplates("Has been cooked or ordered", "`exclude_cooked`"),
    "left_out": _FilterTemplates("Was asked to be left out", "`exclude_ids`"),
    "no_match": _FilterTemplates("Is not {}", "must be {}"),
}


class CandidateFilter(NamedTuple):
    allowed_mask: Mask
    code: ObstacleCode
    name: str | None = None
    """The allergen, course or other value that the filter tests."""
    user_id: str | None = None
    """The user whose settings or events the filter comes from."""

    def to_obstacle(self, text: str | None = None) -> Obstacle:
        text = text or _TEMPLATES[self.code].exclusion_reason.format(self.name)
        return Obstacle(code=self.code, text=text, name=self.name, user_id=self.user_id)


def build_restriction_filters(recipes: RecipeTable, user: User) -> list[CandidateFilter]:
    """Return the filters for the user's allergens, diets, avoided foods and nutrient limits."""
    restrictions: list[tuple[ObstacleCode, LabelField, Sequence[str]]] = [
        ("allergen", "violated_restrictions", user.allergens),
        ("diet", "violated_restrictions", user.diets),
        ("avoided", "contains", user.avoided_foods),
    ]
    required_categories: list[tuple[ObstacleCode, str, Sequence[str]]] = [
        ("unknown_allergens", "allergens", user.allergens),
        ("unknown_diets", "diets", user.diets),
    ]
    filters = [
        CandidateFilter(~recipes.get_label_mask(field, name), code, name, user.id)
        for code, field, names in restrictions
        for name in names
    ]
    filters += [
        CandidateFilter(recipes.get_label_mask("complete_categories", category), code, user_id=user.id)
        for code, category, names in required_categories
        if names
    ]
    if user.avoided_foods:
        filters.append(
            CandidateFilter(
                _build_known_foods_mask(recipes, user.avoided_foods), "unknown_ingredients", user_id=user.id
            )
        )
    return [*filters, *_build_nutrient_filters(recipes, user.nutrient_limits, user.id)]


def build_dislike_filters(recipes: RecipeTable, user_id: str, disliked_rows: Rows) -> list[CandidateFilter]:
    if not len(disliked_rows):
        return []
    return [CandidateFilter(~recipes.build_row_mask(disliked_rows), "disliked", user_id=user_id)]


def build_excluded_id_filters(recipes: RecipeTable, exclude_ids: Sequence[str]) -> list[CandidateFilter]:
    return [CandidateFilter(~recipes.build_id_mask(exclude_ids), "left_out")] if exclude_ids else []


def build_request_filters(recipes: RecipeTable, request: RecipeFilters) -> list[CandidateFilter]:
    labels: list[tuple[ObstacleCode, LabelField, str | None]] = [
        ("menu", "menus", request.menu),
        ("course", "courses", request.course),
        ("cuisine", "cuisines", request.cuisine),
    ]
    labels += [("tag", "tags", tag) for tag in request.tags]
    filters = [
        CandidateFilter(recipes.get_label_mask(field, name), code, name)
        for code, field, name in labels
        if name is not None
    ]
    if (max_minutes := request.max_minutes) is not None:
        filters.append(CandidateFilter(recipes.total_minutes <= max_minutes, "time", f"{max_minutes:g}"))
    return [*filters, *_build_nutrient_filters(recipes, request.nutrients)]


def apply_filters(recipes: RecipeTable, filters: Sequence[CandidateFilter]) -> Mask:
    """Return the active recipes that pass all of `filters`."""
    mask = recipes.is_active.copy()
    for candidate_filter in filters:
        mask &= candidate_filter.allowed_mask
    return mask


def list_exclusion_reasons(recipes: RecipeTable, filters: Sequence[CandidateFilter], recipe_id: str) -> list[Obstacle]:
    """Return an obstacle for each of `filters` that the recipe fails."""
    row = recipes.find_active_row(recipe_id)
    if row is None:
        return [_build_unknown_recipe_obstacle("There is no recipe with this id")]
    return [candidate_filter.to_obstacle() for candidate_filter in filters if not candidate_filter.allowed_mask[row]]


def find_conflicting_filters(
    recipes: RecipeTable, filters: Sequence[CandidateFilter], min_count: int = 1
) -> list[Obstacle]:
    """Return a minimal subset of `filters` that leaves fewer than `min_count` recipes, or nothing if enough remain."""

    def has_too_few_candidates(subset: Sequence[CandidateFilter]) -> bool:
        return bool(np.count_nonzero(apply_filters(recipes, subset)) < min_count)

    if not has_too_few_candidates(filters):
        return []
    if has_too_few_candidates([]):
        return [_build_unknown_recipe_obstacle("There are too few recipes to choose from")]
    conflicting: list[CandidateFilter] = []
    for index in reversed(range(len(filters))):
        if not has_too_few_candidates([*filters[:index], *conflicting]):
            conflicting.insert(0, filters[index])
    descriptions = "; ".join(_TEMPLATES[code].description.format(name) for _, code, name, _ in conflicting)
    subject = "No recipe remains" if min_count == 1 else f"Fewer than {min_count} recipes remain"
    text = f"{subject} after these filters: {descriptions}"
    return [candidate_filter.to_obstacle(text) for candidate_filter in conflicting]


def _build_unknown_recipe_obstacle(text: str) -> Obstacle:
    return Obstacle(code="unknown_recipe", text=text, name=None, user_id=None)


def _build_nutrient_filters(
    recipes: RecipeTable, expressions: Sequence[str], user_id: str | None = None
) -> Iterator[CandidateFilter]:
    for expression in expressions:
        bound = NutrientBound.parse(expression)
        amounts = recipes.get_nutrient_amounts(bound.nutrient)
        is_outside = amounts > bound.amount if bound.is_upper_bound else amounts < bound.amount
        yield CandidateFilter(~is_outside, "nutrient", expression, user_id)
        yield CandidateFilter(~np.isnan(amounts), "unknown_nutrient", bound.nutrient, user_id)


def _build_known_foods_mask(recipes: RecipeTable, foods: Sequence[str]) -> Mask:
    """Return the recipes whose foods are fully known, or whose review states the absence of each of `foods`."""
    is_reviewed = np.ones(len(recipes), bool)
    for food in foods:
        is_reviewed &= recipes.get_label_mask("complete_categories", REVIEWED_FOOD_PREFIX + food)
        if not is_reviewed.any():
            break
    return recipes.get_label_mask("complete_categories", "foods") | is_reviewed
