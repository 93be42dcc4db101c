"""Content-addressed photo storage. A photo's digest is the SHA-256 of its uploaded bytes, before normalization."""

import asyncio
import os
import re
from collections.abc import Container
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from hashlib import sha256

from plateclick_common.database import utc_now
from plateclick_recipes.object_store import ObjectStore
from plateclick_recipes.photos.normalization import is_decodable, normalize_photo, resize_photo

UNUSED_PHOTO_GRACE_PERIOD = timedelta(hours=1)
"""An unused photo is kept for this long, because its recipe may be about to be committed."""
MAX_CONCURRENT_DECODES = min(4, os.cpu_count() or 1)
"""Decoding a large photo takes hundreds of megabytes of memory."""
MAX_CONCURRENT_READS = 8
JPEG_END_MARKER = b"\xff\xd9"
PHOTO_KEY_PATTERN = re.compile(r"(?P<digest>[0-9a-f]{64})(-\d+)?\.jpg")


def build_photo_key(digest: str, max_side: int | None = None) -> str:
    """Return the object key of a photo or, if `max_side` is set, of its resized copy."""
    return f"{digest}-{max_side}.jpg" if max_side else f"{digest}.jpg"


class PhotoStore:
    def __init__(self, object_store: ObjectStore) -> None:
        self._object_store = object_store
        self._decode_executor = ThreadPoolExecutor(MAX_CONCURRENT_DECODES, "photo")
        # A dedicated pool, so that an unresponsive object store blocks only photo reads.
        self._read_executor = ThreadPoolExecutor(MAX_CONCURRENT_READS, "photo-read")

    async def add_photo(self, content: bytes) -> str:
        """Normalize and store a photo, and return its digest. Raises InvalidPhotoError."""
        return await asyncio.wrap_future(self._decode_executor.submit(self._add_photo_blocking, content))

    async def normalize_photo(self, content: bytes) -> bytes:
        """Return the photo as it would be stored, without storing it. Raises InvalidPhotoError."""
        return await asyncio.wrap_future(self._decode_executor.submit(normalize_photo, content))

    async def read_photo(self, digest: str, max_side: int | None = None) -> bytes | None:
        """Return the photo, or None if its file is missing or corrupt.

        If `max_side` is set, return a resized copy, which is created and stored on first use.
        """
        return await asyncio.wrap_future(self._read_executor.submit(self._read_photo_blocking, digest, max_side))

    async def read_unverified_photo(self, digest: str) -> bytes | None:
        """Return the photo, or None if its file is missing or truncated. The caller must detect other corruption."""
        content = await asyncio.wrap_future(self._read_executor.submit(self._object_store.get, build_photo_key(digest)))
        return content if content and content.endswith(JPEG_END_MARKER) else None

    def delete_unused_photos(self, used_digests: Container[str]) -> None:
        """Delete the photos that are not in `used_digests` and are older than the grace period. This call blocks."""
        for key in self._object_store.list_keys():
            if (match := PHOTO_KEY_PATTERN.fullmatch(key)) and match["digest"] not in used_digests:
                self._object_store.delete_if_older(key, utc_now() - UNUSED_PHOTO_GRACE_PERIOD)

    def _add_photo_blocking(self, content: bytes) -> str:
        digest = sha256(content).hexdigest()
        photo = self._read_photo_blocking(digest) or normalize_photo(content)
        # An existing photo is also written, which restarts its grace period.
        self._object_store.put(build_photo_key(digest), photo)
        return digest

    def _read_photo_blocking(self, digest: str, max_side: int | None = None) -> bytes | None:
        key = build_photo_key(digest, max_side)
        content = self._object_store.get(key)
        if max_side is None:
            return content if content and is_decodable(content) else None
        if not content and (full_size_photo := self._read_photo_blocking(digest)):
            content = resize_photo(full_size_photo, max_side)
            self._object_store.put(key, content)
        return content or None
