"""Converts a plan request to the meal planner's inputs, and the planner's result to a response."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from math import isnan

import numpy as np

from plateclick_client.schemas.diet import NUTRIENTS, NutrientBound
from plateclick_client.schemas.filters import RecipeFilters
from plateclick_client.schemas.plans import Day, Meal, Plan, PlanRequest
from plateclick_client.schemas.recommendations import Reason
from plateclick_common.clients.recipes import RecipesClient
from plateclick_common.errors import ConflictError, InvalidRequestError
from plateclick_common.web.auth import Caller
from plateclick_learner.algorithms.arrays import Floats, Mask
from plateclick_learner.algorithms.meal_planner import DailyBound, InfeasiblePlanError, MealSlot, plan_meals
from plateclick_learner.algorithms.scaling import compute_std
from plateclick_learner.catalog.filters import (
    CandidateFilter,
    apply_filters,
    build_excluded_id_filters,
    build_request_filters,
    find_conflicting_filters,
    list_exclusion_reasons,
)
from plateclick_learner.catalog.recipe_table import RecipeTable
from plateclick_learner.catalog.snapshot import CatalogSnapshot
from plateclick_learner.recommendations.context import RankingContext, RankingContextBuilder, UserOrGroup

PANTRY_BOOST_STDS = 4.0
"""The boost for a recipe whose non-staple foods are all in the pantry, in standard deviations of the scores."""
MAX_FOODS_PER_REASON = 4


class MealPlanService:
    def __init__(self, context_builder: RankingContextBuilder, recipes_client: RecipesClient) -> None:
        self._context_builder = context_builder
        self._recipes_client = recipes_client

    async def create_plan(self, caller: Caller, user_or_group: UserOrGroup, request: PlanRequest) -> Plan:
        context = await self._context_builder.build_context(caller, user_or_group, request)
        recipes = context.snapshot.recipes
        pantry_masks = await self._build_pantry_masks(caller, recipes, request.pantry)
        bounds = list(_build_daily_bounds(recipes, request))
        filters_by_meal = _build_meal_filters(context, request, bounds)
        for meal_number, filters in enumerate(filters_by_meal, 1):
            if obstacles := find_conflicting_filters(recipes, filters):
                raise ConflictError(f"Meal {meal_number} of the day cannot be planned. {obstacles[0].text}.")

        scores = await _apply_pantry_boost(context, pantry_masks)
        try:
            rows_by_day = await asyncio.to_thread(
                plan_meals,
                scores,
                context.snapshot.features,
                candidates_by_meal=[np.flatnonzero(apply_filters(recipes, filters)) for filters in filters_by_meal],
                day_count=request.days,
                bounds=bounds,
                fixed_rows=_resolve_fixed_rows(recipes, request, filters_by_meal),
                avoid_repeats=request.avoid_repeats is not False,
            )
        except InfeasiblePlanError as error:
            raise ConflictError(str(error)) from error
        return _to_response(context, scores, rows_by_day, pantry_masks)

    async def _build_pantry_masks(self, caller: Caller, recipes: RecipeTable, names: list[str]) -> dict[str, Mask]:
        """Return the recipes that use each non-staple food in `names`, by its canonical name."""
        if not names:
            return {}
        foods = await self._recipes_client.resolve_pantry_foods(caller, names)
        await recipes.precompute_masks("families", foods)
        return {food: recipes.get_label_mask("families", food) for food in foods}


def _build_daily_bounds(recipes: RecipeTable, request: PlanRequest) -> Iterator[DailyBound]:
    if (max_minutes := request.daily_minutes) is not None:
        yield DailyBound("total_minutes", f"total_minutes<={max_minutes:g}", recipes.total_minutes, maximum=max_minutes)
    for expression in request.daily_nutrients:
        bound = NutrientBound.parse(expression)
        amounts = recipes.get_nutrient_amounts(bound.nutrient)
        if bound.is_upper_bound:
            yield DailyBound(bound.nutrient, expression, amounts, maximum=bound.amount)
        else:
            yield DailyBound(bound.nutrient, expression, amounts, minimum=bound.amount)


def _build_meal_filters(
    context: RankingContext, request: PlanRequest, bounds: Sequence[DailyBound]
) -> list[list[CandidateFilter]]:
    """Return the filters for each meal of a day."""
    recipes = context.snapshot.recipes
    shared_filters = [
        *context.filters,
        *build_excluded_id_filters(recipes, request.exclude_ids),
        *(CandidateFilter(~np.isnan(bound.amounts), "unknown_nutrient", bound.quantity) for bound in bounds),
    ]
    courses = request.courses or [request.course or "main"]
    return [shared_filters + build_request_filters(recipes, RecipeFilters(course=course)) for course in courses]


def _resolve_fixed_rows(
    recipes: RecipeTable, request: PlanRequest, filters_by_meal: Sequence[Sequence[CandidateFilter]]
) -> dict[MealSlot, int]:
    """Return the slots of `request.keep`. One whose recipe fails a filter is omitted, and is therefore replanned."""
    fixed_rows = {}
    for entry in request.keep:
        if entry.day > request.days or entry.meal > len(filters_by_meal):
            raise InvalidRequestError.for_field(
                "keep",
                f"has day={entry.day} and meal={entry.meal}, "
                f"but the plan's maximums are day={request.days} and meal={len(filters_by_meal)}",
            )
        if not list_exclusion_reasons(recipes, filters_by_meal[entry.meal - 1], entry.recipe_id):
            fixed_rows[entry.day - 1, entry.meal - 1] = recipes.rows_by_id[entry.recipe_id]
    return fixed_rows


async def _apply_pantry_boost(context: RankingContext, pantry_masks: Mapping[str, Mask]) -> Floats:
    if not pantry_masks:
        return context.scores
    food_counts = await context.snapshot.get_or_compute(_count_non_staple_foods, ["foods", "staples"])
    coverage = np.minimum(np.sum(list(pantry_masks.values()), axis=0) / food_counts, 1)
    scores: Floats = context.scores + PANTRY_BOOST_STDS * compute_std(context.scores) * np.sqrt(coverage)
    return scores


def _count_non_staple_foods(snapshot: CatalogSnapshot) -> Floats:
    """Return a count for each recipe, of at least one, because it is a divisor."""
    recipes = snapshot.recipes
    return np.array([len(recipes.list_non_staple_foods(row)) for row in range(len(recipes))], float).clip(min=1)


def _to_response(
    context: RankingContext, scores: Floats, rows_by_day: list[list[int]], pantry_masks: Mapping[str, Mask]
) -> Plan:
    recipes = context.snapshot.recipes
    planned_rows = [row for rows in rows_by_day for row in rows]
    recommendations = context.build_recommendations(planned_rows, scores[planned_rows].tolist())
    items_by_row = dict(zip(planned_rows, recommendations, strict=True))
    for row, item in items_by_row.items():
        if foods := [food for food, mask in pantry_masks.items() if mask[row]]:
            text = f"Uses your {', '.join(foods[:MAX_FOODS_PER_REASON])}"
            item.reasons.insert(0, Reason(code="pantry", text=text, name=foods[0]))
    return Plan(
        days=[
            Day(
                day=day_number,
                meals=[Meal(**vars(items_by_row[row]), meal=meal_number) for meal_number, row in enumerate(rows, 1)],
                minutes=_round_or_none(recipes.total_minutes[rows].sum()),
                nutrition=dict(zip(NUTRIENTS, map(_round_or_none, recipes.nutrition[rows].sum(axis=0)), strict=True)),
            )
            for day_number, rows in enumerate(rows_by_day, 1)
        ]
    )


def _round_or_none(amount: float) -> float | None:
    return None if isnan(amount) else round(float(amount), 2)
