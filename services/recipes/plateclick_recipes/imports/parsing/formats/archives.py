"""Parses the members of zip and gzip files, and resolves photo paths within a zip file."""

import gzip
import posixpath
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import IO
from urllib.parse import unquote

from plateclick_client.schemas.imports import DOCUMENT_SUFFIXES, PHOTO_SUFFIXES
from plateclick_recipes.imports.parsing.entries import (
    ParsedEntry,
    ParsedRecipe,
    RejectedEntry,
    SkippedEntry,
    chain_in_dependency_order,
)
from plateclick_recipes.imports.parsing.errors import FileParseError, UnsupportedContentError, UploadRejectedError
from plateclick_recipes.imports.parsing.formats import mealie
from plateclick_recipes.imports.parsing.formats.photos import PHOTO_READ_BYTES, parse_photo
from plateclick_recipes.imports.parsing.input_file import FileParser, InputFile
from plateclick_recipes.imports.parsing.zip_archive import ExtractionQuota, ZipArchive, translate_corruption_errors

MAX_IN_MEMORY_BYTES = 4 * 2**20
COPY_CHUNK_BYTES = 2**20
BACKUP_DATABASE_NAME = "records.sqlite"
UNUSED_PHOTOS_NOTE = "Photos that no recipe refers to were ignored. If they are named by recipe, import them alone."


class ArchivePhotoIndex:
    def __init__(self, archive: ZipArchive) -> None:
        self.paths = [path for path in archive.members if path.lower().endswith(PHOTO_SUFFIXES)]
        self._archive = archive
        self._path_by_stem = {posixpath.splitext(path)[0].lower(): path for path in self.paths}
        self._paths_by_basename: dict[str, list[str]] = {}
        for path in self.paths:
            self._paths_by_basename.setdefault(posixpath.basename(path).lower(), []).append(path)

    def find_photo(self, directory: str, photo_path: str) -> bytes | None:
        """Return the content of the photo that a file in `directory` refers to as `photo_path`."""
        photo_path = unicodedata.normalize("NFC", photo_path.replace("\\", "/"))
        for candidate in dict.fromkeys([photo_path, unquote(photo_path)]):
            if member_path := self._resolve_relative_path(directory, candidate) or self._resolve_path_suffix(candidate):
                with suppress(FileParseError), self._archive.open_member(member_path) as file:
                    return file.read(PHOTO_READ_BYTES)
        return None

    def _resolve_relative_path(self, directory: str, photo_path: str) -> str | None:
        """Resolve a path relative to `directory`, with or without its file extension."""
        path = posixpath.normpath(posixpath.join(directory, photo_path))
        return path if path in self._archive.members else self._path_by_stem.get(path.lower())

    def _resolve_path_suffix(self, photo_path: str) -> str | None:
        """Resolve a path relative to an unknown root, such as a site's /pix/a.webp, if exactly one member matches."""
        suffix = f"/{photo_path.lstrip('/')}".lower()
        candidates = self._paths_by_basename.get(posixpath.basename(suffix), [])
        matches = [path for path in candidates if f"/{path.lower()}".endswith(suffix)]
        return matches[0] if len(matches) == 1 else None


def parse_zip(input_file: InputFile, parse_member: FileParser) -> Iterator[ParsedEntry]:
    """Parse each document with `parse_member`. If all are skipped, parse each photo as a patch instead."""
    archive = input_file.zip_archive
    mealie.reject_backup_archive(archive.members)
    if any(posixpath.basename(path) == BACKUP_DATABASE_NAME for path in archive.members):
        raise UploadRejectedError("This is a PlateClick backup, and not a catalog. Use `plateclick restore` instead.")
    photo_index = ArchivePhotoIndex(archive)
    document_paths = [path for path in archive.members if path.lower().endswith(DOCUMENT_SUFFIXES)]
    has_documents = False
    has_used_photo = False
    for entry in chain_in_dependency_order(
        partial(_parse_zip_member, input_file, photo_index, path, parse_member)
        for path in _iter_with_progress(input_file, document_paths)
    ):
        has_documents |= not isinstance(entry, SkippedEntry)
        has_used_photo |= isinstance(entry, ParsedRecipe) and bool(entry.photo)
        yield entry
    if not has_documents:
        for path in _iter_with_progress(input_file, photo_index.paths):
            yield from _parse_zip_member(input_file, photo_index, path, parse_photo)
    elif photo_index.paths and not has_used_photo:
        input_file.diagnostics.add_note(UNUSED_PHOTOS_NOTE)


def parse_gzip(input_file: InputFile, parse_member: FileParser) -> Iterator[ParsedEntry]:
    input_file.check_archive_depth()
    input_file.file.seek(0)
    with (
        translate_corruption_errors(),
        gzip.GzipFile(fileobj=input_file.file, mode="rb") as stream,
        _extract_to_temporary_file(stream, input_file.extraction_quota) as file,
    ):
        name = input_file.name.removesuffix(".gz")
        yield from parse_member(replace(input_file, name=name, file=file, archive_depth=input_file.archive_depth + 1))


def _iter_with_progress(input_file: InputFile, paths: list[str]) -> Iterator[str]:
    """Yield `paths`. For the outermost archive, report the fraction yielded as the import's progress."""
    for index, path in enumerate(paths):
        if not input_file.archive_depth:
            input_file.diagnostics.get_progress = partial(float, index / len(paths))
        yield path


def _parse_zip_member(
    zip_file: InputFile, photo_index: ArchivePhotoIndex, path: str, parse: FileParser
) -> Iterator[ParsedEntry]:
    """Parse one member. An error in it becomes an entry, unless it rejects the whole upload."""
    try:
        with zip_file.zip_archive.open_member(path) as stream, _extract_to_temporary_file(stream) as file:
            member = replace(
                zip_file,
                name=path,
                file=file,
                archive_depth=zip_file.archive_depth + 1,
                find_photo=partial(photo_index.find_photo, posixpath.dirname(path)),
            )
            for entry in parse(member):
                entry.file = f"{path}/{entry.file}" if entry.file else path
                yield entry
    except UploadRejectedError:
        raise
    except UnsupportedContentError as error:
        yield SkippedEntry(str(error), file=path)
    except FileParseError as error:
        yield RejectedEntry(str(error), file=path)


@contextmanager
def _extract_to_temporary_file(
    stream: IO[bytes] | gzip.GzipFile, quota: ExtractionQuota | None = None
) -> Iterator[IO[bytes]]:
    """Copy `stream` to a seekable file. Pass `quota` if the extracted size has not been charged in advance."""
    with SpooledTemporaryFile(MAX_IN_MEMORY_BYTES) as file:
        while chunk := stream.read(COPY_CHUNK_BYTES):
            file.write(chunk)
            if quota:
                quota.consume(len(chunk))
        yield file
