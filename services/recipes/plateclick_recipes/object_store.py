"""Blob storage for photos and uploads, in the data directory or in an S3-compatible store."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta

from obstore.exceptions import BaseError
from obstore.store import LocalStore, S3Store

from plateclick_common.errors import ServiceUnavailableError
from plateclick_common.files import fsync_paths
from plateclick_common.observability import metrics
from plateclick_common.settings import Settings

logger = logging.getLogger(__name__)

S3_TIMEOUT = timedelta(seconds=10)
S3_MAX_RETRIES = 2
SHARD_PREFIX_LENGTH = 2
"""An object is stored in a directory that is named after this many leading characters of its key."""


class ObjectStore:
    """Every method blocks, and raises ServiceUnavailableError if the store fails."""

    def __init__(self, settings: Settings) -> None:
        self._store: LocalStore | S3Store
        if settings.photos_url:
            # obstore ignores the client options in the environment when `client_options` is passed.
            allow_http = os.environ.get("AWS_ALLOW_HTTP", "").lower() == "true"
            self._store = S3Store.from_url(
                settings.photos_url.get_secret_value(),
                client_options={"timeout": S3_TIMEOUT, "allow_http": allow_http},
                retry_config={"max_retries": S3_MAX_RETRIES, "retry_timeout": S3_TIMEOUT},
            )
        else:
            self._store = LocalStore(settings.data_dir / "photos", mkdir=True)

    def get(self, key: str) -> bytes | None:
        """Return the object's content, or None if `key` does not exist."""
        with _translate_storage_errors(), suppress(FileNotFoundError):
            return bytes(self._store.get(_build_path(key)).bytes())
        return None

    def put(self, key: str, content: bytes) -> None:
        """Create or replace the object, atomically and durably."""
        path = _build_path(key)
        with _translate_storage_errors():
            self._store.put(path, content, use_multipart=False)
        if isinstance(self._store, LocalStore) and (directory := self._store.prefix):  # obstore does not call fsync
            fsync_paths(directory / path, (directory / path).parent, directory)

    def list_keys(self, prefix: str = "") -> list[str]:
        with _translate_storage_errors():
            pages = self._store.list(prefix[:SHARD_PREFIX_LENGTH])
            keys = [metadata["path"].rpartition("/")[2] for page in pages for metadata in page]
        return [key for key in keys if key.startswith(prefix)]

    def delete(self, key: str) -> None:
        with _translate_storage_errors(), suppress(FileNotFoundError):
            self._store.delete(_build_path(key))

    def delete_if_older(self, key: str, cutoff: datetime) -> None:
        """Delete the object if it was last modified before `cutoff`."""
        with _translate_storage_errors(), suppress(FileNotFoundError):
            if self._store.head(_build_path(key))["last_modified"] < cutoff:
                self._store.delete(_build_path(key))


def _build_path(key: str) -> str:
    return f"{key[:SHARD_PREFIX_LENGTH]}/{key}"


@contextmanager
def _translate_storage_errors() -> Iterator[None]:
    try:
        yield
    except (BaseError, OSError) as error:
        logger.warning("The photo store failed: %s", str(error).partition("\n")[0])
        metrics.DEPENDENCY_FAILURES.labels("photos").inc()
        raise ServiceUnavailableError(
            "The photo store failed; the server's log has the cause. Try again shortly."
        ) from error
