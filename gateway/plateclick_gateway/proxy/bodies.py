"""Reading a request body, with a size limit and a timeout."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import Request, Response
from starlette.types import Message

from plateclick_common.errors import PayloadTooLargeError, RequestTimeoutError
from plateclick_common.web.routing import StrictQueryRoute

MAX_BODY_BYTES = 32 * 2**20
MAX_USER_TOKEN_BODY_BYTES = 2 * 2**20
MAX_UNAUTHENTICATED_BODY_BYTES = 2**16
BODY_TIMEOUT_SECONDS = 300


def get_content_length(request: Request) -> int:
    """Return the declared size of the body, or 0 if the request declares none."""
    return int(request.headers.get("content-length", 0))


async def read_body(request: Request, max_bytes: int) -> bytes:
    content_length = get_content_length(request)
    body = bytearray()
    if content_length <= max_bytes:
        try:
            async with asyncio.timeout(BODY_TIMEOUT_SECONDS):
                async for chunk in request.stream():
                    body += chunk
                    if len(body) > max_bytes:
                        break
        except TimeoutError as error:
            raise RequestTimeoutError(
                f"The request body did not arrive within {BODY_TIMEOUT_SECONDS} seconds."
            ) from error
    if max(content_length, len(body)) > max_bytes:
        limit = f"{max_bytes // 2**20} MiB" if max_bytes >= 2**20 else f"{max_bytes // 2**10} KiB"
        raise PayloadTooLargeError(f"The request body exceeds the limit of {limit}. Send smaller requests.")
    return bytes(body)


class SizeLimitedRoute(StrictQueryRoute):
    """Limits the body size of the gateway's own routes, because FastAPI reads a body before authentication."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handler = super().get_route_handler()

        async def handle_request(request: Request) -> Response:
            body = await read_body(request, MAX_UNAUTHENTICATED_BODY_BYTES)

            async def receive() -> Message:
                return {"type": "http.request", "body": body}

            return await handler(Request(request.scope, receive))

        return handle_request
