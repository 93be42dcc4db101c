"""Runs the embedded server of `plateclick serve`."""

import socket
from contextlib import suppress
from importlib.resources import files
from typing import NoReturn

from plateclick.runtime.data_directory import API_KEY_FILE, register_server
from plateclick.runtime.demo import seed_demo_catalog
from plateclick.runtime.embedded import create_embedded_app
from plateclick.runtime.encoder_process import open_encoder_transport
from plateclick.runtime.process import bind_socket, configure_process, exit_immediately, run_event_loop, serve_app
from plateclick.terminal import print_message
from plateclick_common.settings import Settings
from plateclick_embedding.models.loading import load_encoder

STARTER_MENU_PATH = files("plateclick") / "starter_menu.jsonl"
LOOPBACK_BY_WILDCARD_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def run_server(settings: Settings, host: str, port: int, demo: bool) -> NoReturn:
    with bind_socket(host, port) as listener:
        configure_process(settings, "plateclick")
        run_event_loop(_serve_embedded_app(settings, listener, demo))
    exit_immediately()


async def _serve_embedded_app(settings: Settings, listener: socket.socket, demo: bool) -> None:
    host, port = listener.getsockname()[:2]
    url = settings.public_url or _build_local_url(host, port)
    async with (
        open_encoder_transport(settings, load_encoder) as embedding_transport,
        create_embedded_app(settings, demo, embedding_transport) as (gateway, api_key),
    ):
        if demo:
            await seed_demo_catalog(gateway, api_key, STARTER_MENU_PATH)
        listener.listen()
        print_message(f"PlateClick is serving {settings.data_dir}", "bold")
        if not settings.api_key:
            with suppress(OSError):  # with a read-only home directory, commands merely need --data-dir
                register_server(port, settings.data_dir)
            print_message(f"  Your key is in  {settings.data_dir / API_KEY_FILE}")
        print_message(f"  API reference   {url}/docs")
        if demo:
            print_message(f"  Take the quiz   {url}/demo", "bold green")
        await serve_app(gateway, listener)


def _build_local_url(host: str, port: int) -> str:
    host = LOOPBACK_BY_WILDCARD_ADDRESS.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
