"""Disk caches of vectors and food labels, keyed by encoder and content hash. They can be deleted at any time.

A write is neither atomic nor synced, since fsync would take a third as long as embedding a text. Reads validate each
entry instead, and treat a damaged one as a miss.
"""

import logging
from collections.abc import Callable, Sequence
from hashlib import sha256
from pathlib import Path

import numpy as np

from plateclick_common.messages.embedding import VECTOR_DTYPE
from plateclick_common.vectors import l2_normalize
from plateclick_embedding.inference.food_captions import CAPTIONS_VERSION
from plateclick_embedding.inference.types import Vectors

logger = logging.getLogger(__name__)

NORM_TOLERANCE = 1e-3


def serialize_vectors(vectors: Vectors) -> list[bytes]:
    """Return each row in the format of the cache and of responses: unit L2 norm and VECTOR_DTYPE."""
    return [row.tobytes() for row in l2_normalize(vectors).astype(VECTOR_DTYPE)]


def compute_cache_key(content: str | bytes) -> str:
    """Return the SHA-256 of a photo or a text.

    Callers compute it once for all reads and writes of an input. Hashing for each one took 1.5 ms of CPU time per
    recipe with a 400 kB photo, instead of 0.7 ms.
    """
    return sha256(content.encode() if isinstance(content, str) else content).hexdigest()


class VectorCache:
    """Serialized vectors by cache key. `namespace` is "photos" or "texts"."""

    def __init__(self, cache_directory: Path, encoder_name: str, namespace: str) -> None:
        self._files = _FileCache(cache_directory, encoder_name, namespace)

    def get(self, key: str) -> bytes | None:
        vector = self._files.read(key)
        if not vector or len(vector) % np.dtype(VECTOR_DTYPE).itemsize:
            return None
        norm = np.linalg.norm(np.frombuffer(vector, VECTOR_DTYPE).astype(float))
        return vector if abs(norm - 1) < NORM_TOLERANCE else None

    def put(self, key: str, vector: bytes) -> None:
        self._files.write(key, vector)

    def get_or_compute[Input: (str, bytes)](
        self, inputs: Sequence[Input], embed: Callable[[list[Input]], Vectors]
    ) -> list[bytes]:
        """Return a vector for each of `inputs`. The distinct misses go to `embed` in one call, and are cached."""
        keys = [compute_cache_key(content) for content in inputs]
        vectors = {key: vector for key in keys if (vector := self.get(key))}
        if misses := {key: content for key, content in zip(keys, inputs, strict=True) if key not in vectors}:
            for key, vector in zip(misses, serialize_vectors(embed(list(misses.values()))), strict=True):
                vectors[key] = vector
                self.put(key, vector)
        return [vectors[key] for key in keys]


class FoodLabelCache:
    """Whether a photo shows food, by cache key."""

    def __init__(self, cache_directory: Path, encoder_name: str) -> None:
        self._files = _FileCache(cache_directory, encoder_name, f"food-{CAPTIONS_VERSION}")

    def get(self, key: str) -> bool | None:
        return {b"y": True, b"n": False}.get(self._files.read(key))

    def put(self, key: str, shows_food: bool) -> None:
        self._files.write(key, b"y" if shows_food else b"n")


class _FileCache:
    """One file for each key. A miss reads as empty bytes."""

    def __init__(self, cache_directory: Path, encoder_name: str, namespace: str) -> None:
        self._directory = cache_directory / "vectors" / compute_cache_key(encoder_name)[:16] / namespace

    def read(self, key: str) -> bytes:
        try:
            return self._get_path(key).read_bytes()
        except OSError:
            return b""

    def write(self, key: str, value: bytes) -> None:
        path = self._get_path(key)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(value)
        except OSError as error:
            logger.warning("A cache write failed (%s). Set PLATECLICK_CACHE_DIR to a writable directory.", error)

    def _get_path(self, key: str) -> Path:
        return self._directory / key[:2] / key
