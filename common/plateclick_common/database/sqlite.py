"""The SQLite backend, for one server process.

Batched reads and writes run on the event loop, and only the commit runs in a thread. The driver releases the GIL at
every call, and switching between two busy threads costs more than these small queries do. With 32 concurrent reads,
this is about 12 times as fast as a thread pool (benchmarks/database.py).
"""

import asyncio
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager, AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any, Literal

from sqlalchemy import URL, Connection, create_engine, event

from plateclick_common.database.base import JSON_ENGINE_OPTIONS, Database, TransactionCallback
from plateclick_common.database.group_commit import PendingWrite, commit_group

READ_THREAD_COUNT = 4
BUSY_TIMEOUT_SECONDS = 30
PRAGMAS = (
    "journal_mode=WAL",
    "synchronous=FULL",
    "foreign_keys=ON",
    "secure_delete=ON",
    "cache_size=-16384",
    "wal_autocheckpoint=8192",
)


class SqliteDatabase(Database):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self._engine = create_engine(
            URL.create("sqlite", database=str(path)),
            # The driver's implicit transactions exclude reads and DDL, so they are disabled.
            connect_args={"isolation_level": None, "timeout": BUSY_TIMEOUT_SECONDS},
            pool_size=READ_THREAD_COUNT + 4,
            hide_parameters=True,
            **JSON_ENGINE_OPTIONS,
        )
        event.listen(self._engine, "connect", _apply_pragmas)
        self._read_executor = ThreadPoolExecutor(READ_THREAD_COUNT, "sql-read")
        self._write_executor = ThreadPoolExecutor(1, "sql-write")
        self._pending_writes: list[PendingWrite] = []
        self._commit_task: asyncio.Task[None] | None = None
        self._write_lock = asyncio.Lock()
        self._event_loop_connections: dict[str, Connection] = {}

    def begin_read_only(self) -> AbstractContextManager[Connection]:
        return self._begin("BEGIN")

    def begin_transaction(self) -> AbstractContextManager[Connection]:
        return self._begin("BEGIN IMMEDIATE")

    def try_advisory_lock(self, *name_parts: str) -> AbstractAsyncContextManager[bool]:
        return nullcontext(True)

    async def purge_deleted_data(self) -> None:
        def truncate_wal() -> None:
            with self._engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

        async with self._write_lock:
            await asyncio.wrap_future(self._write_executor.submit(truncate_wal))

    def close(self) -> None:
        self._read_executor.shutdown()
        self._write_executor.shutdown()
        for connection in self._event_loop_connections.values():
            connection.close()
        self._engine.dispose()

    async def _read[Result](self, callback: TransactionCallback[Result]) -> Result:
        def run_callback() -> Result:
            with self.begin_read_only() as connection:
                return callback(connection)

        return await asyncio.wrap_future(self._read_executor.submit(run_callback))

    async def _read_batch[Result](self, callback: TransactionCallback[Result]) -> Result:
        """Read on the event loop. In WAL mode a reader never waits for a writer."""
        connection, driver_connection = self._get_event_loop_connection("read")
        driver_connection.execute("BEGIN")
        try:
            return callback(connection)
        finally:
            driver_connection.rollback()

    async def _write[Result](self, callback: TransactionCallback[Result], is_batched: bool) -> Result:
        future: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._pending_writes.append(PendingWrite(callback, is_batched, future))
        if self._commit_task is None or self._commit_task.done():
            self._commit_task = asyncio.create_task(self._commit_pending_writes())
        return await future

    async def _commit_pending_writes(self) -> None:
        while self._pending_writes:
            async with self._write_lock:
                writes = self._pending_writes
                self._pending_writes = []
                is_batched = all(write.is_batched for write in writes)
                commit_batch = self._commit_on_event_loop if is_batched else self._commit_in_thread
                await commit_group(writes, commit_batch, self._commit_in_thread)

    async def _commit_in_thread(self, callbacks: list[TransactionCallback[Any]]) -> list[Any]:
        def run_callbacks() -> list[Any]:
            with self.begin_transaction() as connection:
                return [callback(connection) for callback in callbacks]

        return await asyncio.wrap_future(self._write_executor.submit(run_callbacks))

    async def _commit_on_event_loop(self, callbacks: list[TransactionCallback[Any]]) -> list[Any]:
        """Fail immediately if another process holds the write lock, so that the event loop never blocks on it."""
        connection, driver_connection = self._get_event_loop_connection("write")
        try:
            driver_connection.execute("BEGIN IMMEDIATE")
            results = [callback(connection) for callback in callbacks]
            await asyncio.shield(asyncio.wrap_future(self._write_executor.submit(driver_connection.commit)))
        except Exception:
            driver_connection.rollback()
            raise
        return results

    def _get_event_loop_connection(self, mode: Literal["read", "write"]) -> tuple[Connection, Any]:
        """Return the persistent connection for `mode`, and its DBAPI connection."""
        if not (connection := self._event_loop_connections.get(mode)):
            connection = self._event_loop_connections[mode] = self._engine.connect()
            if mode == "write":
                connection.exec_driver_sql("PRAGMA busy_timeout=0")
        return connection, connection.connection.dbapi_connection

    @contextmanager
    def _begin(self, begin_statement: str) -> Iterator[Connection]:
        with self._engine.begin() as connection:
            connection.exec_driver_sql(begin_statement)
            yield connection


def _apply_pragmas(driver_connection: Any, _: object) -> None:
    for pragma in PRAGMAS:
        driver_connection.execute(f"PRAGMA {pragma}")
