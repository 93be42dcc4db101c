"""A progress bar for the server's embedding of recipes."""

import math

from rich.progress import Progress

from plateclick_client.schemas.recipes import CatalogStatus
from plateclick_common.errors import CommandError

POLL_INTERVAL_SECONDS = 0.1
POLL_DELAY_SECONDS_PER_RECIPE = 1 / 20_000
"""Polling slows down with the number of pending recipes, because counting a large catalog is expensive."""


class EmbeddingProgress:
    """Tracks the server until it has embedded every recipe, or at least `target_count` of them."""

    def __init__(self, progress: Progress, target_count: float = math.inf) -> None:
        self._progress = progress
        self._target_count = target_count
        self._task_id = progress.add_task("Embedding", visible=False)

    def update_bar(self, status: CatalogStatus) -> None:
        embedded_count = status.recipes - status.waiting
        self._progress.update(
            self._task_id, total=status.recipes, completed=embedded_count, visible=bool(status.waiting) or None
        )

    def compute_poll_delay(self, status: CatalogStatus) -> float:
        """Return the seconds until the next poll, or 0 if the target is reached. Raise if embedding has stopped."""
        if not status.waiting or status.recipes - status.waiting >= self._target_count:
            return 0
        if status.problem:
            raise CommandError(f"The recipes are stored, but {status.waiting:,} are not embedded yet. {status.problem}")
        return 2 * POLL_INTERVAL_SECONDS + status.waiting * POLL_DELAY_SECONDS_PER_RECIPE
