"""Cursor pagination. A cursor is a position in a list, encoded so that it is safe in a query string."""

from base64 import b64decode, urlsafe_b64encode
from collections.abc import Callable, Sequence

from plateclick_client.schemas.base import reject_nul
from plateclick_client.schemas.errors import FieldError, format_field_errors
from plateclick_common.errors import InvalidRequestError

MAX_OFFSET_DIGITS = 9


class InvalidCursorError(InvalidRequestError):
    def __init__(self) -> None:
        errors = [FieldError(field="cursor", message="was not issued by this route; pass `next_cursor` unchanged")]
        super().__init__(format_field_errors(errors), errors)


def paginate[Row](
    rows: Sequence[Row], limit: int, get_position: Callable[[Row], object]
) -> tuple[list[Row], str | None]:
    """Return the first `limit` of `rows`, and the cursor of the next page, or None if there are no further rows.

    Fetch `limit + 1` rows. `get_position` receives the page's last row, and returns what the cursor encodes.
    """
    page_rows = list(rows[:limit])
    return page_rows, encode_cursor(str(get_position(page_rows[-1]))) if len(rows) > limit else None


def encode_cursor(position: str) -> str:
    return urlsafe_b64encode(position.encode()).decode().rstrip("=")


def decode_cursor(cursor: str | None) -> str:
    """Return the position that `cursor` encodes, or the empty string for the first page."""
    cursor = cursor or ""
    try:
        return reject_nul(b64decode(cursor + "=" * (-len(cursor) % 4), altchars=b"-_", validate=True).decode())
    except ValueError as error:
        raise InvalidCursorError from error


def decode_offset(cursor: str | None) -> int:
    """Return the non-negative integer that `cursor` encodes, or 0 for the first page."""
    position = decode_cursor(cursor) or "0"
    if not (position.isascii() and position.isdigit() and len(position) <= MAX_OFFSET_DIGITS):
        raise InvalidCursorError
    return int(position)
