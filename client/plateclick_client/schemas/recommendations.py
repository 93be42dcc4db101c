"""Recommendations and rankings, for a user or a group."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from plateclick_client.schemas.base import Id, Page, PaginationParams, RequestModel, ResponseModel
from plateclick_client.schemas.diet import Deduplicate
from plateclick_client.schemas.filters import Obstacle, RecipeFilters
from plateclick_client.schemas.recipes import Card

Strategy = Literal["blend", "quiz", "ueda"]
ReasonCode = Literal[
    "picked", "liked", "had_before", "similar_to_pick", "similar_to_history", "favourite_ingredient", "similar_people",
    "stated_like", "goal", "pantry", "popular", "fits_quiz", "fits_group", "passed", "had_recently", "something_else",
    "match",
]  # fmt: skip


class Reason(ResponseModel):
    code: ReasonCode
    text: str
    recipe_id: str | None = None
    """The recipe that the reason refers to."""
    name: str | None = None
    """The title of that recipe, or the food, cuisine, trait or nutrient that the reason refers to."""


class MemberFit(ResponseModel):
    user_id: str
    fit: float
    """From 0 to 1: the fraction of the catalog that scores lower for this member."""
    reasons: list[Reason]


class Recommendation(ResponseModel):
    recipe: Card
    score: float
    """Higher is better. Scores order one response, and are not comparable across users or strategies."""
    reasons: list[Reason]
    """At least one, the strongest first."""
    members: list[MemberFit] | None = None
    """Set only for a group."""


class RankingOptions(RecipeFilters):
    """The ranking strategy and the filters of a request."""

    strategy: Strategy = "blend"
    """`blend` uses quizzes, events and goals. `quiz` uses only the quiz engine. `ueda` is Ueda et al.'s method."""
    exclude_cooked: bool = False
    """Exclude the recipes that the user has cooked or ordered."""
    avoid_repeats: bool | None = None
    """Overrides the user's setting."""
    goal_weight: Annotated[float, Field(ge=0, le=1)] | None = None
    """Overrides the user's setting."""


class GroupMembers(RequestModel):
    user_ids: Annotated[list[Id], Field(min_length=1, max_length=20, examples=[["u1", "u2"]]), Deduplicate]


class FeedQuery(PaginationParams, RankingOptions):
    limit: int = Field(default=20, ge=1, le=200)


class GroupFeedRequest(GroupMembers, FeedQuery):
    model_config = ConfigDict(json_schema_extra={"examples": [{"user_ids": ["u1", "u2"], "course": "main"}]})


class Feed(Page[Recommendation]):
    empty_because: list[Obstacle]
    """If no recipe passes: a minimal set of filters that together exclude every recipe."""


class RankingRequest(RankingOptions):
    model_config = ConfigDict(json_schema_extra={"examples": [{"recipe_ids": ["tomato-soup"]}]})

    recipe_ids: list[Id] = Field(max_length=1_000)


class GroupRankingRequest(GroupMembers, RankingRequest):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"user_ids": ["u1", "u2"], "recipe_ids": ["tomato-soup"]}]}
    )


class Exclusion(ResponseModel):
    recipe_id: str
    reasons: list[Obstacle]


class Ranking(ResponseModel):
    items: list[Recommendation]
    excluded: list[Exclusion]


class PreferenceQuery(PaginationParams):
    limit: int = Field(default=1_000, ge=1, le=10_000)


class Preference(ResponseModel):
    recipe_id: str
    p: float
    """The preference probability. It sums to 1 over the recipes that the user may be shown."""
