"""Background jobs."""

from datetime import datetime
from typing import Literal

from plateclick_client.schemas.base import RequestModel, ResponseModel


class JobRequest(RequestModel):
    kind: Literal["train"]


class Job(ResponseModel, from_attributes=True):
    id: str
    kind: str
    status: Literal["queued", "running", "succeeded", "failed"]
    """Once a job has succeeded, responses use its result."""
    progress: float
    """From 0 to 1."""
    error: str | None
    created_at: datetime
    finished_at: datetime | None
