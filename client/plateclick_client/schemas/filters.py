"""Request filters, and the reasons for which a filter excludes a recipe."""

from typing import Annotated, Literal

from pydantic import Field

from plateclick_client.schemas.base import Label, RequestModel, ResponseModel
from plateclick_client.schemas.diet import NutrientBounds

ObstacleCode = Literal[
    "unknown_recipe", "allergen", "diet", "avoided", "unknown_allergens", "unknown_diets", "unknown_ingredients",
    "nutrient", "unknown_nutrient", "menu", "course", "cuisine", "tag", "time", "disliked", "cooked", "left_out",
    "unwanted", "no_match",
]  # fmt: skip


class RecipeFilters(RequestModel):
    """Names are case-insensitive. A recipe with no stated time or nutrient amount fails a filter on it."""

    menu: Label | None = None
    course: Label | None = None
    """The catalog's own course name, or a standard one such as `main`."""
    cuisine: Label | None = None
    tags: list[Label] = Field(default=[], max_length=10)
    """A recipe must have all of these tags."""
    max_minutes: Annotated[float, Field(ge=0)] | None = None
    nutrients: NutrientBounds = []
    """Bounds per serving, such as `calories_kcal<=600` or `protein_g>=20`."""


class Obstacle(ResponseModel):
    """A filter or dietary restriction that excludes a recipe, or all recipes."""

    code: ObstacleCode
    text: str
    name: str | None
    """The allergen, diet, food or other value of the filter."""
    user_id: str | None
    """The user who has this restriction. Null for a request filter."""
