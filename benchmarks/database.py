"""Times each optimization of the database layer against plain SQLAlchemy, on SQLite.

Usage: python benchmarks/database.py
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread

from sqlalchemy import Column, Connection, Integer, MetaData, String, Table, bindparam, delete, insert, select, update

from plateclick_common.database import CompiledStatement, Database, bulk_insert
from plateclick_common.database.sqlite import SqliteDatabase

REPEAT_COUNT = 5
CONCURRENCY = 32
ITEMS = Table("items", MetaData(), Column("id", Integer, primary_key=True), Column("name", String))
ROWS = [{"id": index, "name": str(index)} for index in range(1_000)]
SELECT_ITEM = select(ITEMS).filter_by(id=bindparam("item_id"))
COMPILED_SELECT_ITEM = CompiledStatement(SELECT_ITEM)
RENAME_ITEM = CompiledStatement(
    update(ITEMS).filter_by(id=bindparam("item_id")).values(name=bindparam("new_name")).returning(ITEMS.c.id)
)


def measure_seconds(function: Callable[[], object]) -> float:
    start_time = time.perf_counter()
    function()
    return time.perf_counter() - start_time


def print_speedup(label: str, baseline: Callable[[], object], optimized: Callable[[], object]) -> None:
    samples = [(measure_seconds(baseline), measure_seconds(optimized)) for _ in range(REPEAT_COUNT)]
    baseline_seconds, optimized_seconds = map(min, zip(*samples, strict=True))
    print(f"{label}: {baseline_seconds * 1000:.1f} ms to {optimized_seconds * 1000:.1f} ms", end=", ")
    print(f"{baseline_seconds / optimized_seconds:.1f}x")


def compare_inserts(connection: Connection) -> None:
    """Insert while another thread competes for the GIL, as the event loop does during an import."""
    stop = Event()

    def spin() -> None:
        while not stop.is_set():
            pass

    (thread := Thread(target=spin)).start()
    try:
        print_speedup(
            f"Bulk insert of {len(ROWS):,} rows beside a busy thread",
            lambda: (connection.execute(delete(ITEMS)), connection.execute(insert(ITEMS), ROWS)),
            lambda: (connection.execute(delete(ITEMS)), bulk_insert(connection, ITEMS, ROWS)),
        )
    finally:
        stop.set()
        thread.join()


def compare_lookups(connection: Connection) -> None:
    print_speedup(
        f"Compiled statement, {len(ROWS):,} lookups by key",
        lambda: [connection.execute(SELECT_ITEM, {"item_id": row["id"]}).all() for row in ROWS],
        lambda: [COMPILED_SELECT_ITEM.fetch_all(connection, item_id=row["id"]) for row in ROWS],
    )


def compare_batching(database: Database, runner: asyncio.Runner) -> None:
    def load_items(connection: Connection, item_ids: list[int]) -> list[object]:
        return [COMPILED_SELECT_ITEM.fetch_first(connection, item_id=item_id) for item_id in item_ids]

    def rename_item(connection: Connection, item_id: int) -> None:
        RENAME_ITEM.fetch_first(connection, item_id=item_id, new_name=str(time.perf_counter()))

    async def run_concurrently(operation: Callable[[int], Awaitable[object]]) -> None:
        await asyncio.gather(*map(operation, range(CONCURRENCY)))

    def commit_separately() -> None:
        for item_id in range(CONCURRENCY):
            with database.begin_transaction() as connection:
                rename_item(connection, item_id)

    print_speedup(
        f"Batched reads, {CONCURRENCY} concurrent",
        lambda: runner.run(run_concurrently(lambda item_id: database.read(load_items, [item_id]))),
        lambda: runner.run(run_concurrently(lambda item_id: database.read_batched(load_items, item_id))),
    )
    print_speedup(
        f"Group commit, {CONCURRENCY} concurrent",
        commit_separately,
        lambda: runner.run(run_concurrently(lambda item_id: database.write_batched(rename_item, item_id))),
    )


def main() -> None:
    with TemporaryDirectory() as directory, closing(SqliteDatabase(Path(directory, "items.db"))) as database:
        with database.begin_transaction() as connection:
            ITEMS.create(connection)
            compare_inserts(connection)
            compare_lookups(connection)
        with asyncio.Runner() as runner:
            compare_batching(database, runner)


if __name__ == "__main__":
    main()
