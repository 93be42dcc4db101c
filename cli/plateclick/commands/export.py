"""The `plateclick export` command."""

from pathlib import Path
from typing import Annotated

import typer

from plateclick.commands.options import DataDirectoryOption, load_settings
from plateclick.connection import connect_client
from plateclick.terminal import print_message
from plateclick_common.errors import CommandError
lazy from plateclick.export import write_export


def export_catalog(
    path: Annotated[Path, typer.Argument(dir_okay=False, help="A new .zip file, with photos, or .jsonl, without.")],
    data_directory: DataDirectoryOption = None,
) -> None:
    """Write the running server's catalog to a file that `plateclick import` reads back without loss."""
    if path.suffix not in (".zip", ".jsonl"):
        raise CommandError(f"{path} must end in .zip, which includes the photos, or .jsonl, which does not.")
    if path.exists() or not path.parent.is_dir():
        raise CommandError(f"{path} already exists, or its directory does not. Specify a new file.")
    with connect_client(load_settings(data_directory)) as client:
        recipe_count = write_export(client, path)
    print_message(f"{path}: {recipe_count:,} recipes")
