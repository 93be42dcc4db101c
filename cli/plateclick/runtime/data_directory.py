"""The embedded server's data directory: its file names, its lock, and the registry of local servers."""

from contextlib import AbstractContextManager
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_state_path

from plateclick_common.errors import CommandError
from plateclick_common.files import write_atomically

DATABASE_FILE = "plateclick.db"
API_KEY_FILE = "api-key"
LOCK_FILE = "serve.lock"


def create_data_directory(data_directory: Path) -> None:
    data_directory.mkdir(mode=0o700, parents=True, exist_ok=True)


def lock_data_directory(data_directory: Path) -> AbstractContextManager[object]:
    """Create and lock `data_directory`, or raise CommandError if it is already locked."""
    create_data_directory(data_directory)
    try:
        return FileLock(data_directory / LOCK_FILE, timeout=0).acquire()
    except Timeout as error:
        raise CommandError(
            f"Another server is using {data_directory}. Stop it, or choose another --data-dir."
        ) from error


def register_server(port: int, data_directory: Path) -> None:
    """Record that `data_directory` is served on `port`, so that local commands find its API key without --data-dir."""
    write_atomically(_get_registration_path(port), str(data_directory).encode())


def find_registered_directory(port: int) -> Path | None:
    path = _get_registration_path(port)
    return Path(path.read_bytes().decode()) if path.exists() else None


def _get_registration_path(port: int) -> Path:
    return user_state_path("plateclick") / "servers" / str(port)
