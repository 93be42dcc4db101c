"""Finds the API key that the server starts with, and the one that a command sends."""

from http.client import HTTP_PORT
from pathlib import Path

import httpx

from plateclick.runtime.data_directory import API_KEY_FILE, find_registered_directory
from plateclick_client.connection import is_loopback_url
from plateclick_common.errors import ConfigurationError
from plateclick_common.files import write_atomically
from plateclick_common.settings import Settings
from plateclick_gateway.auth.credentials import generate_api_key


def find_configured_api_key(settings: Settings) -> str | None:
    """Return PLATECLICK_API_KEY, or None if it is unset."""
    return settings.api_key.get_secret_value().strip() if settings.api_key else None


def get_or_create_api_key(settings: Settings) -> str:
    """Return the embedded server's key: PLATECLICK_API_KEY, or else the one in its data directory."""
    if (api_key := find_configured_api_key(settings)) is not None:
        return api_key
    if not (settings.data_dir / API_KEY_FILE).exists():
        write_atomically(settings.data_dir / API_KEY_FILE, f"{generate_api_key()}\n".encode())
    return _read_api_key(settings.data_dir)


def resolve_api_key(settings: Settings) -> str:
    """Return the key for requests to `settings.url`. A data directory's key is sent only to a loopback address."""
    if (api_key := find_configured_api_key(settings)) is not None:
        return api_key
    if not is_loopback_url(settings.url):
        raise ConfigurationError(f"Set PLATECLICK_API_KEY to an API key for {settings.url}.")
    data_directory = settings.data_dir
    if "data_dir" not in settings.model_fields_set:
        data_directory = find_registered_directory(httpx.URL(settings.url).port or HTTP_PORT) or data_directory
    if not (data_directory / API_KEY_FILE).exists():
        raise ConfigurationError(
            f"There is no API key in {data_directory}. Start the server with `plateclick serve`, or set "
            "PLATECLICK_API_KEY (and PLATECLICK_URL, if the server is not on port 8000)."
        )
    return _read_api_key(data_directory)


def _read_api_key(data_directory: Path) -> str:
    return (data_directory / API_KEY_FILE).read_text(encoding="utf-8").strip()
