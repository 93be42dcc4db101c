"""User tokens."""

from datetime import datetime

from pydantic import Field

from plateclick_client.schemas.base import RequestModel, ResponseModel

SECONDS_PER_DAY = 24 * 3600


class TokenRequest(RequestModel):
    expires_in: int = Field(default=SECONDS_PER_DAY, ge=1, le=365 * SECONDS_PER_DAY)
    """The token's lifetime in seconds."""


class Token(ResponseModel):
    token: str
    expires_at: datetime
    user_id: str
    quiz_url: str
    """The quiz page, signed in as this user. It contains the token, so keep it secret."""
