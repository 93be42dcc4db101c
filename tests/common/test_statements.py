"""Compiled statements, bulk inserts and group commit, on both databases."""

import asyncio
import threading
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Double,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    bindparam,
    delete,
    select,
    update,
)
from sqlalchemy.exc import IntegrityError

from plateclick.runtime.database import open_database
from plateclick_common.database import (
    CompiledStatement,
    UtcDateTime,
    acquire_advisory_lock,
    bulk_insert,
    postgres,
    utc_now,
)
from plateclick_common.database.sqlite import SqliteDatabase
from plateclick_common.errors import ServiceUnavailableError
from tests.support.server import wait_until
from tests.support.stack import run_service_stack

items = Table(
    "items",
    MetaData(),
    Column("row", Integer, primary_key=True),
    Column("name", String),
    Column("tags", JSON(none_as_null=True)),
    Column("content", LargeBinary),
    Column("is_active", Boolean),
    Column("at", UtcDateTime),
    Column("amount", Double),
)
SELECT_BY_NAME = CompiledStatement(
    select(items).filter_by(name=bindparam("name")).order_by(items.c.row.desc()).limit(3)
)
UPDATE_ROW_NUMBER = CompiledStatement(
    update(items).filter_by(row=bindparam("old")).values(row=bindparam("new")).returning(items.c.row)
)
TEXTS = st.sampled_from(["NULL", "%s", "%(name)s", "{a,b}", "it's", '"', "\\", ""]) | st.text(
    st.characters(exclude_characters="\0", exclude_categories=["Cs"]), max_size=3
)
ITEMS = st.fixed_dictionaries(
    {"name": TEXTS},
    optional={
        "tags": st.lists(TEXTS),
        "content": st.binary(),
        "is_active": st.booleans(),
        "at": st.just(utc_now()),
        "amount": st.floats(-1e9, 1e9),
    },
)


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def database(request, tmp_path_factory):
    directory = tmp_path_factory.mktemp("database")
    if request.param == "sqlite":
        with closing(SqliteDatabase(directory / "items.db")) as database:
            yield database
    else:
        with run_service_stack(directory, containers=[]) as stack, closing(open_database(stack.settings)) as database:
            yield database


def replace_rows(database, rows):
    with database.begin_transaction() as connection:
        items.create(connection, checkfirst=True)
        connection.execute(delete(items))
        bulk_insert(connection, items, [{"row": number, **row} for number, row in enumerate(rows)])


def read_rows(database):
    with database.begin_read_only() as connection:
        return connection.execute(select(items).order_by(items.c.row)).all()


@given(rows=st.lists(ITEMS, max_size=12), names=st.lists(TEXTS, max_size=5))
def test_rows_round_trip_through_single_and_per_key_queries(database, rows, names):
    replace_rows(database, rows)
    stored_rows = [tuple(row) for row in read_rows(database)]
    assert stored_rows == [(number, *map(row.get, items.c.keys()[1:])) for number, row in enumerate(rows)]
    names += [row["name"] for row in rows]
    expected = [[row for row in stored_rows if row[1] == name][-3:] for name in names]
    with database.begin_read_only() as connection:
        assert [SELECT_BY_NAME.fetch_all(connection, name=name)[::-1] for name in names] == expected
        assert (
            list(map(sorted, SELECT_BY_NAME.fetch_all_per_key(connection, ["name"], [[name] for name in names])))
            == expected
        )


def test_bulk_insert_splits_rows_across_statements(database):
    replace_rows(database, [{"name": str(number)} for number in range(7_000)])
    assert [row.name for row in read_rows(database)] == list(map(str, range(7_000)))


def update_row_number(connection, old, new):
    return UPDATE_ROW_NUMBER.fetch_first(connection, old=old, new=new).row


def test_failed_batched_write_does_not_fail_its_group(database):
    async def write_concurrently():
        updates = [(0, 10), (1, 3), (2, 12)]
        return await asyncio.gather(
            *(database.write_batched(update_row_number, *values) for values in updates), return_exceptions=True
        )

    replace_rows(database, [{}] * 4)
    first, conflict, last = asyncio.run(write_concurrently())
    assert (first, type(conflict), last) == (10, IntegrityError, 12)
    assert asyncio.run(database.write_batched(update_row_number, 3, 13)) == 13
    assert [row.row for row in read_rows(database)] == [1, 10, 12, 13]


def test_batched_writes_wait_for_a_lock_without_blocking_the_event_loop(database):
    lock_acquired, release_lock = threading.Event(), threading.Event()

    def hold_lock():
        with database.begin_transaction() as connection:
            acquire_advisory_lock(connection, "items")
            lock_acquired.set()
            assert release_lock.wait(30)

    def update_with_lock(connection, old):
        acquire_advisory_lock(connection, "items")
        return update_row_number(connection, old, old + 10)

    async def write():
        writes = asyncio.gather(
            database.write_batched(update_with_lock, 0), database.write_batched(update_with_lock, 1)
        )
        await asyncio.sleep(0.3)
        assert not writes.done()
        release_lock.set()
        return await writes

    replace_rows(database, [{}] * 2)
    (thread := threading.Thread(target=hold_lock)).start()
    lock_acquired.wait()
    assert asyncio.run(write()) == [10, 11]
    thread.join()
    assert [row.row for row in read_rows(database)] == [10, 11]


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
def test_timed_out_group_fails_and_is_never_committed(database, monkeypatch):
    resume, calls = threading.Event(), []

    def update_after_resume(connection, old):
        calls.append(old)
        assert resume.wait(30)
        return update_row_number(connection, old, old + 10)

    async def write():
        return await asyncio.gather(
            database.write_batched(update_after_resume, 0),
            database.write_batched(update_after_resume, 1),
            return_exceptions=True,
        )

    replace_rows(database, [{}] * 2)
    monkeypatch.setattr(postgres, "STATEMENT_TIMEOUT_SECONDS", 0.2)
    assert list(map(type, asyncio.run(write()))) == [ServiceUnavailableError] * 2
    resume.set()
    wait_until(lambda: len(calls) == 2)
    with database.begin_transaction() as connection:  # FOR UPDATE waits for the row that the group has locked
        assert connection.scalars(select(items.c.row).order_by(items.c.row).with_for_update()).all() == [0, 1]
