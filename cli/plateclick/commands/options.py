"""Options that several commands share, and loading of the settings."""

from pathlib import Path
from typing import Annotated

import typer
from pydantic import ValidationError

from plateclick_common.errors import ConfigurationError
from plateclick_common.settings import Settings

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8000
STANDARD_STREAM = Path("-")

DataDirectoryOption = Annotated[
    Path | None,
    typer.Option(
        "--data-dir",
        help="The server's data directory. Default: PLATECLICK_DATA_DIR, or else the platform's user data directory.",
    ),
]
HostOption = Annotated[str, typer.Option("--host", help="The address to listen on.")]
PortOption = Annotated[int, typer.Option("--port", min=0, max=65535, help="The port to listen on; 0 for any free one.")]


def load_settings(data_directory: Path | None = None) -> Settings:
    """Read the settings from the environment. `data_directory` overrides PLATECLICK_DATA_DIR."""
    try:
        return Settings(data_dir=data_directory) if data_directory else Settings()
    except ValidationError as error:
        messages = (
            f"PLATECLICK_{str(details['loc'][0]).upper()}: {details['msg'].removeprefix('Value error, ')}"
            for details in error.errors()
        )
        raise ConfigurationError("; ".join(messages)) from error
