"""The `plateclick migrate` command."""

from plateclick.commands.options import DataDirectoryOption, load_settings
from plateclick.terminal import print_message
lazy from plateclick.runtime.database import initialize_database


def migrate_schema(data_directory: DataDirectoryOption = None) -> None:
    """Create or upgrade the database schema, and register PLATECLICK_API_KEY for the default tenant."""
    initialize_database(load_settings(data_directory))
    print_message("The database is up to date.")
