"""Atomic and durable file writes."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex
from typing import IO

OWNER_ONLY_MODE = 0o600
DEFAULT_MODE = 0o666


@contextmanager
def open_atomically(path: Path, mode: int = OWNER_ONLY_MODE) -> Iterator[IO[bytes]]:
    """Open a temporary file that replaces `path` when the block succeeds, and is deleted when it fails.

    After a crash, `path` has either its previous content or all of the new content. The umask applies to `mode`.
    """
    if not path.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {path}: the directory {path.parent} does not exist.")
    temporary_path = path.with_name(f"{token_hex(8)}.part")
    try:
        with open(temporary_path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
        fsync_paths(temporary_path)
        temporary_path.replace(path)
        fsync_paths(path.parent)
    finally:
        temporary_path.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes) -> None:
    """Write `content` to `path` with `open_atomically`, creating its directory if necessary."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with open_atomically(path) as file:
        file.write(content)


def fsync_paths(*paths: Path) -> None:
    """Flush files and directories to disk. A new file name is durable only once its directory is flushed too."""
    for path in paths:
        if path.is_file() or os.name == "posix":
            descriptor = os.open(path, os.O_RDWR if path.is_file() else os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
