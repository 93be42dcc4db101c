"""Opens and migrates the database that the settings specify."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib import import_module

from alembic.util import CommandError as AlembicError
from sqlalchemy import Connection, Table

from plateclick.runtime.api_key import find_configured_api_key
from plateclick.runtime.data_directory import DATABASE_FILE, create_data_directory
from plateclick_common.database import Database, acquire_advisory_lock
from plateclick_common.database.migrate import is_schema_current, migrate_package
from plateclick_common.database.postgres import PostgresDatabase
from plateclick_common.database.sqlite import SqliteDatabase
from plateclick_common.errors import CommandError
from plateclick_common.files import OWNER_ONLY_MODE
from plateclick_common.settings import Settings
from plateclick_gateway.auth.tenants import set_startup_key

PACKAGES_WITH_TABLES = ("plateclick_common", "plateclick_gateway", "plateclick_recipes", "plateclick_learner")


def open_database(settings: Settings, create: bool = False) -> Database:
    """Open PLATECLICK_DATABASE_URL, or else the data directory's SQLite file, which must exist unless `create`."""
    if settings.database_url:
        return PostgresDatabase(settings.database_url.get_secret_value())
    database_path = settings.data_dir / DATABASE_FILE
    # An existing file is never opened here, because closing it would release SQLite's POSIX locks in this process.
    if not database_path.exists():
        if not create:
            raise CommandError(
                f"{settings.data_dir} has no database. Pass the server's --data-dir, or run `plateclick serve` first."
            )
        create_data_directory(settings.data_dir)
        database_path.touch(mode=OWNER_ONLY_MODE)
    return SqliteDatabase(database_path)


@contextmanager
def open_transaction(settings: Settings) -> Iterator[Connection]:
    """Open the existing database for one transaction."""
    with closing(open_database(settings)) as database, database.begin_transaction() as connection:
        yield connection


def initialize_database(settings: Settings) -> None:
    """Create or migrate the database, and make PLATECLICK_API_KEY, if it is set, the startup key."""
    with closing(open_database(settings, create=True)) as database:
        migrate_database(database)
        if (api_key := find_configured_api_key(settings)) is not None:
            with database.begin_transaction() as connection:
                set_startup_key(connection, api_key)


def migrate_database(database: Database) -> None:
    """Apply all pending migrations in one transaction, under a lock that excludes other processes."""
    try:
        with database.begin_transaction() as connection:
            acquire_advisory_lock(connection, "migrate")
            for package in PACKAGES_WITH_TABLES:
                migrate_package(connection, package)
    except AlembicError as error:
        raise CommandError(
            f"The database was written by a newer version of PlateClick ({error}). Upgrade PlateClick to open it."
        ) from error


def require_current_schema(database: Database) -> None:
    with database.begin_read_only() as connection:
        if not all(is_schema_current(connection, package) for package in PACKAGES_WITH_TABLES):
            raise CommandError(
                "The database schema does not match this version of PlateClick. Use the version that wrote it, or run "
                "`plateclick migrate`."
            )


def list_tables() -> list[Table]:
    """Return every table, each after the tables that its foreign keys refer to."""
    modules = (import_module(f"{package}.tables") for package in PACKAGES_WITH_TABLES)
    return [table for module in modules for table in module.metadata.sorted_tables]
