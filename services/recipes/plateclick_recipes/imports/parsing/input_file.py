"""The file that a parser reads: the upload itself, or a member of an archive."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath
from typing import IO, Self

from plateclick_client.schemas.imports import ImportOptions
from plateclick_recipes.imports.parsing.diagnostics import ImportDiagnostics
from plateclick_recipes.imports.parsing.encoding import detect_encoding
from plateclick_recipes.imports.parsing.entries import ParsedEntry
from plateclick_recipes.imports.parsing.errors import FileParseError
from plateclick_recipes.imports.parsing.zip_archive import ExtractionQuota, ZipArchive

MAX_DOCUMENT_LENGTH = 16 * 2**20
"""In characters, for a format that cannot be streamed, such as a web page."""
MAX_LINE_LENGTH = 4 * 2**20
MAX_ARCHIVE_DEPTH = 3

type FileParser = Callable[[InputFile], Iterator[ParsedEntry]]


@dataclass
class InputFile:
    name: str
    file: IO[bytes]
    options: ImportOptions
    extraction_quota: ExtractionQuota
    diagnostics: ImportDiagnostics = field(default_factory=ImportDiagnostics)
    archive_depth: int = 0
    """The number of archives that enclose this file."""
    find_photo: Callable[[str], bytes | None] = lambda _: None
    """Resolves a photo path within the enclosing archive. Paths are never resolved on the server's file system."""

    @classmethod
    def from_upload(cls, file: IO[bytes], options: ImportOptions) -> Self:
        byte_count = file.seek(0, io.SEEK_END)
        diagnostics = ImportDiagnostics(get_progress=lambda: file.tell() / max(byte_count, 1))
        return cls(options.name, file, options, ExtractionQuota.from_upload_size(byte_count), diagnostics)

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @cached_property
    def encoding(self) -> str:
        if self.options.encoding:
            return self.options.encoding
        encoding = detect_encoding(self.file)
        if not encoding.lower().startswith(("utf-", "ascii")):
            self.diagnostics.add_note(f"The file was decoded as {encoding}. If the text looks wrong, set `encoding`.")
        return encoding

    @cached_property
    def zip_archive(self) -> ZipArchive:
        """This file as a zip archive. The first access charges its extracted size to `extraction_quota`."""
        self.check_archive_depth()
        return ZipArchive(self.file, self.extraction_quota)

    def check_archive_depth(self) -> None:
        """Raise FileParseError if extracting this file would exceed MAX_ARCHIVE_DEPTH."""
        if self.archive_depth >= MAX_ARCHIVE_DEPTH:
            raise FileParseError(f"Archives may be nested at most {MAX_ARCHIVE_DEPTH} levels deep.")

    def read_head(self, byte_count: int) -> bytes:
        self.file.seek(0)
        return self.file.read(byte_count)

    def iter_lines(self) -> Iterator[str]:
        """Yield every line with its line ending, truncated to MAX_LINE_LENGTH + 1 characters."""
        with self.open_text() as stream:
            while line := stream.readline(MAX_LINE_LENGTH + 1):
                chunk = line
                while len(chunk) > MAX_LINE_LENGTH and not chunk.endswith(("\n", "\r")):
                    chunk = stream.readline(MAX_LINE_LENGTH + 1)
                yield line

    def read_text(self) -> str:
        with self.open_text() as stream:
            text = stream.read(MAX_DOCUMENT_LENGTH + 1)
        if len(text) > MAX_DOCUMENT_LENGTH:
            raise FileParseError(f"The file exceeds the limit of {MAX_DOCUMENT_LENGTH // 2**20} MiB for its format.")
        return text

    @contextmanager
    def open_text(self) -> Iterator[IO[str]]:
        """Open the file as text, from the start. Bytes that are invalid in the encoding become U+FFFD."""
        encoding = "utf-8-sig" if self.encoding == "utf-8" else self.encoding
        self.file.seek(0)
        stream = io.TextIOWrapper(self.file, encoding, errors="replace", newline="")
        try:
            yield stream
        finally:
            if not self.file.closed:
                stream.detach()
