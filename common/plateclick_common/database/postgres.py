"""The PostgreSQL backend, which any number of processes can share."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, asynccontextmanager, contextmanager, suppress
from threading import Event
from typing import Any

from sqlalchemy import Connection, Engine, create_engine, func, make_url, select
from sqlalchemy.exc import DBAPIError, OperationalError

from plateclick_common.database.base import JSON_ENGINE_OPTIONS, Database, TransactionCallback, compute_lock_key
from plateclick_common.database.group_commit import PendingWrite, commit_group
from plateclick_common.errors import ServiceUnavailableError

logger = logging.getLogger(__name__)
THREAD_COUNT = 4
"""In each of the read pool and the write pool."""
STATEMENT_TIMEOUT_SECONDS = 20
CONNECTION_OPTIONS = {
    "application_name": "plateclick",
    "client_encoding": "utf8",
    "connect_timeout": 5,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "tcp_user_timeout": STATEMENT_TIMEOUT_SECONDS * 1000,
    # These server-side timeouts and keepalives release the locks of a client that hangs or loses its host.
    "options": f"-c statement_timeout={STATEMENT_TIMEOUT_SECONDS}s "
    f"-c idle_in_transaction_session_timeout={STATEMENT_TIMEOUT_SECONDS}s "
    "-c tcp_keepalives_idle=10 -c tcp_keepalives_interval=5 -c tcp_keepalives_count=3",
}
DISABLE_TIMEOUTS = "SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0"
SET_SHORT_LOCK_TIMEOUT = "SET LOCAL lock_timeout = '20ms'"
"""For a group commit, which acquires its locks in arbitrary order and could otherwise deadlock with another."""
# SQLSTATE codes
LOCK_NOT_AVAILABLE = "55P03"
UNDEFINED_COLUMN = "42703"
UNDEFINED_TABLE = "42P01"


class PostgresDatabase(Database):
    def __init__(self, url: str) -> None:
        super().__init__()
        self._read_engine = _create_engine(url, "REPEATABLE READ")
        self._write_engine = _create_engine(url, "READ COMMITTED")
        self._read_executor = ThreadPoolExecutor(THREAD_COUNT, "sql-read")
        self._write_executor = ThreadPoolExecutor(THREAD_COUNT, "sql-write")
        self._pending_writes: list[PendingWrite] = []
        self._commit_tasks: set[asyncio.Task[None]] = set()

    def begin_read_only(self) -> AbstractContextManager[Connection]:
        return _begin_without_timeouts(self._read_engine)

    def begin_transaction(self) -> AbstractContextManager[Connection]:
        return _begin_without_timeouts(self._write_engine)

    @asynccontextmanager
    async def try_advisory_lock(self, *name_parts: str) -> AsyncIterator[bool]:
        def try_lock(connection: Connection) -> bool:
            connection.exec_driver_sql(DISABLE_TIMEOUTS)
            lock_key = compute_lock_key("claim", *name_parts)  # every release must use the same prefix
            return bool(connection.scalar(select(func.pg_try_advisory_xact_lock(lock_key))))

        connection, is_acquired = await _run_in_executor(
            self._write_executor, lambda: _run_without_commit(self._write_engine, try_lock)
        )
        try:
            yield is_acquired
        finally:
            with suppress(ServiceUnavailableError):  # a lost connection has already released the lock
                await _run_in_executor(self._write_executor, connection.close)

    async def purge_deleted_data(self) -> None:
        """Do nothing: autovacuum removes deleted rows."""

    def close(self) -> None:
        self._read_executor.shutdown()
        self._write_executor.shutdown()
        self._read_engine.dispose()
        self._write_engine.dispose()

    async def _read[Result](self, callback: TransactionCallback[Result]) -> Result:
        return await _run_in_executor(self._read_executor, lambda: _run_and_commit(self._read_engine, callback))

    async def _write[Result](self, callback: TransactionCallback[Result], is_batched: bool) -> Result:
        if not is_batched:
            return await self._commit_unless_cancelled(callback)
        future: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._pending_writes.append(PendingWrite(callback, is_batched, future))
        if len(self._pending_writes) == 1:  # the task starts after every ready callback has queued its write
            self._commit_tasks.add(task := asyncio.create_task(self._commit_pending_writes()))
            task.add_done_callback(self._commit_tasks.discard)
        return await future

    async def _commit_unless_cancelled[Result](self, callback: TransactionCallback[Result]) -> Result:
        """Roll back if the caller has stopped waiting, since the write could overwrite a later, acknowledged one."""
        cancelled = Event()

        def run_callback(connection: Connection) -> Result:
            result = callback(connection)
            if cancelled.is_set():
                raise TimeoutError
            return result

        try:
            return await _run_in_executor(
                self._write_executor, lambda: _run_and_commit(self._write_engine, run_callback)
            )
        finally:
            cancelled.set()

    async def _commit_pending_writes(self) -> None:
        writes = self._pending_writes
        self._pending_writes = []
        await commit_group(writes, self._commit_callbacks, self._commit_callbacks)

    async def _commit_callbacks(self, callbacks: list[TransactionCallback[Any]]) -> list[Any]:
        def run_callbacks(connection: Connection) -> list[Any]:
            if len(callbacks) > 1:
                connection.exec_driver_sql(SET_SHORT_LOCK_TIMEOUT)
            return [callback(connection) for callback in callbacks]

        return await self._commit_unless_cancelled(run_callbacks)


def _create_engine(url: str, isolation_level: str) -> Engine:
    """Create a connection pool. Query parameters of `url` override CONNECTION_OPTIONS."""
    parsed_url = make_url(url).set(drivername="postgresql+psycopg2")
    return create_engine(
        parsed_url,
        connect_args={name: value for name, value in CONNECTION_OPTIONS.items() if name not in parsed_url.query},
        isolation_level=isolation_level,
        pool_size=THREAD_COUNT,
        hide_parameters=True,
        **JSON_ENGINE_OPTIONS,
    )


async def _run_in_executor[Result](executor: ThreadPoolExecutor, function: Callable[[], Result]) -> Result:
    """Run `function` with a timeout, and translate connection failures into ServiceUnavailableError."""
    try:
        async with asyncio.timeout(STATEMENT_TIMEOUT_SECONDS):
            return await asyncio.wrap_future(executor.submit(function))
    except TimeoutError as error:
        raise ServiceUnavailableError(
            f"The database did not answer within {STATEMENT_TIMEOUT_SECONDS} seconds. Try again shortly."
        ) from error
    except DBAPIError as error:
        if (code := getattr(error.orig, "pgcode", None)) in (UNDEFINED_TABLE, UNDEFINED_COLUMN):
            raise ServiceUnavailableError(
                "The database does not have this version's tables. Run `plateclick migrate`."
            ) from error
        if code == LOCK_NOT_AVAILABLE or not (error.connection_invalidated or isinstance(error, OperationalError)):
            raise
        logger.warning("PostgreSQL failed: %s", str(error.orig).strip())
        raise ServiceUnavailableError("The database did not answer. Try again shortly.") from error


def _run_and_commit[Result](engine: Engine, callback: TransactionCallback[Result]) -> Result:
    connection, result = _run_without_commit(engine, callback)
    with connection:
        connection.commit()
    return result


def _run_without_commit[Result](
    engine: Engine, callback: TransactionCallback[Result], can_retry: bool = True
) -> tuple[Connection, Result]:
    """Run `callback` and leave its transaction open. Retry once if a server restart broke the pooled connection."""
    connection = engine.connect()
    try:
        return connection, callback(connection)
    except Exception as error:
        connection.close()
        if can_retry and isinstance(error, DBAPIError) and error.connection_invalidated:
            return _run_without_commit(engine, callback, can_retry=False)
        raise


@contextmanager
def _begin_without_timeouts(engine: Engine) -> Iterator[Connection]:
    with engine.begin() as connection:
        connection.exec_driver_sql(DISABLE_TIMEOUTS)
        yield connection
