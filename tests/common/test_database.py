import asyncio
from contextlib import closing
from importlib import import_module

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import MetaData, Table, text

from plateclick.runtime.database import PACKAGES_WITH_TABLES
from plateclick_common.database import bulk_insert
from plateclick_common.database.migrate import migrate_package
from plateclick_common.database.sqlite import SqliteDatabase
from plateclick_recipes.catalog import repository
from plateclick_recipes.catalog.records import RecipeRecord
from plateclick_recipes.tables import recipes


@pytest.fixture
def database(tmp_path):
    with closing(SqliteDatabase(tmp_path / "special %s ?name.db")) as database:
        yield database


@pytest.mark.parametrize("package", PACKAGES_WITH_TABLES)
def test_migrations_build_the_declared_tables(database, package):
    with database.begin_transaction() as connection:
        migrate_package(connection, package)
        context = MigrationContext.configure(connection, opts={"version_table": f"{package}_version"})
        assert compare_metadata(context, import_module(f"{package}.tables").metadata) == []


def test_recipes_stored_before_the_counting_indexes_are_counted(database):
    stored_recipe = RecipeRecord(
        "t", "soup", {"title": "Soup"}, unknown_words={"xyz": "1 xyz"}, analyzer_version="judge", photo="digest"
    )
    with database.begin_transaction() as connection:
        migrate_package(connection, "plateclick_recipes", "0002")
        old_table = Table("recipes", MetaData(), autoload_with=connection)
        values = {column.name: getattr(stored_recipe, column.key) for column in recipes.c if column.name in old_table.c}
        bulk_insert(connection, old_table, [values])
        migrate_package(connection, "plateclick_recipes")
        assert repository.find_recipes(connection, "t", ["soup"]) == {"soup": stored_recipe}
        assert repository.count_recipes(connection, "t", "encoder", "judge", are_downloads_enabled=False) == (
            1,
            1,
            0,
            1,
            1,
        )


@pytest.mark.parametrize("method_name", ["write", "write_batched"])
def test_commits_are_synced(database, method_name):
    assert (
        asyncio.run(getattr(database, method_name)(lambda connection: connection.scalar(text("PRAGMA synchronous"))))
        == 2
    )


def test_failed_write_is_rolled_back_without_failing_its_group(database):
    def insert_number(connection, number):
        connection.execute(text("INSERT INTO numbers VALUES (:number)"), {"number": number})
        return 10 // (number % 10)

    async def write_concurrently():
        results = await asyncio.gather(
            *(database.write(insert_number, number) for number in range(1, 60)), return_exceptions=True
        )
        return results, await database.read(lambda connection: connection.scalars(text("SELECT * FROM numbers")).all())

    with database.begin_transaction() as connection:
        connection.execute(text("CREATE TABLE numbers (number INTEGER)"))
    results, stored_numbers = asyncio.run(write_concurrently())
    assert sorted(stored_numbers) == [number for number in range(1, 60) if number % 10]
    assert [isinstance(result, ZeroDivisionError) for result in results] == [n % 10 == 0 for n in range(1, 60)]


def test_concurrent_batched_reads_share_one_call_and_later_reads_see_later_writes(database):
    calls = []

    def count_at_least(connection, keys):
        calls.append(keys)
        return [connection.scalar(text("SELECT count(*) FROM numbers WHERE number >= :n"), {"n": n}) for n in keys]

    async def read_write_read():
        counts_before = await asyncio.gather(
            *(database.read_batched(count_at_least, minimum) for minimum in (0, 5, 0, 0))
        )
        await database.write(lambda connection: connection.execute(text("INSERT INTO numbers VALUES (1)")))
        with pytest.raises(ZeroDivisionError):
            await database.read_batched(lambda *_: 1 / 0, 0)
        return counts_before, await asyncio.gather(
            database.read_batched(count_at_least, 0), database.read_batched(count_at_least, 5)
        )

    with database.begin_transaction() as connection:
        connection.execute(text("CREATE TABLE numbers (number INTEGER)"))
    assert (asyncio.run(read_write_read()), calls) == (([0, 0, 0, 0], [1, 0]), [[0, 5], [0, 5]])
