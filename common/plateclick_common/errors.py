"""Named exceptions for expected failures. They know nothing of HTTP: `web.errors` maps them to status codes."""

from collections.abc import Iterable
from typing import Self

from plateclick_client.schemas.errors import FieldError, format_field_errors


class ApplicationError(Exception):
    """An expected failure. `detail` names the cause and the remedy, and is safe to show to the caller."""

    def __init__(self, detail: str, errors: Iterable[FieldError] = ()) -> None:
        super().__init__(detail)
        self.detail = detail
        self.errors = list(errors)


class CommandError(ApplicationError):
    """A command cannot run with its arguments. It prints `detail` and exits with status 1."""


class ConfigurationError(ApplicationError):
    """A setting, or a file that a setting names, is unusable."""


class ServiceUnavailableError(ApplicationError):
    """A service or data store is temporarily unavailable, so the operation may succeed on retry."""


class RequestError(ApplicationError):
    """A request was rejected. Each subclass is one reason."""


class InvalidRequestError(RequestError):
    """A parameter or the body is invalid."""

    @classmethod
    def from_field_errors(cls, *errors: FieldError) -> Self:
        return cls(format_field_errors(errors), errors)

    @classmethod
    def for_field(cls, field: str, message: str) -> Self:
        return cls.from_field_errors(FieldError(field=field, message=message))


class MalformedRequestError(RequestError):
    """The request could not be read."""


class AuthenticationError(RequestError):
    """The API key or user token is missing, wrong, expired or revoked."""


class PermissionDeniedError(RequestError):
    """The caller is authenticated, but may not do this."""


class NotFoundError(RequestError):
    """The resource does not exist."""


class GoneError(RequestError):
    """The resource existed, and has been deleted."""


class ConflictError(RequestError):
    """The request is valid, but the resource's current state does not allow it."""


class EncoderChangedError(ConflictError):
    """The catalog's vectors now come from another encoder than the one that the caller expects."""


class EncoderLoadingError(RequestError):
    """The embedding service is still loading its model, which can take an hour on first use."""


class RequestTimeoutError(RequestError):
    """The request body did not arrive in time."""


class PayloadTooLargeError(RequestError):
    """The request body exceeds its size limit."""


class UriTooLongError(RequestError):
    """The URL exceeds its length limit."""


class RateLimitError(RequestError):
    """The caller has exceeded a rate limit."""
