"""In-memory rate limiting. Each gateway process has its own counters, so limits apply while Redis is unavailable."""

import time
from collections.abc import Callable
from ipaddress import ip_network

from cachetools import TTLCache
from fastapi import Request

SECONDS_PER_MINUTE = 60
BUCKET_CACHE_SIZE = 100_000


class RateLimiter:
    """A token bucket for each key. Its capacity is `limit_per_minute`, and it refills linearly in one minute."""

    def __init__(self, limit_per_minute: int, clock: Callable[[], float] = time.monotonic) -> None:
        self.limit_per_minute = limit_per_minute
        self._clock = clock
        self._buckets: TTLCache[str, tuple[float, float]] = TTLCache(BUCKET_CACHE_SIZE, SECONDS_PER_MINUTE, clock)

    def is_exhausted(self, key: str) -> bool:
        return self._compute_usage(key) + 1 > self.limit_per_minute

    def try_acquire(self, key: str) -> bool:
        """Consume one token from the bucket of `key`. If none is available, consume nothing and return False."""
        if self.is_exhausted(key):
            return False
        self._buckets[key] = self._compute_usage(key) + 1, self._clock()
        return True

    def _compute_usage(self, key: str) -> float:
        """Return the number of consumed tokens that have not been refilled yet."""
        usage, updated_at = self._buckets.get(key, (0, 0))
        return max(0, usage - (self._clock() - updated_at) * self.limit_per_minute / SECONDS_PER_MINUTE)


def get_client_address(request: Request) -> str:
    """Return the client's IPv4 address or its IPv6 /64 network, because one subscriber controls a whole /64."""
    host = request.client.host if request.client else ""
    try:
        return str(ip_network(f"{host}/64", strict=False)) if ":" in host and "." not in host else host
    except ValueError:
        return host
