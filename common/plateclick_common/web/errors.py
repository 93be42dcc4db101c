"""Conversion between named exceptions and HTTP error responses, which are RFC 9457 problem documents."""

from collections.abc import Iterable, Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from plateclick_client.schemas.errors import FieldError, ProblemDocument, to_field_errors
from plateclick_common import errors

PROBLEM_MEDIA_TYPE = "application/problem+json"
_STATUS_BY_ERROR_TYPE: dict[type, int] = {
    errors.MalformedRequestError: 400,
    errors.AuthenticationError: 401,
    errors.PermissionDeniedError: 403,
    errors.NotFoundError: 404,
    errors.RequestTimeoutError: 408,
    errors.ConflictError: 409,
    errors.GoneError: 410,
    errors.PayloadTooLargeError: 413,
    errors.UriTooLongError: 414,
    errors.InvalidRequestError: 422,
    errors.EncoderLoadingError: 425,
    errors.RateLimitError: 429,
    errors.ApplicationError: 500,
    errors.ServiceUnavailableError: 503,
}
_ERROR_TYPE_BY_STATUS = {status: error_type for error_type, status in _STATUS_BY_ERROR_TYPE.items()}
_HEADERS_BY_STATUS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "5"}, 503: {"Retry-After": "5"}}


def to_error_response(error: errors.ApplicationError, headers: Mapping[str, str] | None = None) -> JSONResponse:
    """Return the response for `error`. `headers` replaces the default headers of its status code."""
    status = next(_STATUS_BY_ERROR_TYPE[base] for base in type(error).__mro__ if base in _STATUS_BY_ERROR_TYPE)
    return _build_problem_response(status, error.detail, error.errors, headers)


def parse_error_response(content: bytes) -> errors.ApplicationError:
    """Return the exception that another service raised, given the body of its error response."""
    problem = ProblemDocument.model_validate_json(content)
    error_type: type[errors.ApplicationError] = _ERROR_TYPE_BY_STATUS.get(problem.status, errors.ApplicationError)
    return error_type(problem.detail, problem.errors)


def register_error_handlers(app: FastAPI) -> None:
    @app.exception_handler(errors.ApplicationError)
    async def handle_application_error(_: Request, error: errors.ApplicationError) -> JSONResponse:
        return to_error_response(error)

    @app.exception_handler(RequestValidationError)
    async def handle_validation_error(_: Request, error: RequestValidationError) -> JSONResponse:
        return to_error_response(_to_invalid_request_error(error))

    @app.exception_handler(HTTPException)
    async def handle_routing_error(_: Request, error: HTTPException) -> JSONResponse:
        detail = f"{error.detail}. The routes are described at /docs."
        return _build_problem_response(error.status_code, detail, headers=error.headers)

    @app.exception_handler(ClientDisconnect)
    async def handle_disconnect(_: Request, error: ClientDisconnect) -> JSONResponse:
        detail = "The connection closed before the whole body had arrived."
        return to_error_response(errors.MalformedRequestError(detail))

    @app.exception_handler(Exception)
    async def handle_unexpected_error(_: Request, error: Exception) -> JSONResponse:
        detail = "The server failed; its log has the cause. The request is safe to retry."
        return to_error_response(errors.ApplicationError(detail))


def _build_problem_response(
    status: int, detail: str, field_errors: Iterable[FieldError] = (), headers: Mapping[str, str] | None = None
) -> JSONResponse:
    problem = ProblemDocument(title=HTTPStatus(status).phrase, status=status, detail=detail, errors=list(field_errors))
    return JSONResponse(problem.model_dump(), status, headers or _HEADERS_BY_STATUS.get(status), PROBLEM_MEDIA_TYPE)


def _to_invalid_request_error(error: RequestValidationError) -> errors.InvalidRequestError:
    first_error = error.errors()[0]
    if first_error["type"] == "json_invalid":
        message = f"is not valid JSON ({first_error['ctx']['error']} at character {first_error['loc'][-1]})"
        return errors.InvalidRequestError.for_field("body", message)
    if isinstance(error.body, bytes):
        return errors.InvalidRequestError.for_field("body", "must be JSON, sent with Content-Type: application/json")
    return errors.InvalidRequestError.from_field_errors(*to_field_errors(map(_strip_location_prefix, error.errors())))


def _strip_location_prefix(error: Mapping[str, Any]) -> dict[str, Any]:
    """Remove the leading "body", "query" or "path" from the error's location, unless nothing follows it."""
    return {**error, "loc": error["loc"][1:] or error["loc"]}
