"""Events, such as a user viewing or cooking a recipe."""

from datetime import datetime
from typing import Annotated, Literal, NotRequired, TypedDict, get_args

from pydantic import ConfigDict, Field, with_config

from plateclick_client.schemas.base import Id, PaginationParams, RequestModel, ResponseModel

MAX_EVENT_BATCH_SIZE = 10_000
EventType = Literal["shown", "viewed", "cooked", "ordered", "liked", "disliked"]
EVENT_TYPES: tuple[EventType, ...] = get_args(EventType)
"""An event's type is stored as its index here, so only append to `EventType`."""


@with_config(ConfigDict(extra="forbid", use_attribute_docstrings=True))
class EventInput(TypedDict):
    id: NotRequired[Id | None]
    """Unique among the user's events. If omitted, the recipe, type and time identify the event."""
    user_id: Id
    recipe_id: Id
    type: EventType
    at: NotRequired[datetime | None]
    """Defaults to now. A time with no UTC offset is in the user's time zone."""


class EventBatch(RequestModel):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"events": [{"user_id": "u1", "recipe_id": "tomato-soup", "type": "cooked"}]}]}
    )

    events: Annotated[list[EventInput], Field(max_length=MAX_EVENT_BATCH_SIZE)]


class RejectedEvent(ResponseModel):
    index: int
    """The event's index in the request, from 0."""
    reason: str


class EventsOutcome(ResponseModel):
    accepted: int
    duplicates: int
    """The number of events that were already stored."""
    rejected: list[RejectedEvent]


class Event(ResponseModel):
    id: str
    recipe_id: str
    type: EventType
    at: datetime


class EventFilter(RequestModel):
    recipe_id: Id | None = None
    type: EventType | None = None


class EventQuery(PaginationParams, EventFilter):
    pass


class IngredientPreferences(ResponseModel):
    """A user's ingredient preferences, extracted from their events by the method of Ueda et al."""

    favourites: dict[str, float]
    """Cooking frequency times inverse recipe frequency (Eq. 2 to 4), in descending order."""
    dislikes: dict[str, float]
    """From 0 to 1: how consistently recipes with the ingredient are viewed but not cooked (Eq. 5), descending."""
    never_cooked: list[str]
    """Ingredients that occur in viewed recipes and in no cooked recipe (Eq. 9)."""
