"""Users and their settings."""

from datetime import datetime
from difflib import get_close_matches
from functools import cache
from typing import Annotated, Literal
from zoneinfo import available_timezones

from pydantic import AfterValidator, ConfigDict, Field, JsonValue

from plateclick_client.schemas.base import Id, Label, RequestModel, ResponseModel
from plateclick_client.schemas.diet import AllergenName, Allergens, Deduplicate, DietName, Diets, NutrientBounds

Direction = Literal["reduce", "keep", "increase"]
PreferenceOverrides = Annotated[dict[Label, Literal["like", "dislike", "neutral"]], Field(max_length=100)]


class Goals(RequestModel):
    """`keep` targets the nutrient level of the user's highest-scoring recipes."""

    calories: Direction | None = None
    protein: Direction | None = None
    fat: Direction | None = None
    sugar: Direction | None = None
    sodium: Direction | None = None
    fibre: Direction | None = None


class Corrections(RequestModel):
    """The user's own corrections to their profile. They change scores, and never exclude a recipe."""

    ingredients: PreferenceOverrides = {}
    cuisines: PreferenceOverrides = {}
    traits: PreferenceOverrides = {}


class StoredUserSettings(ResponseModel):
    """A user's settings, with defaults applied."""

    timezone: str = "UTC"
    diets: list[DietName] = []
    allergens: list[AllergenName] = []
    avoid: list[str] = []
    avoided_foods: list[str] = []
    """The canonical names of the foods in `avoid`."""
    nutrient_limits: list[str] = []
    goals: Goals = Goals()
    goal_weight: float = 0.5
    avoid_repeats: bool = True
    corrections: Corrections = Corrections()
    merged_from: list[str] = []
    """The ids of the users who were merged into this one."""


class User(StoredUserSettings):
    id: str
    created_at: datetime
    incarnation: str
    """Changes when a user is erased and the id is used again. Tokens and quizzes belong to one incarnation."""


class Merge(RequestModel):
    from_user_id: Id
    """The user to merge into the one in the path. It is deleted afterwards."""


class QuizRecord(ResponseModel):
    """A quiz as it is stored."""

    id: str
    created_at: datetime
    options: dict[str, JsonValue]
    seed: int
    total_rounds: int
    rounds: list[dict[str, JsonValue]]
    """Each has `kind` and `dishes` and, once answered, `liked` and `seconds`."""


_list_timezones = cache(available_timezones)


def _validate_timezone(name: str) -> str:
    # A client may have no time zone database. The server always has one.
    if _list_timezones() and name not in _list_timezones():
        suggestions = get_close_matches(name, _list_timezones(), n=1) or ["Europe/Paris"]
        raise ValueError(f"is not an IANA time zone, such as {suggestions[0]}")
    return name


class UserSettings(RequestModel):
    """An omitted or null field keeps its stored value. An empty list or object clears it."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"allergens": ["peanut"], "avoid": ["coriander"]}]})

    timezone: (
        Annotated[str, Field(max_length=64, examples=["Europe/Paris"]), AfterValidator(_validate_timezone)] | None
    ) = None
    diets: Diets | None = None
    allergens: Allergens | None = None
    avoid: Annotated[list[Label], Field(max_length=100), Deduplicate] | None = None
    """Foods or food families to exclude, by any of their names."""
    nutrient_limits: NutrientBounds | None = None
    """Hard bounds per serving, such as `sodium_mg<=600`. A recipe that does not state the amount is withheld."""
    goals: Goals | None = None
    goal_weight: Annotated[float, Field(ge=0, le=1)] | None = None
    """The weight of the goals (1) against taste (0). The default is 0.5."""
    avoid_repeats: bool | None = None
    """Whether to penalize recipes similar to the last seven days' meals. Disable it for a restaurant's regulars."""
    corrections: Corrections | None = None
