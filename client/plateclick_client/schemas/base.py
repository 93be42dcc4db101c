"""Base classes and field types of requests and responses."""

import re
from typing import Annotated
from urllib.parse import quote

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

_INVALID_ID_CHARACTERS = re.compile(r"[/\x00-\x1f\x7f]")


def quote_path_segment(value: str) -> str:
    """Percent-encode `value` as one segment of a URL path."""
    return quote(value, safe="")


def _validate_id(value: str) -> str:
    if _INVALID_ID_CHARACTERS.search(value) or value in (".", ".."):
        raise ValueError("an id cannot contain '/' or control characters, or be '.' or '..'")
    return value


def reject_nul(value: str) -> str:
    if "\0" in value:
        raise ValueError("text cannot contain the NUL character")
    return value


RejectNul = AfterValidator(reject_nul)
Id = Annotated[str, StringConstraints(min_length=1, max_length=128), AfterValidator(_validate_id)]
Label = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200), RejectNul]


class RequestModel(BaseModel):
    """A request body or query. An unknown field is an error."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)


class ResponseModel(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True, json_schema_serialization_defaults_required=True)


class Page[Item](ResponseModel):
    items: list[Item]
    next_cursor: str | None = None
    """Pass it as `cursor` to get the next page. Null on the last page."""


class PaginationParams(RequestModel):
    """The query parameters of a paginated list."""

    limit: int = Field(default=50, ge=1, le=200)
    cursor: Annotated[str, Field(max_length=5_000)] | None = None
    """The `next_cursor` of the previous page."""
