"""Imports of recipes and events from files."""

import codecs
from collections import Counter
from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, StringConstraints

from plateclick_client.schemas.allergen_codes import AllergenCodes
from plateclick_client.schemas.base import Label, PaginationParams, RejectNul, RequestModel, ResponseModel
from plateclick_client.schemas.events import EventType
from plateclick_client.schemas.recipes import UpsertOutcome, WebUrl

MAX_UPLOAD_BYTES = 2 * 2**30
PHOTO_SUFFIXES = (".jpg", ".jpeg", ".jfif", ".png", ".webp", ".avif", ".heic", ".heif")
DOCUMENT_SUFFIXES = (
    ".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".json", ".jsonl", ".ndjson", ".jsonld", ".html", ".htm", ".md",
    ".markdown", ".paprikarecipe", ".paprikarecipes", ".zip", ".gz",
)  # fmt: skip
"""The files in an archive that are parsed, in addition to photos."""

RowOutcome = UpsertOutcome | Literal["rejected", "skipped", "pruned"]


def is_ignored_path(path: str) -> bool:
    """Return whether `path` is a hidden file, macOS metadata or an Office lock file."""
    return any(part.startswith((".", "~$")) or part == "__MACOSX" for part in path.split("/"))


def _normalize_encoding_name(name: str) -> str:
    try:
        if "a".encode(name).decode(name, "replace") == "a" and "escape" not in name:
            return codecs.lookup(name).name
    except LookupError, ValueError:
        pass
    raise ValueError("is not an encoding, such as utf-8, windows-1252 or shift_jis")


class ImportOptions(RequestModel):
    name: Annotated[str, StringConstraints(min_length=1, max_length=500), RejectNul] = "upload"
    """The file name. The format is detected from the content, but photos and Markdown need their suffix."""
    menu: Label | None = None
    """Adds every recipe to this menu. A recipe stays on its other menus."""
    prune: bool = False
    """Removes the recipes that are not in the file from `menu`."""
    dry_run: bool = False
    """Reports the outcome without storing anything."""
    map: list[Annotated[str, StringConstraints(max_length=300), RejectNul]] = Field(default=[], max_length=100)
    """FIELD=COLUMN, such as `title=Dish name`, for each column that is not recognized."""
    url: WebUrl | None = None
    """The file's source URL. It is not fetched: it is the base of photo paths, and identifies a web page's recipe."""
    allergen_codes: AllergenCodes | None = None
    """The meaning of codes such as "(1,7)": a built-in scheme, or a legend such as `1=gluten, 7=milk`."""
    encoding: Annotated[str, StringConstraints(max_length=40), AfterValidator(_normalize_encoding_name)] | None = None
    decimal: Literal["point", "comma"] | None = None
    """The decimal separator, if the file has only ambiguous numbers such as 1,234."""
    dates: Literal["day-first", "month-first"] | None = None
    """The date order, if the file has only ambiguous dates such as 01/02/2024."""
    event_type: EventType | None = None
    """The type of every event, for an event file with no type column."""
    best_rating: Annotated[int, Field(ge=1, le=100)] | None = None
    """The maximum of an event file's rating scale. The default is 5."""


class ImportCounts(ResponseModel):
    """Counts of recipes or, for an event file, of events."""

    created: int = 0
    updated: int = 0
    unchanged: int = 0
    rejected: int = 0
    skipped: int = 0
    """Archive members and workbook sheets that contain no recipes."""
    pruned: int = 0
    warnings: int = 0
    """Rows that were stored with a `warning`."""
    failed_photos: int = 0
    with_unknown_lines: int = 0

    def add_counts(self, increments: Counter[str]) -> ImportCounts:
        return ImportCounts(**{name: count + increments[name] for name, count in self})


class Import(ResponseModel):
    id: str
    name: str
    status: Literal["queued", "running", "succeeded", "failed"]
    """`succeeded` once the rows are stored, even if some were rejected. `GET /v1/catalog` shows embedding progress."""
    progress: float
    """From 0 to 1."""
    error: str | None
    format: str | None
    """The detected format, such as `csv`, `mealie` or `history`. An archive may have several."""
    dry_run: bool
    counts: ImportCounts
    unused_columns: dict[str, int]
    """Each column that maps to no field, with its number of non-empty cells. Its text is kept in `notes`."""
    notes: list[str]
    """Messages about the file as a whole."""
    created_at: datetime
    finished_at: datetime | None


class ImportRow(ResponseModel):
    number: int
    """The row's index in the report, from 0."""
    file: str | None = None
    """The path within an archive, or the sheet name within a workbook."""
    line: int | None = None
    """The line or row number at which the entry starts, or its position in a JSON array."""
    id: str | None = None
    title: str | None = None
    outcome: RowOutcome
    problem: str | None = None
    """Why the row was rejected or, if it was stored, why its photo was rejected."""
    warning: str | None = None
    """What was omitted or is uncertain, or why a file was skipped."""
    has_photo: bool | None = None
    """True if the photo was in the upload and has been stored."""
    photo_path: str | None = None
    """A photo that the row references and the upload lacks. Send it with `PUT /v1/recipes/{id}/image`."""
    photo_url: str | None = None
    """A photo that the server will download."""


class RowQuery(PaginationParams):
    only: Literal["problems", "photos"] | None = None
    """`problems`: the rows with a `problem` or a `warning`, and pruned dishes. `photos`: those that name a photo."""
