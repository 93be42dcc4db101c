"""The `plateclick serve` command."""

from typing import Annotated

import typer

from plateclick.commands.options import (
    DEFAULT_HOST,
    DEFAULT_PORT,
    DataDirectoryOption,
    HostOption,
    PortOption,
    load_settings,
)
lazy from plateclick.runtime.server import run_server


def start_server(
    demo: Annotated[
        bool,
        typer.Option("--demo", help="Serve a public quiz at /demo, and import the starter menu into an empty catalog."),
    ] = False,
    data_directory: DataDirectoryOption = None,
    host: HostOption = DEFAULT_HOST,
    port: PortOption = DEFAULT_PORT,
) -> None:
    """Run all services as one server, which needs neither PostgreSQL nor Redis."""
    run_server(load_settings(data_directory), host, port, demo)
