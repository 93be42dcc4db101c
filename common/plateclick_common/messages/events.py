"""Events and Ueda scores, from the recipes service to the learner."""

from plateclick_common.messages.base import InternalModel

EVENT_DTYPE = [("row", "<i4"), ("kind", "i1"), ("time", "<f8")]
"""`row` is the recipe's row, `kind` is an index into EVENT_TYPES, and `time` is in seconds since the epoch."""


class EventHistoryPage(InternalModel):
    """The events of a page of a tenant's users, for training."""

    event_counts: list[int]
    """The number of consecutive `events` that belong to each user."""
    events: bytes
    """An array of EVENT_DTYPE."""
    next_cursor: str | None


class UedaScores(InternalModel):
    scores: bytes
    """A float32 for each recipe row."""
    favorites: list[str]
    """The favorite ingredients, in descending order of score."""
