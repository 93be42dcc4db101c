"""Runs the embedding service of `plateclick serve` in a child process, which starts on the first request.

In the server process, loading the model would hold the GIL for seconds, and inference would delay other requests.
"""

import asyncio
import multiprocessing
import secrets
import socket
from collections.abc import AsyncIterator, Awaitable, Mapping
from contextlib import asynccontextmanager
from multiprocessing.process import BaseProcess

import httpx

import plateclick_embedding.app
from plateclick.runtime.process import create_http_server, run_event_loop
from plateclick_common.clients.transports import Transport, TransportResponse, create_http_transport
from plateclick_common.concurrency import exit_with_parent
from plateclick_common.observability.logging import configure_logging
from plateclick_common.settings import Settings
from plateclick_common.web.middleware import SECRET_HEADER, InternalAuthMiddleware
from plateclick_embedding.service import EncoderLoader

LIVENESS_POLL_INTERVAL_SECONDS = 1


@asynccontextmanager
async def open_encoder_transport(settings: Settings, load_encoder: EncoderLoader) -> AsyncIterator[Transport]:
    """Yield a transport to the child process, which it starts or restarts as needed.

    The parent owns the listening socket, so a request waits in its backlog while the child starts.
    """
    secret = secrets.token_hex(16)
    child: BaseProcess | None = None

    async def send_request(method: str, target: str, headers: Mapping[str, str], content: bytes) -> TransportResponse:
        nonlocal child
        if not (child and child.is_alive()):
            child = _start_child(settings, load_encoder, listener, secret)
        exchange = transport(method, target, {**headers, SECRET_HEADER: secret}, content)
        return await _wait_for_response_or_exit(child, exchange)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        # The connection does not use TLS, and verify=False skips loading the CA certificates.
        async with httpx.AsyncHTTPTransport(verify=False) as httpx_transport:
            transport = create_http_transport(httpx_transport, f"http://127.0.0.1:{listener.getsockname()[1]}")
            try:
                yield send_request
            finally:
                if child:
                    child.kill()
                    child.join()


async def _wait_for_response_or_exit(child: BaseProcess, exchange: Awaitable[TransportResponse]) -> TransportResponse:
    response_future = asyncio.ensure_future(exchange)
    try:
        while child.is_alive():
            await asyncio.wait([response_future], timeout=LIVENESS_POLL_INTERVAL_SECONDS)
            if response_future.done():
                return response_future.result()
        raise httpx.ConnectError(f"The encoder process exited with code {child.exitcode}.")
    finally:
        response_future.cancel()


def _start_child(settings: Settings, load_encoder: EncoderLoader, listener: socket.socket, secret: str) -> BaseProcess:
    arguments = settings, load_encoder, listener, secret
    child = multiprocessing.get_context("spawn").Process(target=_run_embedding_service, args=arguments)
    child.start()
    return child


def _run_embedding_service(
    settings: Settings, load_encoder: EncoderLoader, listener: socket.socket, secret: str
) -> None:
    exit_with_parent()
    configure_logging(settings, "embedding")
    app = InternalAuthMiddleware(plateclick_embedding.app.create_app(settings, load_encoder), secret)
    run_event_loop(create_http_server(app).serve([listener]))
