"""The `plateclick tenants` commands. They write to the database, so a running server applies changes immediately."""

from typing import Annotated

import typer

from plateclick.commands.keys import create_key
from plateclick.commands.options import DataDirectoryOption, load_settings
from plateclick.terminal import print_table
lazy from plateclick.runtime.database import open_transaction
lazy from plateclick_gateway.auth import tenants

tenant_commands = typer.Typer(
    help="Manage tenants: apps or restaurant groups, each with its own recipes and users.", no_args_is_help=True
)


@tenant_commands.command("create")
def create_tenant(
    name: Annotated[str, typer.Argument(help="Up to 64 lower-case letters, digits, '-' and '_'.")],
    data_directory: DataDirectoryOption = None,
) -> None:
    """Create a tenant, and print its first API key."""
    with open_transaction(load_settings(data_directory)) as connection:
        tenants.create_tenant(connection, name)
    create_key(name, "first key", data_directory)


@tenant_commands.command("list")
def list_tenants(data_directory: DataDirectoryOption = None) -> None:
    """List the tenants."""
    with open_transaction(load_settings(data_directory)) as connection:
        rows = tenants.list_tenants(connection)
    print_table(("Tenant", "Keys", "Created"), ((row.id, row.key_count, row.created_at.date()) for row in rows))
