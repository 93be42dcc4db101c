"""Polling background tasks. Pending work is read from SQL, so a lost notification only delays it."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

from plateclick_common.errors import ApplicationError
from plateclick_common.observability import metrics
from plateclick_common.observability.logging import generate_request_id, request_id

logger = logging.getLogger(__name__)
RETRY_DELAY_SECONDS = 15

TaskNotifier = Callable[[str], None]
"""Notifies the task with this name, in whichever process runs it, of pending work. It never blocks or raises."""


@dataclass
class BackgroundTask:
    name: str
    """A metric label and a lock name, so it is public."""
    run_step: Callable[[], Awaitable[bool | None]]
    """Processes one batch, and returns whether more may be pending. It must be idempotent and safe to cancel."""
    poll_interval_seconds: float
    _notified: asyncio.Event = field(default_factory=asyncio.Event)
    _is_running: bool = False
    _last_error: str | None = None

    def notify(self) -> None:
        self._notified.set()

    async def run_until_idle(self) -> None:
        """Run steps until no work is pending. If this process is already doing so, only request one more step."""
        self.notify()
        if self._is_running:
            return
        self._is_running = True
        try:
            while self._notified.is_set():
                self._notified.clear()
                if await self._try_step():
                    self.notify()
        finally:
            self._is_running = False

    async def run_forever(self) -> None:
        while True:
            await self.run_until_idle()
            delay_seconds = RETRY_DELAY_SECONDS if self._last_error else self.poll_interval_seconds
            with suppress(TimeoutError):
                await asyncio.wait_for(self._notified.wait(), delay_seconds)

    async def _try_step(self) -> bool:
        """Run one step. An error is logged unless it repeats the previous one."""
        request_id.set(generate_request_id())
        try:
            has_more = await self.run_step()
        except Exception as error:
            metrics.TASK_STEPS.labels(self.name, "failed").inc()
            if repr(error) != self._last_error:
                is_unexpected = not isinstance(error, ApplicationError)
                logger.error("The task %r failed and will be retried. %s", self.name, error, exc_info=is_unexpected)
            self._last_error = repr(error)
            return False
        metrics.TASK_STEPS.labels(self.name, "worked" if has_more else "idle").inc()
        self._last_error = None
        return bool(has_more)


@asynccontextmanager
async def run_tasks(*tasks: BackgroundTask) -> AsyncIterator[None]:
    """Run `tasks` in this process until the block ends."""
    asyncio_tasks = [asyncio.create_task(task.run_forever()) for task in tasks]
    try:
        yield
    finally:
        for asyncio_task in asyncio_tasks:
            asyncio_task.cancel()
        await asyncio.gather(*asyncio_tasks, return_exceptions=True)
