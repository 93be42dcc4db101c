"""Read access to a zip file, and the limits on extraction. No member is extracted under its own path."""

import gzip
import posixpath
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import IO, Self
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from plateclick_client.schemas.imports import is_ignored_path
from plateclick_recipes.imports.parsing.errors import FileParseError, UploadRejectedError

MAX_FILE_COUNT = 100_000
MAX_EXTRACTED_BYTES = 4 * 2**30
BASE_QUOTA_BYTES = 16 * 2**20
MAX_COMPRESSION_RATIO = 200
"""An upload may extract to this multiple of its size, plus BASE_QUOTA_BYTES."""
CORRUPTION_ERRORS = (BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError)
_ENCRYPTED_FLAG = 0x1
_UTF8_NAME_FLAG = 0x800


@dataclass
class ExtractionQuota:
    """Protection against zip bombs. One quota covers the whole upload, so nesting archives does not raise it."""

    remaining_bytes: int
    remaining_files: int = MAX_FILE_COUNT

    @classmethod
    def from_upload_size(cls, byte_count: int) -> Self:
        return cls(min(MAX_EXTRACTED_BYTES, BASE_QUOTA_BYTES + MAX_COMPRESSION_RATIO * byte_count))

    def consume(self, byte_count: int, file_count: int = 0) -> None:
        self.remaining_bytes -= byte_count
        self.remaining_files -= file_count
        if self.remaining_files < 0:
            raise UploadRejectedError(f"The archive exceeds the limit of {MAX_FILE_COUNT:,} files. Import it in parts.")
        if self.remaining_bytes < 0:
            raise UploadRejectedError(
                f"The archive's extracted size exceeds the limit of {MAX_EXTRACTED_BYTES // 2**30} GiB, or "
                f"{MAX_COMPRESSION_RATIO} times its compressed size. Import its files separately."
            )


class ZipArchive:
    def __init__(self, file: IO[bytes], quota: ExtractionQuota) -> None:
        """Open `file`, and charge the number and the extracted size of its members to `quota`."""
        try:
            self._zip_file = ZipFile(file)
        except (*CORRUPTION_ERRORS, OSError, ValueError) as error:
            raise FileParseError(f"The zip file is corrupt or truncated ({error}).") from error
        members = self._zip_file.infolist()
        quota.consume(sum(member.file_size for member in members), len(members))
        members_by_path = {_normalize_path(member): member for member in members if not member.is_dir()}
        self.members = {path: members_by_path[path] for path in sorted(members_by_path) if not is_ignored_path(path)}

    @contextmanager
    def open_member(self, path: str) -> Iterator[IO[bytes]]:
        member = self.members[path]
        if member.flag_bits & _ENCRYPTED_FLAG or member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise FileParseError(
                "The file is password-protected, or uses an unsupported compression method. Create a standard zip file."
            )
        with translate_corruption_errors(), self._zip_file.open(member) as file:
            yield file


@contextmanager
def translate_corruption_errors() -> Iterator[None]:
    try:
        yield
    except CORRUPTION_ERRORS as error:
        raise FileParseError(f"The file is corrupt ({error}).") from error


def _normalize_path(member: ZipInfo) -> str:
    path = member.filename
    if not member.flag_bits & _UTF8_NAME_FLAG:  # macOS writes UTF-8 names without setting the flag.
        with suppress(UnicodeError):
            path = path.encode("cp437").decode()
    return posixpath.normpath(unicodedata.normalize("NFC", path.replace("\\", "/")))
