"""Backup and restore. A backup is a zip file with the photos and a SQLite copy of the SQLite or PostgreSQL database."""

import asyncio
from collections.abc import Iterable
from contextlib import closing, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile
from zlib import error as ZlibError

from sqlalchemy import Connection, Table, delete, func, insert, select

from plateclick.runtime.api_key import find_configured_api_key
from plateclick.runtime.data_directory import lock_data_directory
from plateclick.runtime.database import list_tables, migrate_database, open_database, require_current_schema
from plateclick_common.database import Database
from plateclick_common.database.sqlite import SqliteDatabase
from plateclick_common.errors import CommandError
from plateclick_common.settings import Settings
from plateclick_gateway.auth.tenants import STARTUP_KEY_ID, set_startup_key
from plateclick_gateway.tables import api_keys
from plateclick_recipes.catalog.repository import list_photos_in_use
from plateclick_recipes.object_store import ObjectStore
from plateclick_recipes.photos.store import PHOTO_KEY_PATTERN, build_photo_key
from plateclick_recipes.processing.service import PHOTO_CLEANUP_TASK
from plateclick_recipes.tables import recipes, users

DATABASE_MEMBER = "records.sqlite"
PHOTO_MEMBER_PREFIX = "photos/"
COPY_BATCH_SIZE = 1_000


def write_backup(database: Database, object_store: ObjectStore, file: IO[bytes]) -> set[str]:
    """Write a backup to `file`, and return the hashes of the photos that are missing from `object_store`.

    The rows come from one snapshot of the database, and concurrent writes are not blocked.
    """
    require_current_schema(database)
    with TemporaryDirectory() as directory, ZipFile(file, "w") as archive:
        # Photos are copied before the snapshot. Any photo in the snapshot is then either in the archive already, or
        # too new for the cleanup task to delete.
        with database.begin_read_only() as source:
            initial_hashes = list_photos_in_use(source)
        archived_hashes = _archive_photos(archive, object_store, initial_hashes)
        database_path = Path(directory, DATABASE_MEMBER)
        with closing(SqliteDatabase(database_path)) as backup_database:
            migrate_database(backup_database)
            with database.begin_read_only() as source, backup_database.begin_transaction() as target:
                copy_tables(source, target, list_tables())
                remaining_hashes = list_photos_in_use(target) - archived_hashes
        missing_hashes = remaining_hashes - _archive_photos(archive, object_store, remaining_hashes)
        archive.write(database_path, DATABASE_MEMBER, ZIP_DEFLATED, compresslevel=1)
    return missing_hashes


def restore_backup(settings: Settings, file: IO[bytes]) -> None:
    """Restore `file` to a database that has no recipes, users or client keys. On failure, no row is changed."""

    async def restore_with_cleanup_lock(database: Database) -> None:
        # Until the rows are restored, the cleanup task would regard the restored photos as unused.
        async with database.try_advisory_lock(PHOTO_CLEANUP_TASK):
            _restore_archive(database, ObjectStore(settings), file, find_configured_api_key(settings))

    with (
        nullcontext() if settings.database_url else lock_data_directory(settings.data_dir),
        closing(open_database(settings, create=True)) as database,
    ):
        asyncio.run(restore_with_cleanup_lock(database))


def copy_tables(source: Connection, target: Connection, tables: Iterable[Table]) -> None:
    for table in tables:
        column_keys = table.columns.keys()  # `insert` takes these, whereas a row's mapping has the SQL names
        for rows in source.execute(select(table).execution_options(yield_per=COPY_BATCH_SIZE)).partitions():
            target.execute(insert(table), [dict(zip(column_keys, row, strict=True)) for row in rows])


def _archive_photos(archive: ZipFile, object_store: ObjectStore, photo_hashes: Iterable[str]) -> set[str]:
    """Return the hashes of the photos that were found and added."""
    archived_hashes = set()
    for photo_hash in sorted(photo_hashes):
        photo_key = build_photo_key(photo_hash)
        if content := object_store.get(photo_key):
            archive.writestr(PHOTO_MEMBER_PREFIX + photo_key, content)
            archived_hashes.add(photo_hash)
    return archived_hashes


def _restore_archive(database: Database, object_store: ObjectStore, file: IO[bytes], startup_key: str | None) -> None:
    migrate_database(database)
    with database.begin_read_only() as target:
        _require_empty_database(target)
    try:
        with TemporaryDirectory() as directory, ZipFile(file) as archive:
            if DATABASE_MEMBER not in archive.namelist():
                raise BadZipFile(f"it has no {DATABASE_MEMBER}")
            with closing(SqliteDatabase(Path(archive.extract(DATABASE_MEMBER, directory)))) as backup_database:
                migrate_database(backup_database)  # a backup from an earlier release has that release's schema
                _restore_photos(archive, object_store)
                with backup_database.begin_read_only() as source, database.begin_transaction() as target:
                    _replace_rows(source, target, startup_key)
    except (BadZipFile, ZlibError) as error:
        raise CommandError(f"The file is not a valid backup from `plateclick backup` ({error}).") from error


def _restore_photos(archive: ZipFile, object_store: ObjectStore) -> None:
    for member_name in archive.namelist():
        if PHOTO_KEY_PATTERN.fullmatch(photo_key := member_name.removeprefix(PHOTO_MEMBER_PREFIX)):
            object_store.put(photo_key, archive.read(member_name))


def _replace_rows(source: Connection, target: Connection, startup_key: str | None) -> None:
    tables = list_tables()
    is_postgres = target.dialect.name == "postgresql"
    if is_postgres:  # services may be connected to it
        target.exec_driver_sql(f"LOCK TABLE {', '.join(table.name for table in tables)} IN EXCLUSIVE MODE")
    _require_empty_database(target)
    for table in reversed(tables):
        target.execute(delete(table))
    copy_tables(source, target, tables)
    if is_postgres:
        _reset_sequences(target, tables)
    if startup_key:
        set_startup_key(target, startup_key)


def _reset_sequences(connection: Connection, tables: Iterable[Table]) -> None:
    """Advance each PostgreSQL sequence to the largest restored value of its column."""
    for table in tables:
        if (column := table.autoincrement_column) is not None:
            sequence = func.pg_get_serial_sequence(table.name, column.name)
            connection.execute(select(func.setval(sequence, func.max(column))))


def _require_empty_database(connection: Connection) -> None:
    queries = select(recipes.c.id), select(users.c.id), select(api_keys.c.id).where(api_keys.c.id != STARTUP_KEY_ID)
    if any(connection.scalar(query.limit(1)) for query in queries):
        raise CommandError(
            "This database has recipes, users or API keys, which a restore would replace. Restore to a new one."
        )
