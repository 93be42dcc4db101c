"""The protocol through which training and evaluation report progress."""

from collections.abc import Iterable, Sequence
from typing import Protocol


class ProgressTracker(Protocol):
    """Yields `items`, and displays how many have been processed."""

    def __call__[Item](self, items: Sequence[Item], /, *, description: str) -> Iterable[Item]: ...
