"""Runs Alembic migrations. Each package has its own `migrations` directory and version table."""

from importlib.resources import files

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection


def migrate_package(connection: Connection, package: str, revision: str = "head") -> None:
    command.upgrade(_build_config(connection, package), revision)


def is_schema_current(connection: Connection, package: str) -> bool:
    config = _build_config(connection, package)
    stored_revision = MigrationContext.configure(connection, opts=config.attributes).get_current_revision()
    return stored_revision == ScriptDirectory.from_config(config).get_current_head()


def _build_config(connection: Connection, package: str) -> Config:
    config = Config(attributes={"connection": connection, "version_table": f"{package}_version"})
    config.set_main_option("script_location", "plateclick_common:alembic")
    config.set_main_option("path_separator", "newline")
    config.set_main_option("version_locations", str(files(package) / "migrations").replace("%", "%%"))
    return config
