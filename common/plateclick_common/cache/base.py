"""The cache interface. Any entry may be lost at any time."""

from typing import Protocol


class Cache(Protocol):
    async def get(self, key: str) -> bytes | None: ...

    async def put(self, key: str, value: bytes) -> None: ...

    async def delete(self, key: str) -> None:
        """Raise ServiceUnavailableError if the entry may still exist. `get` and `put` ignore failures."""
