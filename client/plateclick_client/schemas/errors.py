"""Error responses."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

from pydantic import BaseModel

MAX_ERRORS = 20
UNKNOWN_FIELD_MESSAGE = "is not a known field; check its spelling against /docs"


class FieldError(BaseModel):
    field: str
    message: str


class ProblemDocument(BaseModel):
    """An RFC 9457 problem document. `detail` names the cause and the remedy."""

    type: str = "about:blank"
    title: str
    status: int
    detail: str
    errors: list[FieldError] = []


def to_field_errors(errors: Iterable[Mapping[str, Any]]) -> list[FieldError]:
    """Convert pydantic's errors, with a clearer message for an unknown field."""
    return [
        FieldError(
            field=".".join(str(part) for part in error["loc"]),
            message=UNKNOWN_FIELD_MESSAGE
            if error["type"] == "extra_forbidden"
            else error["msg"].removeprefix("Value error, "),
        )
        for error in islice(errors, MAX_ERRORS)
    ]


def format_field_errors(errors: Iterable[FieldError]) -> str:
    return "; ".join(f"{error.field}: {error.message}" for error in errors)
