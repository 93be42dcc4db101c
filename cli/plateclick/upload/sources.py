"""Opens an import location as a single file: a URL is downloaded, and a directory is zipped."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryFile
from typing import IO
from zipfile import ZipFile, is_zipfile

import httpx

from plateclick_client.connection import is_loopback_url
from plateclick_client.schemas.imports import DOCUMENT_SUFFIXES, MAX_UPLOAD_BYTES, PHOTO_SUFFIXES, is_ignored_path
from plateclick_client.schemas.recipes import is_web_url
from plateclick_common.errors import CommandError

DOWNLOAD_TIMEOUT_SECONDS = 60


@dataclass(frozen=True)
class UploadSource:
    location: str
    """The path or URL on the command line."""
    name: str
    file: IO[bytes]
    url: str | None = None
    """The URL that the file was downloaded from, after redirects."""
    photo_directory: Path | None = None
    """The base directory of the photo paths in the file, or None if the file may not refer to local photos."""


@contextmanager
def open_source(location: str) -> Iterator[UploadSource]:
    path = Path(location)
    if is_web_url(location):
        with TemporaryFile() as temporary_file:
            url = _download_url(location, temporary_file)
            name = PurePosixPath(url.path).name or "page"
            yield UploadSource(location, name, temporary_file, url=str(url.copy_with(userinfo=b"")))
    elif path.is_dir():
        with TemporaryFile() as temporary_file:
            _zip_directory(path, temporary_file)
            yield UploadSource(location, f"{path.resolve().name}.zip", temporary_file, photo_directory=path)
    elif path.is_file():
        _validate_upload_size(location, path.stat().st_size)
        with path.open("rb") as file:
            # An archive must not refer to photos outside itself.
            is_archive = is_zipfile(file) and path.suffix.lower() not in (".xlsx", ".xlsm")
            yield UploadSource(location, path.name, file, photo_directory=None if is_archive else path.parent)
    else:
        raise CommandError(f"{path} is not a file, a directory or a URL.")


def replace_surrogates(file_name: str) -> str:
    """Return `file_name` as valid Unicode. Python represents a name's undecodable bytes as lone surrogates."""
    return file_name.encode(errors="replace").decode()


def _zip_directory(directory: Path, file: IO[bytes]) -> None:
    with ZipFile(file, "w", strict_timestamps=False) as archive:
        for parent, directory_names, file_names in os.walk(directory):
            directory_names[:] = [name for name in directory_names if not is_ignored_path(name)]
            for path in (Path(parent, name) for name in file_names if not is_ignored_path(name)):
                if path.name.lower().endswith(DOCUMENT_SUFFIXES + PHOTO_SUFFIXES) and path.is_file():
                    _validate_upload_size(str(directory), file.tell() + path.stat().st_size)
                    archive.write(path, replace_surrogates(str(path.relative_to(directory))))


def _download_url(url: str, file: IO[bytes]) -> httpx.URL:
    """Write the response body to `file`, and return the URL after redirects."""
    try:
        with httpx.stream(
            "GET",
            url,
            headers={"user-agent": "PlateClick"},
            follow_redirects=True,
            timeout=DOWNLOAD_TIMEOUT_SECONDS,
            trust_env=not is_loopback_url(url),
        ) as response:
            if not response.is_success:
                raise CommandError(f"{url} could not be downloaded: the response has status {response.status_code}.")
            for chunk in response.iter_bytes():
                file.write(chunk)
                _validate_upload_size(url, file.tell())
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise CommandError(f"{url} could not be downloaded ({error or type(error).__name__}).") from error
    return response.url


def _validate_upload_size(location: str, byte_count: int) -> None:
    if byte_count > MAX_UPLOAD_BYTES:
        raise CommandError(
            f"{location} exceeds the limit of {MAX_UPLOAD_BYTES // 2**30} GiB. Split it into smaller imports."
        )
