"""The `plateclick service` command."""

from typing import Literal

from plateclick.commands.options import DEFAULT_HOST, DEFAULT_PORT, HostOption, PortOption, load_settings
lazy from plateclick.runtime.services import run_service


def start_service(
    name: Literal["gateway", "recipes", "learner", "embedding"],
    host: HostOption = DEFAULT_HOST,
    port: PortOption = DEFAULT_PORT,
) -> None:
    """Run one service."""
    run_service(load_settings(), name, host, port)
