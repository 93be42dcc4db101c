"""The interface of both databases, with read batching and advisory locks."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from functools import partial
from hashlib import blake2b
from typing import Any, Concatenate

from pydantic_core import from_json, to_json
from sqlalchemy import Connection, text

type TransactionCallback[Result] = Callable[[Connection], Result]
type BatchLoader[Key: Hashable, Result] = Callable[[Connection, list[Key]], Sequence[Result]]
"""Returns one result for each key, in the order of the keys."""
type PendingReads = dict[BatchLoader[Any, Any], dict[Any, list[asyncio.Future[Any]]]]

JSON_ENGINE_OPTIONS = {"json_serializer": lambda value: to_json(value).decode(), "json_deserializer": from_json}
_ACQUIRE_ADVISORY_LOCK = text("SELECT pg_advisory_xact_lock(:lock_key)")


class Database(ABC):
    def __init__(self) -> None:
        self._pending_reads: PendingReads = {}
        self._read_task: asyncio.Task[None] | None = None

    async def read[**Arguments, Result](
        self,
        query: Callable[Concatenate[Connection, Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        """Run `query` on one consistent snapshot of the database."""
        return await self._read(lambda connection: query(connection, *args, **kwargs))

    async def read_batched[Result, Key: Hashable](self, loader: BatchLoader[Key, Result], key: Key) -> Result:
        """Look up a few rows by `key`, in one call of `loader` with the keys of concurrent callers.

        Callers with equal keys share one result, so do not mutate it. A result never predates the call.
        """
        future: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._pending_reads.setdefault(loader, {}).setdefault(key, []).append(future)
        if self._read_task is None or self._read_task.done():
            self._read_task = asyncio.create_task(self._process_pending_reads())
        return await future

    async def write[**Arguments, Result](
        self,
        callback: Callable[Concatenate[Connection, Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        """Run `callback` in a transaction, and return once the commit is on disk.

        `callback` may be run twice, so it must have no side effects outside SQL.
        """
        return await self._write(lambda connection: callback(connection, *args, **kwargs), is_batched=False)

    async def write_batched[Result, *Values](
        self, callback: Callable[[Connection, *Values], Result], *args: *Values
    ) -> Result:
        """Like `write`, for a change to a few rows by key. Concurrent calls share one transaction."""
        return await self._write(lambda connection: callback(connection, *args), is_batched=True)

    @abstractmethod
    def begin_read_only(self) -> AbstractContextManager[Connection]:
        """Begin a blocking read transaction with no timeout, for a command."""

    @abstractmethod
    def begin_transaction(self) -> AbstractContextManager[Connection]:
        """Begin a blocking write transaction with no timeout, for a command."""

    @abstractmethod
    def try_advisory_lock(self, *name_parts: str) -> AbstractAsyncContextManager[bool]:
        """Yield whether this process acquired the lock, which it holds until the block ends or the process exits."""

    @abstractmethod
    async def purge_deleted_data(self) -> None:
        """Remove deleted rows from the database's files, as far as the database allows."""

    @abstractmethod
    def close(self) -> None: ...

    async def _process_pending_reads(self) -> None:
        while self._pending_reads:
            reads = self._pending_reads
            self._pending_reads = {}
            futures_per_key = [futures for futures_by_key in reads.values() for futures in futures_by_key.values()]
            resolve: Callable[[asyncio.Future[Any], Any], None] = asyncio.Future.set_result
            try:
                results = await self._read_batch(partial(_run_loaders, reads))
            except Exception as error:
                results = [error] * len(futures_per_key)
                resolve = asyncio.Future.set_exception
            for futures, result in zip(futures_per_key, results, strict=True):
                for future in futures:
                    if not future.cancelled():
                        resolve(future, result)

    async def _read_batch[Result](self, callback: TransactionCallback[Result]) -> Result:
        return await self._read(callback)

    @abstractmethod
    async def _read[Result](self, callback: TransactionCallback[Result]) -> Result: ...

    @abstractmethod
    async def _write[Result](self, callback: TransactionCallback[Result], is_batched: bool) -> Result: ...


def acquire_advisory_lock(connection: Connection, *name_parts: str) -> None:
    """Hold the named lock until the transaction ends. A read-modify-write transaction must take one before it reads.

    This is a no-op on SQLite, which has one writer at a time.
    """
    if connection.dialect.name == "postgresql":
        connection.execute(_ACQUIRE_ADVISORY_LOCK, {"lock_key": compute_lock_key(*name_parts)})


def compute_lock_key(*name_parts: str) -> int:
    """Hash a lock's name to the signed 64-bit integer that PostgreSQL requires."""
    return int.from_bytes(blake2b("/".join(name_parts).encode(), digest_size=8).digest(), signed=True)


def _run_loaders(reads: PendingReads, connection: Connection) -> list[Any]:
    return [
        result for loader, keys in reads.items() for _, result in zip(keys, loader(connection, list(keys)), strict=True)
    ]
