"""HTTP requests, retries and pagination. Every route is idempotent, given an Idempotency-Key for a POST."""

import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import partial
from random import uniform
from typing import IO, Any, Self
from uuid import uuid4

import httpx
import tenacity
from pydantic import BaseModel, ValidationError

from plateclick_client.errors import ApiError, PlateClickError, Unreachable
from plateclick_client.schemas.base import Page, quote_path_segment
from plateclick_client.schemas.errors import ProblemDocument

INITIAL_CONNECT_TIMEOUT_SECONDS = 3
"""The retry window until the server has responded once, so that a wrong URL fails quickly."""
RETRYABLE_STATUSES = (429, 502, 503, 504)
PAGE_SIZE = 200
CHUNK_BYTES = 2**20
MAX_JITTER_FACTOR = 1.2
_BACKOFF = tenacity.wait_exponential(multiplier=0.25, max=2)

RequestBody = BaseModel | bytes | IO[bytes] | None
QueryParameters = BaseModel | dict[str, Any] | None


def build_path(*segments: object) -> str:
    if any(str(segment) in ("", ".", "..") for segment in segments):  # URL normalization would select another route
        raise ValueError("an id cannot be empty, '.' or '..'")
    return "/v1/" + "/".join(quote_path_segment(str(segment)) for segment in segments)


def is_loopback_url(url: str) -> bool:
    return httpx.URL(url).host in ("127.0.0.1", "localhost", "::1")


class _RetryableError(Exception):
    """Wraps the `error` to raise if no retry succeeds."""

    def __init__(self, error: PlateClickError, retry_after_seconds: float = 0) -> None:
        self.error = error
        self.retry_after_seconds = retry_after_seconds
        self.failed_at = time.monotonic()


class BaseClient:
    def __init__(
        self,
        url: str,
        key: str,
        *,
        timeout: float = 120,
        retry_seconds: float = 15,
        transport: httpx.BaseTransport | None = None,
    ) -> None:
        """`key` is an API key or a user token. Transient failures are retried for `retry_seconds` after the first."""
        key = key.strip()  # the server's key file ends with a newline
        if not key or not key.isprintable():
            raise ValueError("key must be an API key or a user token, but is empty or has control characters")
        self._url = url
        self._retry_seconds = retry_seconds
        self._has_server_responded = False
        headers = {b"authorization": f"Bearer {key}".encode()}
        self._http = httpx.Client(
            base_url=url, headers=headers, transport=transport, timeout=timeout, trust_env=not is_loopback_url(url)
        )

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _fetch_model[Model: BaseModel](
        self, model_type: type[Model], method: str, path: str, body: RequestBody = None, query: QueryParameters = None
    ) -> Model:
        content = self._send_request(method, path, body, query).content
        try:
            return model_type.model_validate_json(content)
        except ValidationError as error:
            raise Unreachable(f"{self._url} answered, but not as this version of PlateClick does.") from error

    def _iter_items[Item](
        self, page_type: type[Page[Item]], path: str, query: QueryParameters = None
    ) -> Iterator[Item]:
        parameters = {"limit": PAGE_SIZE, **_to_parameters(query)}
        while True:
            page = self._fetch_model(page_type, "GET", path, query=parameters)
            yield from page.items
            if page.next_cursor is None:
                return
            parameters["cursor"] = page.next_cursor

    def _send_request(
        self, method: str, path: str, body: RequestBody = None, query: QueryParameters = None
    ) -> httpx.Response:
        headers = {"idempotency-key": uuid4().hex} if method == "POST" else {}
        if isinstance(body, BaseModel):
            # Unset fields are omitted, because the server keeps the stored values of omitted fields.
            body = body.model_dump_json(exclude_unset=True).encode()
            headers["content-type"] = "application/json"
        elif isinstance(body, dict):
            raise TypeError("the request must be an instance of its model from `models`, not a dict")
        file_offset = 0 if body is None or isinstance(body, bytes) else body.tell()
        failures: list[_RetryableError] = []

        def send_once() -> httpx.Response:
            content = body if body is None or isinstance(body, bytes) else _iter_chunks(body, file_offset)
            request = self._http.build_request(
                method, path, params=_to_parameters(query), headers=headers, content=content
            )
            try:
                return self._send_once(request)
            except _RetryableError as failure:
                failures.append(failure)
                raise

        def is_retry_window_exceeded(state: tenacity.RetryCallState) -> bool:
            # The window starts at the first failure, so that an upload that fails after minutes is still retried.
            elapsed_seconds = failures[-1].failed_at - failures[0].failed_at
            return elapsed_seconds + state.upcoming_sleep > self._get_retry_window_seconds()

        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(_RetryableError),
            wait=lambda state: max(failures[-1].retry_after_seconds, _BACKOFF(state)) * uniform(1, MAX_JITTER_FACTOR),
            stop=is_retry_window_exceeded,
            sleep=time.sleep,
        )
        with suppress(tenacity.RetryError):
            return retrying(send_once)
        raise failures[-1].error

    def _send_once(self, request: httpx.Request) -> httpx.Response:
        try:
            response = self._http.send(request)
        except httpx.TransportError as transport_error:
            message = (
                f"No answer from {self._url} ({transport_error or type(transport_error).__name__}). "
                "Start the server with `plateclick serve`, or set PLATECLICK_URL."
            )
            raise _RetryableError(Unreachable(message)) from transport_error
        if response.is_success:
            self._has_server_responded = True
            return response
        error = self._parse_error(response)
        self._has_server_responded |= isinstance(error, ApiError)
        if response.status_code in RETRYABLE_STATUSES:
            raise _RetryableError(error, _parse_retry_after(response))
        raise error

    def _get_retry_window_seconds(self) -> float:
        if self._has_server_responded:
            return self._retry_seconds
        return min(self._retry_seconds, INITIAL_CONNECT_TIMEOUT_SECONDS)

    def _parse_error(self, response: httpx.Response) -> PlateClickError:
        try:
            return ApiError(ProblemDocument.model_validate_json(response.content))
        except ValidationError:
            return Unreachable(
                f"{self._url} answered {response.status_code}, and not as PlateClick does. Check PLATECLICK_URL."
            )


def _to_parameters(query: QueryParameters) -> dict[str, Any]:
    values = query.model_dump(mode="json", exclude_unset=True) if isinstance(query, BaseModel) else query or {}
    return {name: value for name, value in values.items() if value is not None}


def _iter_chunks(file: IO[bytes], offset: int) -> Iterator[bytes]:
    file.seek(offset)
    return iter(partial(file.read, CHUNK_BYTES), b"")


def _parse_retry_after(response: httpx.Response) -> float:
    """Return the Retry-After header in seconds, or 0. A proxy may send it as a date."""
    header = response.headers.get("retry-after", "")
    if header.isdecimal():
        return int(header)
    with suppress(ValueError, TypeError):
        return max((parsedate_to_datetime(header) - datetime.now(UTC)).total_seconds(), 0)
    return 0
