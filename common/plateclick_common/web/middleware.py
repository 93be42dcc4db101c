"""ASGI middleware for an app that listens on a port. In-process calls bypass it."""

import hmac
import re
import time
from http import HTTPMethod, HTTPStatus

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from plateclick_common.errors import (
    AuthenticationError,
)
from plateclick_common.observability import metrics
from plateclick_common.observability.logging import REQUEST_ID_HEADER, generate_request_id, request_id, request_log
from plateclick_common.web.errors import to_error_response

SECRET_HEADER = "x-plateclick-secret"
SECRET_CHALLENGE = "PlateClick-Internal"
HEALTH_CHECK_PATHS = ("/healthz", "/readyz")
CLIENT_CLOSED_REQUEST_STATUS = 499
_REQUEST_ID_PATTERN = re.compile("[0-9a-fA-F]{32}|[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")


class ObservabilityMiddleware:
    """Gives each request an id, a latency metric and a log line. These name the route, never the URL or a header."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        provided_id = Headers(scope=scope).get(REQUEST_ID_HEADER, "")
        current_id = provided_id if _REQUEST_ID_PATTERN.fullmatch(provided_id) else generate_request_id()
        request_id.set(current_id)
        start_time = time.perf_counter()
        status = CLIENT_CLOSED_REQUEST_STATUS

        async def send_with_request_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], (REQUEST_ID_HEADER.encode(), current_id.encode())]
            await send(message)

        try:
            await self._app(scope, receive, send_with_request_id)
        finally:
            _record_request(scope, status, time.perf_counter() - start_time)


class InternalAuthMiddleware:
    """Rejects requests without `secret`, because a service trusts the tenant and user that its caller names."""

    def __init__(self, app: ASGIApp, secret: str) -> None:
        self._app = app
        self._secret = secret.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        provided_secret = Headers(scope=scope).get(SECRET_HEADER, "").encode()
        if hmac.compare_digest(provided_secret, self._secret) or scope["path"] in HEALTH_CHECK_PATHS:
            await self._app(scope, receive, send)
        else:
            error = AuthenticationError(
                "This service takes only calls that carry PLATECLICK_INTERNAL_SECRET. Call the gateway."
            )
            await to_error_response(error, {"www-authenticate": SECRET_CHALLENGE})(scope, receive, send)


def _record_request(scope: Scope, status: int, duration_seconds: float) -> None:
    method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
    route = getattr(scope.get("route"), "path", "unknown")
    metrics.REQUEST_SECONDS.labels(method, route, status).observe(duration_seconds)
    if route not in HEALTH_CHECK_PATHS or status != HTTPStatus.OK:
        log_fields = {"method": method, "route": route, "status": status, "ms": round(duration_seconds * 1000, 1)}
        request_log.info("%s %s %d", method, route, status, extra=log_fields)
