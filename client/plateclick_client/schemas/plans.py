"""Meal plans."""

from typing import Annotated

from pydantic import ConfigDict, Field

from plateclick_client.schemas.base import Id, Label, RequestModel, ResponseModel
from plateclick_client.schemas.diet import Nutrient, NutrientBounds
from plateclick_client.schemas.recommendations import GroupMembers, RankingOptions, Recommendation

MAX_DAYS = 31
MAX_MEALS = 6


class KeptMeal(RequestModel):
    day: int = Field(ge=1, le=MAX_DAYS)
    meal: int = Field(ge=1, le=MAX_MEALS)
    recipe_id: Id


class PlanRequest(RankingOptions):
    """The filters, such as `max_minutes`, apply to each recipe."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"days": 7, "courses": ["main"]}]})

    days: int = Field(default=7, ge=1, le=MAX_DAYS)
    courses: list[Label | None] = Field(default=[], max_length=MAX_MEALS)
    """The course of each daily meal; null means any. The default is one meal, of `course` or else `main`."""
    daily_minutes: Annotated[float, Field(ge=0, le=10**7)] | None = None
    """The maximum total time of one day's recipes."""
    daily_nutrients: NutrientBounds = []
    """Bounds on the daily total of one serving per meal, such as `calories_kcal<=2000`."""
    pantry: list[Label] = Field(default=[], max_length=100)
    """Foods that the user has. Recipes that use them score higher."""
    keep: list[KeptMeal] = Field(default=[], max_length=MAX_DAYS * MAX_MEALS)
    """Meals that must not change. To replace one meal, list the others here and its recipe in `exclude_ids`."""
    exclude_ids: list[Id] = Field(default=[], max_length=1_000)


class GroupPlanRequest(GroupMembers, PlanRequest):
    model_config = ConfigDict(json_schema_extra={"examples": [{"user_ids": ["u1", "u2"], "days": 7}]})


class Meal(Recommendation):
    meal: int
    """The meal's position in `courses`, from 1."""


class Day(ResponseModel):
    day: int
    meals: list[Meal]
    minutes: float | None
    nutrition: dict[Nutrient, float | None]
    """The total of one serving per meal. A total is null if any meal's amount is unknown."""


class Plan(ResponseModel):
    days: list[Day]
