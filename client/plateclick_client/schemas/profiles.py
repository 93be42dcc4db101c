"""Taste profiles."""

from typing import Literal

from plateclick_client.schemas.base import ResponseModel


class Liking(ResponseModel):
    name: str
    strength: float
    """From 0 to 1: how far the user's scores for recipes with this feature are from the catalog's average."""
    confidence: float
    """The probability that the sign, liked or disliked, is correct. 0.5 is chance."""
    corrected: bool
    """Whether the user stated this in `corrections`."""


class Likings(ResponseModel):
    liked: list[Liking]
    disliked: list[Liking]


class Evidence(ResponseModel):
    answers: int
    events: int


class Profile(ResponseModel):
    """It references no recipe, so another app can store it. Lists are sorted by confidence and omit uncertain items."""

    format: Literal["plateclick-profile/1"] = "plateclick-profile/1"
    user_id: str
    evidence: Evidence
    ingredients: Likings
    cuisines: Likings
    traits: Likings
