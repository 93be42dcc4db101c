"""Uploads the local photos that an import's rows refer to, and adds photo failures to its report."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http import HTTPStatus
from pathlib import Path

from rich.progress import Progress

from plateclick.upload.report import UploadReport
from plateclick.upload.sources import UploadSource
from plateclick_client import ApiError, Client
from plateclick_client.models import CatalogStatus, ImportRow, RecipeQuery
from plateclick_client.schemas.imports import PHOTO_SUFFIXES
from plateclick_client.schemas.recipes import MAX_PHOTO_BYTES

MAX_CONCURRENT_UPLOADS = 4
PHOTO_SIGNATURES = (b"\xff\xd8\xff", b"\x89PNG", b"WEBP", b"ftyp")
PHOTO_REJECTION_STATUSES = {HTTPStatus.NOT_FOUND, HTTPStatus.CONTENT_TOO_LARGE, HTTPStatus.UNPROCESSABLE_CONTENT}
"""These fail one row's photo. Any other error response ends the command."""


def upload_local_photos(client: Client, source: UploadSource, report: UploadReport, progress: Progress) -> None:
    """Upload the photo of each row of `report` that has a `photo_path`, and update the rows and the counts."""
    photo_rows = [row for row in report.rows if row.photo_path]
    if not (source.photo_directory and photo_rows):
        return
    executor = ThreadPoolExecutor(MAX_CONCURRENT_UPLOADS)
    try:
        results = executor.map(partial(_upload_photo, client, source, report.job.dry_run), photo_rows)
        updated_count = sum(progress.track(results, len(photo_rows), description="Photos"))
    finally:
        executor.shutdown(cancel_futures=True)
    report.job.counts.unchanged -= updated_count
    report.job.counts.updated += updated_count


def record_photo_results(client: Client, report: UploadReport, status: CatalogStatus) -> None:
    """Add failed downloads and photo flags to `report`, once the server has processed the recipes."""
    rows_with_urls = {row.id: row for row in report.rows if row.photo_url}
    if rows_with_urls and not status.fetches_photos:
        report.job.notes.append(
            f"{len(rows_with_urls):,} photo URLs were not fetched, since the server has PLATECLICK_FETCH_IMAGES=false."
        )
    elif rows_with_urls:
        for recipe in client.list_recipes(RecipeQuery(photo_failed=True)):
            if recipe.id in rows_with_urls:
                rows_with_urls[recipe.id].problem = f"{recipe.image}: {recipe.photo_error}"
    ids_with_photos = {row.id for row in report.rows if row.has_photo or row.photo_path or row.photo_url}
    if ids_with_photos and status.flagged_photos:
        recipes = client.list_recipes(RecipeQuery(photo_flagged=True))
        report.photo_flags = {recipe.id: recipe.photo_flag for recipe in recipes if recipe.id in ids_with_photos}


def _upload_photo(client: Client, source: UploadSource, dry_run: bool, row: ImportRow) -> bool:
    """Return whether the photo changed a recipe that was otherwise unchanged. A failure is stored in `row.problem`."""
    row.problem = None
    recipe_id = row.id or ""
    try:
        photo = _read_photo(_resolve_photo_path(source, row))
        if dry_run:
            return False
        previous_recipe = client.get_recipe(recipe_id) if row.outcome == "unchanged" else None
        updated_recipe = client.put_photo(recipe_id, photo)
    except (OSError, ValueError) as error:
        row.problem = f"{row.photo_path}: The photo cannot be read ({getattr(error, 'strerror', None) or error})."
    except ApiError as error:
        if error.status not in PHOTO_REJECTION_STATUSES:
            raise
        row.problem = f"{row.photo_path}: {error}"
    else:
        if previous_recipe and previous_recipe.image_url != updated_recipe.image_url:
            row.outcome = "updated"
            return True
    return False


def _resolve_photo_path(source: UploadSource, row: ImportRow) -> Path:
    directory = source.photo_directory or Path()
    if row.file and Path(source.location).is_dir():
        directory /= Path(row.file).parent
    return directory / (row.photo_path or "").replace("\\", "/")


def _read_photo(path: Path) -> bytes:
    """Read `path`, whose suffix is optional. Only images are read, so a catalog cannot upload other local files."""
    candidate_paths = [path, *(Path(f"{path}{suffix}") for suffix in PHOTO_SUFFIXES)]
    photo_path = next(filter(Path.is_file, candidate_paths), None)
    if photo_path is None:
        raise ValueError("there is no such file; the path is relative to the imported file's directory")
    with photo_path.open("rb") as file:
        content = file.read(MAX_PHOTO_BYTES + 1)  # one extra byte makes the server reject an oversized photo
    has_signature = any(signature in content[:12] for signature in PHOTO_SIGNATURES)
    if photo_path.suffix.lower() not in PHOTO_SUFFIXES and not has_signature:
        raise ValueError("it is not a JPEG, PNG, WebP or AVIF image")
    return content
