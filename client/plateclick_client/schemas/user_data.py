"""The export of a user's data."""

from datetime import datetime

from plateclick_client.schemas.base import ResponseModel
from plateclick_client.schemas.events import Event
from plateclick_client.schemas.users import QuizRecord, User


class TokenRecord(ResponseModel):
    """A token's metadata. Only a hash of the token itself is stored."""

    expires_at: datetime


class Export(ResponseModel):
    """All stored data about a user. The profile is derived from it."""

    user: User
    quizzes: list[QuizRecord]
    events: list[Event]
    tokens: list[TokenRecord]
