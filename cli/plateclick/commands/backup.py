"""The `plateclick backup` command."""

import sys
from contextlib import AbstractContextManager, closing, nullcontext
from pathlib import Path
from typing import IO, Annotated

import typer

from plateclick.commands.options import STANDARD_STREAM, DataDirectoryOption, load_settings
from plateclick.terminal import print_message
from plateclick_common.errors import CommandError
lazy from plateclick.backup import write_backup
lazy from plateclick.runtime.database import open_database
lazy from plateclick_common.files import OWNER_ONLY_MODE, open_atomically
lazy from plateclick_recipes.object_store import ObjectStore


def back_up_data(
    archive: Annotated[Path, typer.Argument(help="A new zip file, or - for standard output.")],
    data_directory: DataDirectoryOption = None,
) -> None:
    """Write the database and the photos of all tenants to one file. The server can keep running."""
    settings = load_settings(data_directory)
    with closing(open_database(settings)) as database, _open_output(archive) as file:
        missing_hashes = write_backup(database, ObjectStore(settings), file)
    if missing_hashes:
        raise CommandError(
            f"The backup is written, but without {len(missing_hashes):,} photos that are missing from the photo store. "
            "If all photos are missing, check PLATECLICK_DATA_DIR and PLATECLICK_PHOTOS_URL."
        )
    print_message("The backup is written.", error=True)


def _open_output(path: Path) -> AbstractContextManager[IO[bytes]]:
    if path == STANDARD_STREAM:
        if sys.stdout.isatty():
            raise CommandError("Standard output is a terminal. Redirect it to a file; with compose, use `run -T`.")
        return nullcontext(sys.stdout.buffer)
    if path.exists():
        raise CommandError(f"{path} already exists. Specify a new file.")
    return open_atomically(path, OWNER_ONLY_MODE)
