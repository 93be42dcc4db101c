"""An in-process LRU cache, for `plateclick serve`."""

from cachetools import LRUCache

MAX_SIZE_BYTES = 128 * 2**20
ENTRY_OVERHEAD_BYTES = 300


class MemoryCache:
    def __init__(self) -> None:
        self._values: LRUCache[str, bytes] = LRUCache(
            MAX_SIZE_BYTES, getsizeof=lambda value: len(value) + ENTRY_OVERHEAD_BYTES
        )

    async def get(self, key: str) -> bytes | None:
        return self._values.get(key)

    async def put(self, key: str, value: bytes) -> None:
        self._values[key] = value

    async def delete(self, key: str) -> None:
        self._values.pop(key, None)
