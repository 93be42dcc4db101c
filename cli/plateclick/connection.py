"""Connects a command to the running server."""

from collections.abc import Iterator
from contextlib import contextmanager
lazy from http import HTTPStatus

from plateclick_client import ApiError, PlateClickError
from plateclick_common.errors import CommandError
from plateclick_common.settings import Settings
lazy from plateclick.runtime.api_key import resolve_api_key
lazy from plateclick_client import Client

RETRY_TIMEOUT_SECONDS = 120
"""How long requests are retried once the server has responded before, since one of its services may be restarting."""


@contextmanager
def connect_client(settings: Settings) -> Iterator[Client]:
    """Yield a client of the server at `settings.url`, and convert the client's exceptions to CommandError."""
    try:
        with Client(settings.url, resolve_api_key(settings), retry_seconds=RETRY_TIMEOUT_SECONDS) as client:
            yield client
    except PlateClickError as error:
        message = str(error)
        if isinstance(error, ApiError) and error.status == HTTPStatus.UNAUTHORIZED:
            message += " The command uses PLATECLICK_API_KEY, or else the key in the data directory."
        raise CommandError(message) from error
