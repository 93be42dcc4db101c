"""Validation of path parameters, and construction of the upstream URL."""

from urllib.parse import unquote_to_bytes, urlencode

from fastapi import Request

from plateclick_client.schemas.base import quote_path_segment
from plateclick_common.errors import InvalidRequestError, UriTooLongError

MAX_URL_BYTES = 8_192


def validate_path_parameters(request: Request) -> None:
    """Reject a path whose percent-decoding would change which id or which route it refers to."""
    raw_path = request.scope["raw_path"]
    if b"%2f" in raw_path.lower() or {".", ".."} & set(request.path_params.values()):
        raise InvalidRequestError.for_field("path", "an id cannot contain '/', or be '.' or '..'")
    try:
        unquote_to_bytes(raw_path).decode()
    except UnicodeDecodeError as error:
        raise InvalidRequestError.for_field("path", "an id must be percent-encoded as UTF-8") from error


def build_upstream_url(path_template: str, request: Request) -> str:
    """Return the path and query string. The path is rebuilt from `path_template`, so no id can select another route."""
    validate_path_parameters(request)
    path = path_template.format_map({name: quote_path_segment(value) for name, value in request.path_params.items()})
    query_string = urlencode(request.query_params.multi_items()) if request.scope["query_string"] else ""
    if (byte_count := len(path) + len(query_string)) > MAX_URL_BYTES:
        raise UriTooLongError(f"The URL has {byte_count:,} bytes, which exceeds the limit of {MAX_URL_BYTES:,} bytes.")
    return f"{path}?{query_string}" if query_string else path
