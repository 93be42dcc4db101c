"""Format detection, and dispatch to the parser of each format."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import partial
from urllib.parse import urljoin

from msgspec import UNSET

from plateclick_client.schemas.imports import PHOTO_SUFFIXES
from plateclick_recipes.imports.parsing.entries import ParsedEntry, ParsedRecipe
from plateclick_recipes.imports.parsing.errors import FileParseError, UnsupportedContentError
from plateclick_recipes.imports.parsing.formats import (
    archives,
    delimited,
    json_files,
    markdown,
    photos,
    web_pages,
    workbooks,
)
from plateclick_recipes.imports.parsing.input_file import FileParser, InputFile
from plateclick_recipes.imports.parsing.notes.collector import collect_notes
from plateclick_recipes.imports.parsing.recipe_ids import RecipeIdGenerator

SUPPORTED_FORMATS = "CSV, xlsx, JSON, JSON Lines, a recipe's web page, Markdown, a photo, or a zip of those"
TEXT_SAMPLE_LENGTH = 2**16
_ZIP_SIGNATURES = (b"PK\3\4", b"PK\5\6")
_GZIP_SIGNATURE = b"\x1f\x8b"
_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
"""Starts an xls file, and also an encrypted xlsx file."""
_FRONT_MATTER_START = re.compile(r"---\s*\n\w+:")
_JSON_START = re.compile(r'\{\s*["}]|\[\s*[\[{\]]')


class FileFormat(Enum):
    ZIP = auto()
    GZIP = auto()
    XLSX = auto()
    PHOTO = auto()
    MARKDOWN = auto()
    JSON = auto()
    JSON_LINES = auto()
    HTML = auto()
    DELIMITED = auto()


def parse_file(input_file: InputFile) -> Iterator[ParsedEntry]:
    """Yield the entries of an upload, with every recipe's id and notes. May raise FileParseError after some."""
    id_generator = RecipeIdGenerator(input_file.options.menu)
    base_url = input_file.options.url
    allergen_codes = input_file.options.allergen_codes
    for entry in _dispatch_to_parser(input_file):
        if isinstance(entry, ParsedRecipe):
            if entry.fields.id in (UNSET, None):
                entry.fields.id = id_generator.generate_id(entry)
            collect_notes(entry)
            if allergen_codes:
                entry.fields.allergen_codes = allergen_codes
            if base_url and entry.photo_path and not entry.photo and not entry.file:
                entry.fields.image = _resolve_photo_url(base_url, entry.photo_path)
                entry.photo_path = None
        yield entry


def detect_format(input_file: InputFile) -> FileFormat:
    """Identify the format from the file's content and suffix. Raise FileParseError if it is not supported."""
    signature = input_file.read_head(8)
    suffix = input_file.suffix
    if signature.startswith(_ZIP_SIGNATURES):
        member_paths = input_file.zip_archive.members
        if "xl/workbook.xml" in member_paths:
            return FileFormat.XLSX
        if "content.xml" in member_paths or any(path.endswith(".iwa") for path in member_paths):
            raise FileParseError("OpenDocument and Numbers files are not supported. Save the file as xlsx or CSV.")
        return FileFormat.ZIP
    if signature.startswith(_GZIP_SIGNATURE):
        return FileFormat.GZIP
    if signature.startswith(_OLE_SIGNATURE):
        raise FileParseError("The file is in the old Excel format, or is password-protected. Save it as xlsx or CSV.")
    if suffix in PHOTO_SUFFIXES:
        return FileFormat.PHOTO

    with input_file.open_text() as stream:
        sample = stream.read(TEXT_SAMPLE_LENGTH).lstrip("\ufeff \t\r\n")
    if not sample:
        raise UnsupportedContentError("It is empty.")
    is_binary = sample.count("\0") > 4 + len(sample) / 1000
    if is_binary or sample.startswith("%PDF"):
        raise UnsupportedContentError(f"The file's format is not supported. Use {SUPPORTED_FORMATS}.")
    if suffix in (".md", ".markdown") or _FRONT_MATTER_START.match(sample):
        return FileFormat.MARKDOWN
    if suffix in (".json", ".jsonld", *json_files.JSON_LINES_SUFFIXES) or _JSON_START.match(sample):
        return FileFormat.JSON_LINES if json_files.is_json_lines(input_file) else FileFormat.JSON
    if suffix in (".html", ".htm") or sample.startswith("<"):
        return FileFormat.HTML
    return FileFormat.DELIMITED


def _dispatch_to_parser(input_file: InputFile) -> Iterator[ParsedEntry]:
    """Parse an upload or an archive member, and attach the photos that its recipes name."""
    for entry in PARSERS[detect_format(input_file)](input_file):
        if isinstance(entry, ParsedRecipe) and entry.photo_path and entry.photo is None:
            entry.photo = input_file.find_photo(entry.photo_path)
        yield entry


PARSERS: dict[FileFormat, FileParser] = {
    FileFormat.ZIP: partial(archives.parse_zip, parse_member=_dispatch_to_parser),
    FileFormat.GZIP: partial(archives.parse_gzip, parse_member=_dispatch_to_parser),
    FileFormat.XLSX: workbooks.parse_workbook,
    FileFormat.PHOTO: photos.parse_photo,
    FileFormat.MARKDOWN: markdown.parse_markdown,
    FileFormat.JSON: json_files.parse_json,
    FileFormat.JSON_LINES: json_files.parse_json_lines,
    FileFormat.HTML: web_pages.parse_web_page,
    FileFormat.DELIMITED: delimited.parse_delimited,
}


def _resolve_photo_url(base_url: str, photo_path: str) -> str:
    try:
        return urljoin(base_url, photo_path.replace("\\", "/"))
    except ValueError:
        return photo_path
