"""A user's settings and events, from the recipes service to the learner."""

from plateclick_client.schemas.users import User
from plateclick_common.messages.base import InternalModel


class UserChanges(InternalModel):
    """A user's settings, and the events that were recorded after the requested revision."""

    user: User
    revision: int
    analyzer_version: str
    """The version of the analyzer that resolved `user.avoided_foods`."""
    event_count: int
    """The user's total. If the learner has accumulated more, some were deleted and it must reload."""
    events: bytes
    """An array of EVENT_DTYPE."""
