"""Setup that the long-running processes share: logging, metrics, the event loop and the HTTP server."""

import asyncio
import os
import signal
import socket
import sys
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any, NoReturn

import uvicorn
from prometheus_client import disable_created_metrics, start_http_server
from starlette.types import ASGIApp
from threadpoolctl import threadpool_limits

from plateclick_common.errors import CommandError, ConfigurationError
from plateclick_common.observability.logging import configure_logging
from plateclick_common.settings import Settings

GIL_SWITCH_INTERVAL_SECONDS = 0.0005
"""A request releases the GIL dozens of times. With the default interval, reacquiring it takes 5 ms during an import."""
LISTENER_COUNT = 16
"""uvloop accepts one connection per socket in each loop iteration. With one, connections queue for seconds."""
KEEP_ALIVE_TIMEOUT_SECONDS = 75
"""Longer than the clients' timeouts, so that the server never closes a connection that a client is reusing."""
SHUTDOWN_TIMEOUT_SECONDS = 10


def configure_process(settings: Settings, process_name: str) -> None:
    configure_logging(settings, process_name)
    # The matrices are small, so more BLAS threads would only compete with the encoder and the event loop for cores.
    threadpool_limits(1, user_api="blas")
    sys.setswitchinterval(GIL_SWITCH_INTERVAL_SECONDS)
    if settings.metrics_port:
        disable_created_metrics()
        try:
            start_http_server(settings.metrics_port, settings.metrics_host)
        except OSError as error:
            raise ConfigurationError(
                f"Cannot serve metrics on {settings.metrics_host}:{settings.metrics_port} ({error.strerror}). "
                "Choose another PLATECLICK_METRICS_PORT."
            ) from error


def run_event_loop(main: Coroutine[Any, Any, None]) -> None:
    """Run `main` on uvicorn's preferred event loop, until it returns or the process gets SIGINT or SIGTERM."""
    # uvicorn raises the signal again after it has stopped. As KeyboardInterrupt, it lets the services clean up too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    loop_factory = uvicorn.Config("", log_config=None).get_loop_factory()
    with suppress(KeyboardInterrupt), asyncio.Runner(loop_factory=loop_factory) as runner:
        runner.run(main)


def exit_immediately() -> NoReturn:
    """Exit without joining threads, which may be downloading a model or training. All writes are already committed."""
    os._exit(0)


def bind_socket(host: str, port: int) -> socket.socket:
    """Bind without listening. Call this before slow startup work, so that a port conflict is reported immediately."""
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except OSError as error:
        listener.close()
        raise CommandError(
            f"Cannot listen on {host}:{port} ({error.strerror}). Choose another --port or --host."
        ) from error
    return listener


async def serve_app(app: ASGIApp, listener: socket.socket) -> None:
    await create_http_server(app).serve([listener, *(listener.dup() for _ in range(LISTENER_COUNT - 1))])


def create_http_server(app: ASGIApp) -> uvicorn.Server:
    """Return a server that, on a signal, stops accepting connections and finishes the requests in flight."""
    config = uvicorn.Config(
        app,
        interface="asgi3",
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_keep_alive=KEEP_ALIVE_TIMEOUT_SECONDS,
        timeout_graceful_shutdown=SHUTDOWN_TIMEOUT_SECONDS,
    )
    return uvicorn.Server(config)
