"""Tracks which analyzer version the recipes service runs, so that no result of an older one is served."""

import asyncio
import time
from math import inf

from plateclick_common.clients.recipes import RecipesClient
from plateclick_common.errors import ServiceUnavailableError
from plateclick_common.messages.catalog import AnalyzerStatus

STATIC_VERSION_TTL_SECONDS = 1
"""Without a custom foods file, the version changes only when the recipes service restarts, which takes longer."""


class AnalyzerVersionTracker:
    def __init__(self, recipes_client: RecipesClient) -> None:
        self._recipes_client = recipes_client
        self._status: AnalyzerStatus | None = None
        self._expires_at = -inf
        self._lock = asyncio.Lock()

    async def get_version(self) -> str:
        """Return the current version. Concurrent callers share one request, which starts after they were called."""
        called_at = time.monotonic()
        if self._status and called_at < self._expires_at:
            return self._status.version
        async with self._lock:
            if self._status is None or self._expires_at <= called_at:
                self._status = await self._fetch_status()
            return self._status.version

    async def _fetch_status(self) -> AnalyzerStatus:
        started_at = time.monotonic()
        try:
            status = await self._recipes_client.fetch_analyzer_status()
        except ServiceUnavailableError:
            if self._status is None or self._status.is_reloadable:
                raise
            status = self._status  # an unavailable service serves no newer result either
            started_at = time.monotonic()
        self._expires_at = started_at + (0 if status.is_reloadable else STATIC_VERSION_TTL_SECONDS)
        return status
