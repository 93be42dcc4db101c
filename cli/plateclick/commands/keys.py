"""The `plateclick keys` commands. They write to the database, so a running server applies changes immediately."""

from typing import Annotated

import typer

from plateclick.commands.options import DataDirectoryOption, load_settings
from plateclick.terminal import escape_control_characters, print_message, print_table
from plateclick_common.settings import DEFAULT_TENANT_ID
lazy from plateclick.runtime.database import open_transaction
lazy from plateclick_gateway.auth import tenants

key_commands = typer.Typer(help="Manage API keys. Each key grants access to one tenant.", no_args_is_help=True)


@key_commands.command("create")
def create_key(
    tenant: Annotated[str, typer.Argument(help="The tenant's name.")] = DEFAULT_TENANT_ID,
    name: Annotated[str, typer.Option("--name", help="A label that says what the key is for.")] = "",
    data_directory: DataDirectoryOption = None,
) -> None:
    """Create an API key and print it. Only its hash is stored."""
    with open_transaction(load_settings(data_directory)) as connection:
        key_id, secret = tenants.create_key(connection, tenant, escape_control_characters(name))
    print_message(f"Created {key_id} for the tenant {tenant}. Save the key now: it cannot be shown again.", error=True)
    print_message(secret)


@key_commands.command("list")
def list_keys(data_directory: DataDirectoryOption = None) -> None:
    """List the API keys, without their secrets."""
    with open_transaction(load_settings(data_directory)) as connection:
        rows = tenants.list_keys(connection)
    headers = "Key", "Tenant", "Name", "Created"
    print_table(headers, ((row.id, row.tenant_id, row.name, row.created_at.date()) for row in rows))


@key_commands.command("revoke")
def revoke_key(
    key_id: Annotated[str, typer.Argument(help="An id from `plateclick keys list`.")],
    data_directory: DataDirectoryOption = None,
) -> None:
    """Revoke an API key and the user tokens that it issued."""
    with open_transaction(load_settings(data_directory)) as connection:
        tenants.revoke_key(connection, key_id)
    print_message(f"Revoked {key_id}.")
