"""The `plateclick restore` command."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryFile
from typing import IO, Annotated

import typer

from plateclick.commands.options import STANDARD_STREAM, DataDirectoryOption, load_settings
from plateclick.terminal import print_message
lazy from plateclick.backup import restore_backup
lazy from plateclick.runtime.api_key import find_configured_api_key


def restore_data(
    archive: Annotated[Path, typer.Argument(help="A backup file, or - for standard input.")],
    data_directory: DataDirectoryOption = None,
) -> None:
    """Restore a backup to a new data directory or PostgreSQL database. It can come from either."""
    settings = load_settings(data_directory)
    with _open_input(archive) as file:
        restore_backup(settings, file)
    print_message("The backup is restored.")
    if find_configured_api_key(settings) is None:
        print_message(
            "Before the first start, set PLATECLICK_API_KEY to the default tenant's previous key. Otherwise a new key "
            "replaces it, and its user tokens are revoked."
        )


@contextmanager
def _open_input(path: Path) -> Iterator[IO[bytes]]:
    with TemporaryFile() if path == STANDARD_STREAM else path.open("rb") as file:
        if path == STANDARD_STREAM:  # reading a zip file requires seeking
            copyfileobj(sys.stdin.buffer, file)
        yield file
