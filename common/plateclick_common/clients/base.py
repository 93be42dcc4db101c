"""The base of the typed service clients: timeouts, one retry, load shedding and error translation."""

import asyncio
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any, ClassVar

import httpx
import msgspec
from pydantic import BaseModel

from plateclick_common.clients.transports import Transport, TransportResponse
from plateclick_common.errors import ServiceUnavailableError
from plateclick_common.observability import metrics
from plateclick_common.observability.logging import REQUEST_ID_HEADER, request_id
from plateclick_common.web.auth import Caller
from plateclick_common.web.errors import PROBLEM_MEDIA_TYPE, parse_error_response
from plateclick_common.web.middleware import HEALTH_CHECK_PATHS, SECRET_CHALLENGE, SECRET_HEADER

DEFAULT_TIMEOUT_SECONDS = 60
READINESS_TIMEOUT_SECONDS = 3


class ServiceClient:
    """Calls one service through `transport`, and rejects calls while `max_in_flight` others are unanswered."""

    service_name: ClassVar[str]

    def __init__(self, transport: Transport, secret: str = "", max_in_flight: int = 256) -> None:
        self._transport = transport
        self._secret = secret
        self._max_in_flight = max_in_flight
        self._in_flight_count = 0

    async def check_readiness(self) -> None:
        """Raise ServiceUnavailableError unless the service is ready."""
        await self.fetch_body("GET", "/readyz", timeout_seconds=READINESS_TIMEOUT_SECONDS)

    async def fetch_openapi_document(self) -> dict[str, Any]:
        return msgspec.json.decode(await self.fetch_body("GET", "/openapi.json"), type=dict[str, Any])

    async def send_request(
        self,
        method: str,
        target: str,
        headers: Mapping[str, str],
        content: bytes = b"",
        timeout_seconds: float = DEFAULT_TIMEOUT_SECONDS,
    ) -> TransportResponse:
        """Return the service's response to `target`, a path with its query string, even if it is an error response.

        The request must be idempotent: after a connection failure it is sent once more, possibly to another replica.
        """
        if self._in_flight_count >= self._max_in_flight and target not in HEALTH_CHECK_PATHS:
            raise self._record_failure("has more requests than it can take. Try again shortly")
        headers = {**headers, SECRET_HEADER: self._secret, REQUEST_ID_HEADER: request_id.get()}
        self._in_flight_count += 1
        try:
            async with asyncio.timeout(timeout_seconds):
                try:
                    response = await self._transport(method, target, headers, content)
                except httpx.TransportError:
                    response = await self._transport(method, target, headers, content)
        except (TimeoutError, httpx.TransportError) as error:
            raise self._record_failure("did not answer. Try again shortly") from error
        finally:
            self._in_flight_count -= 1
        if response.is_error and response.headers.get("content-type") != PROBLEM_MEDIA_TYPE:
            raise self._record_failure(f"is behind a proxy that returned status {response.status}. Try again shortly")
        if response.status == HTTPStatus.UNAUTHORIZED and response.headers.get("www-authenticate") == SECRET_CHALLENGE:
            raise self._record_failure("has another PLATECLICK_INTERNAL_SECRET. Give every service the same one")
        return response

    async def fetch_body(
        self,
        method: str,
        target: str,
        caller: Caller | None = None,
        body: BaseModel | bytes = b"",
        timeout_seconds: float = DEFAULT_TIMEOUT_SECONDS,
    ) -> bytes:
        """Return the body of a successful response, or raise the named exception that the service raised."""
        headers = {"content-type": "application/json", **(caller.to_headers() if caller else {})}
        content = body if isinstance(body, bytes) else body.model_dump_json().encode()
        response = await self.send_request(method, target, headers, content, timeout_seconds)
        if response.is_error:
            raise parse_error_response(response.content)
        return response.content

    def _record_failure(self, cause: str) -> ServiceUnavailableError:
        """Count the failure in the metrics, and return the exception to raise."""
        metrics.DEPENDENCY_FAILURES.labels(self.service_name).inc()
        return ServiceUnavailableError(f"The {self.service_name} service {cause}.")
