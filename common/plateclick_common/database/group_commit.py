"""Group commit: concurrent writes share one transaction, and therefore one fsync.

With 32 concurrent writes it is about 11 times as fast as separate commits (benchmarks/database.py).
"""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

from plateclick_common.database.base import TransactionCallback
from plateclick_common.errors import ServiceUnavailableError

type CommitFunction = Callable[[list[TransactionCallback[Any]]], Awaitable[list[Any]]]
"""Runs the callbacks in one transaction, commits it, and returns their results."""


class PendingWrite(NamedTuple):
    callback: TransactionCallback[Any]
    is_batched: bool
    future: asyncio.Future[Any]


async def commit_group(writes: list[PendingWrite], commit_batch: CommitFunction, commit_single: CommitFunction) -> None:
    """Commit `writes` with `commit_batch` and resolve their futures.

    If that fails, each is retried with `commit_single`, so that one failing write does not fail the others.
    """
    if not (writes := [write for write in writes if not write.future.cancelled()]):
        return
    try:
        results = await commit_batch([write.callback for write in writes])
    except Exception as error:
        # If the database is unavailable, the transaction may have committed, so a retry could apply a write twice.
        if not isinstance(error, ServiceUnavailableError) and (len(writes) > 1 or commit_batch != commit_single):
            await asyncio.gather(*(commit_group([write], commit_single, commit_single) for write in writes))
            return
        for write in writes:
            if not write.future.cancelled():
                write.future.set_exception(error)
    else:
        for write, result in zip(writes, results, strict=True):
            if not write.future.cancelled():
                write.future.set_result(result)
