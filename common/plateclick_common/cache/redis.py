"""The Redis cache, which all learner replicas share."""

import logging
import time
from contextlib import suppress
from typing import Any

from redis import ConnectionError as RedisConnectionError
from redis import RedisError
from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from plateclick_common.errors import ServiceUnavailableError
from plateclick_common.observability import metrics

logger = logging.getLogger(__name__)
ENTRY_TTL_SECONDS = 3600
COMMAND_TIMEOUT_SECONDS = 0.5
CIRCUIT_OPEN_SECONDS = 3


class RedisCache:
    """A circuit breaker skips Redis after a failure, so that an outage does not slow every request."""

    def __init__(self, url: str) -> None:
        timeouts = dict.fromkeys(("timeout", "socket_timeout", "socket_connect_timeout"), COMMAND_TIMEOUT_SECONDS)
        # The single retry replaces a pooled connection that a Redis restart has broken.
        retry = Retry(NoBackoff(), 1, supported_errors=(RedisConnectionError,))
        self._redis = Redis.from_pool(BlockingConnectionPool.from_url(url, retry=retry, **timeouts))
        self._circuit_open_until = 0.0

    async def get(self, key: str) -> bytes | None:
        value: bytes | None = await self._execute_if_available("GET", key)
        return value

    async def put(self, key: str, value: bytes) -> None:
        await self._execute_if_available("SET", key, value, "EX", ENTRY_TTL_SECONDS)

    async def delete(self, key: str) -> None:
        await self._execute("DEL", key)

    async def aclose(self) -> None:
        await self._redis.aclose()

    async def _execute_if_available(self, *command: str | bytes | int) -> Any:
        with suppress(ServiceUnavailableError):
            return await self._execute(*command) if time.monotonic() >= self._circuit_open_until else None

    async def _execute(self, *command: str | bytes | int) -> Any:
        try:
            return await self._redis.execute_command(*command)  # type: ignore[no-untyped-call]
        except RedisError as error:
            if time.monotonic() >= self._circuit_open_until:
                logger.warning("Redis failed, so engine states are recomputed from SQL. %s", error)
            metrics.DEPENDENCY_FAILURES.labels("redis").inc()
            self._circuit_open_until = time.monotonic() + CIRCUIT_OPEN_SECONDS
            raise ServiceUnavailableError("Redis did not answer. Try again shortly.") from error
