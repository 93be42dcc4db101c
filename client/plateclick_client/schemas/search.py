"""Search and healthier alternatives."""

from typing import Annotated

from pydantic import Field

from plateclick_client.schemas.base import Label, ResponseModel
from plateclick_client.schemas.diet import Nutrient
from plateclick_client.schemas.filters import Obstacle
from plateclick_client.schemas.recommendations import FeedQuery, RankingOptions, Recommendation


class SearchQuery(FeedQuery):
    q: Annotated[Label, Field(examples=["noodle soup"])]


class AlternativesQuery(RankingOptions):
    limit: int = Field(default=5, ge=1, le=50)


class Difference(ResponseModel):
    nutrient: Nutrient
    original: float
    alternative: float
    change: float


class Alternative(Recommendation):
    differences: list[Difference]
    """One for each nutrient that both recipes state."""


class Alternatives(ResponseModel):
    items: list[Alternative]
    empty_because: list[Obstacle]
