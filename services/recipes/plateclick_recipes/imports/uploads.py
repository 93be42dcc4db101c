"""Stores uploaded files in parts in the object store, where a worker on another machine can read them."""

from collections.abc import Container
from datetime import timedelta
from typing import IO, NamedTuple

from plateclick_common.database import utc_now
from plateclick_common.errors import GoneError
from plateclick_recipes.object_store import ObjectStore

UPLOAD_KEY_PREFIX = "upload_"
ABANDONED_UPLOAD_TTL = timedelta(hours=6)


class UploadPart(NamedTuple):
    upload_id: str
    number: int
    content: bytes


class UploadStore:
    """Every method blocks, so async code calls it in a thread."""

    def __init__(self, object_store: ObjectStore) -> None:
        self._object_store = object_store

    def save_part(self, part: UploadPart) -> None:
        self._object_store.put(_build_key(part.upload_id, part.number), part.content)

    def copy_to_file(self, upload_id: str, part_count: int, file: IO[bytes]) -> None:
        for part_number in range(part_count):
            content = self._object_store.get(_build_key(upload_id, part_number))
            if content is None:
                raise GoneError("The uploaded file is no longer in the object store. Import it again.")
            file.write(content)

    def delete_upload(self, upload_id: str, part_count: int) -> None:
        for part_number in range(part_count):
            self._object_store.delete(_build_key(upload_id, part_number))

    def delete_abandoned_parts(self, active_upload_ids: Container[str]) -> None:
        """Delete the parts that an interrupted upload or a crash left, once they are ABANDONED_UPLOAD_TTL old."""
        for key in self._object_store.list_keys(UPLOAD_KEY_PREFIX):
            if key.partition(".")[0] not in active_upload_ids:
                self._object_store.delete_if_older(key, utc_now() - ABANDONED_UPLOAD_TTL)


def _build_key(upload_id: str, part_number: int) -> str:
    return f"{upload_id}.{part_number}"
