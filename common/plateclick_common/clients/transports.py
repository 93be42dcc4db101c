"""The two transports between services: HTTP, and a direct ASGI call within one process."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from typing import NamedTuple
from urllib.parse import unquote

import httpx
from starlette.types import ASGIApp, Message

REQUEST_EXTENSIONS = {"timeout": {"connect": 5}}


class TransportResponse(NamedTuple):
    status: int
    headers: Mapping[str, str]
    """Header names are in lower case."""
    content: bytes

    @property
    def is_error(self) -> bool:
        return self.status >= 400


Transport = Callable[[str, str, Mapping[str, str], bytes], Awaitable[TransportResponse]]
"""Sends a method, a path with its query string, lower-case headers and a body. It may raise httpx.TransportError."""


def create_http_transport(transport: httpx.AsyncBaseTransport, url: str) -> Transport:
    async def send_request(method: str, target: str, headers: Mapping[str, str], content: bytes) -> TransportResponse:
        request = httpx.Request(method, url + target, headers=headers, content=content, extensions=REQUEST_EXTENSIONS)
        response = await transport.handle_async_request(request)
        try:
            return TransportResponse(response.status_code, dict(response.headers.items()), await response.aread())
        finally:
            await response.aclose()

    return send_request


def create_asgi_transport(app: ASGIApp) -> Transport:
    """Call `app` directly. httpx's ASGITransport would take about 10% of each request's time."""

    async def send_request(method: str, target: str, headers: Mapping[str, str], content: bytes) -> TransportResponse:
        path, _, query = target.partition("?")
        scope = {
            "type": "http",
            "method": method,
            "path": unquote(path),
            "query_string": query.encode(),
            "headers": [(name.encode(), value.encode()) for name, value in headers.items()],
        }
        request_messages: list[Message] = [{"type": "http.request", "body": content}]
        response_messages: list[Message] = []

        async def receive() -> Message:
            return (
                request_messages.pop() if request_messages else await asyncio.Future()
            )  # the caller never disconnects

        async def send(message: Message) -> None:
            response_messages.append(message)

        await app(scope, receive, send)
        start_message, *body_messages = response_messages
        response_headers = {name.decode(): value.decode() for name, value in start_message["headers"]}
        return TransportResponse(
            start_message["status"], response_headers, b"".join(message.get("body", b"") for message in body_messages)
        )

    return send_request
