"""Content hashes that identify the code and data with which a stored result was computed."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

VERSION_LENGTH = 16


def list_package_files(directory: Path) -> list[Path]:
    """Return the source and data files at any depth under `directory`, sorted, without bytecode and hidden files."""
    return sorted(path for path in directory.rglob("[!.]*") if path.is_file() and path.parent.name != "__pycache__")


def compute_version(contents: Iterable[bytes]) -> str:
    return hashlib.sha256(b"\0".join(contents)).hexdigest()[:VERSION_LENGTH]
