"""Entry point of the `plateclick` command: registers the subcommands and reports their errors."""

import gc
import sys
from io import TextIOWrapper
from typing import Annotated
lazy from importlib.metadata import version

import typer
lazy from sqlalchemy.exc import DatabaseError

from plateclick.commands.backup import back_up_data
from plateclick.commands.encoder import encoder_commands
from plateclick.commands.evaluate import evaluate_dataset
from plateclick.commands.export import export_catalog
from plateclick.commands.import_ import import_files
from plateclick.commands.keys import key_commands
from plateclick.commands.migrate import migrate_schema
from plateclick.commands.restore import restore_data
from plateclick.commands.scheduler import start_scheduler
from plateclick.commands.serve import start_server
from plateclick.commands.service import start_service
from plateclick.commands.tenants import tenant_commands
from plateclick.commands.worker import start_worker
from plateclick.terminal import print_message
from plateclick_common.errors import ApplicationError

SERVICES_HELP_PANEL = "Separate services"

app = typer.Typer(
    help="A self-hosted taste engine for food apps.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command("serve")(start_server)
app.command("import")(import_files)
app.command("export")(export_catalog)
app.command("evaluate")(evaluate_dataset)
app.command("backup")(back_up_data)
app.command("restore")(restore_data)
app.command("migrate", rich_help_panel=SERVICES_HELP_PANEL)(migrate_schema)
app.command("service", rich_help_panel=SERVICES_HELP_PANEL)(start_service)
app.command("worker", rich_help_panel=SERVICES_HELP_PANEL)(start_worker)
app.command("scheduler", rich_help_panel=SERVICES_HELP_PANEL)(start_scheduler)
app.add_typer(tenant_commands, name="tenants")
app.add_typer(key_commands, name="keys")
app.add_typer(encoder_commands, name="encoder")


def _print_version(is_requested: bool) -> None:
    if is_requested:
        print_message(f"plateclick {version('plateclick')}")
        raise typer.Exit


@app.callback()
def declare_global_options(
    show_version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    # With the default thresholds, a full collection runs several times at startup, and every few seconds under load.
    gc.set_threshold(50_000, 20, 50)
    if isinstance(sys.stdout, TextIOWrapper):  # a character that the terminal cannot encode must not fail the command
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except SystemExit:  # Typer always raises this, and matching it against DatabaseError would import SQLAlchemy
        raise
    except (ApplicationError, OSError) as error:
        print_message(str(error), "red", error=True)
        sys.exit(1)
    except DatabaseError as error:
        print_message(f"The database cannot be used: {' '.join(str(error.orig).split())}", "red", error=True)
        sys.exit(1)
