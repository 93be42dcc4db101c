"""Uploads files and their local photos to the server, and waits until the recipes are embedded."""

import time
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from rich.progress import Progress

from plateclick.terminal import create_progress_bars, escape_control_characters
from plateclick.upload.embedding_progress import POLL_INTERVAL_SECONDS, EmbeddingProgress
from plateclick.upload.photos import record_photo_results, upload_local_photos
from plateclick.upload.report import UploadReport
from plateclick.upload.sources import UploadSource, open_source, replace_surrogates
from plateclick_client import Client
from plateclick_client.models import CatalogStatus, ImportOptions, ImportRow, RowQuery

MAX_FILE_NAME_LENGTH = 200


def run_imports(
    client: Client, locations: Sequence[str], options: ImportOptions, report_path: Path | None
) -> list[UploadReport]:
    """Import each path or URL in `locations`. The reports are printed, and saved to `report_path`, even on an error."""
    with ExitStack() as exit_stack:
        sources = [exit_stack.enter_context(open_source(location)) for location in locations]
        report_file = exit_stack.enter_context(report_path.open("w", encoding="utf-8")) if report_path else None
        uploader = Uploader(client, options, fetch_all_rows=report_file is not None)
        try:
            with create_progress_bars() as progress:
                uploader.upload_sources(sources, progress)
        finally:
            for report in uploader.reports:
                report.print_summary()
                if report_file:
                    report.write_rows(report_file)
    return uploader.reports


class Uploader:
    """Runs one import job for each source, and collects the outcomes in `reports`."""

    def __init__(self, client: Client, options: ImportOptions, fetch_all_rows: bool) -> None:
        self._client = client
        self._options = options
        self._fetch_all_rows = fetch_all_rows
        self.reports: list[UploadReport] = []

    def upload_sources(self, sources: Sequence[UploadSource], progress: Progress) -> None:
        self._client.get_catalog_status()  # detects an invalid API key before a large file is sent
        for source in sources:
            self._upload_source(source, progress)
        if not self._options.dry_run and any(report.has_recipes for report in self.reports):
            status = self._wait_for_embeddings(progress)
            for report in self.reports:
                record_photo_results(self._client, report, status)

    def _upload_source(self, source: UploadSource, progress: Progress) -> None:
        name = replace_surrogates(source.name)[-MAX_FILE_NAME_LENGTH:]
        task_id = progress.add_task(escape_control_characters(name), total=100)
        source.file.seek(0)
        options = self._options.model_copy(update={"name": name, "url": source.url})
        report = UploadReport(source.location, self._client.start_import(source.file, options))
        self.reports.append(report)
        while not report.job.finished_at:
            time.sleep(POLL_INTERVAL_SECONDS)
            report.job = self._client.get_import(report.job.id)
            progress.update(task_id, completed=int(100 * report.job.progress))
        report.rows = self._fetch_rows(report)
        upload_local_photos(self._client, source, report, progress)

    def _fetch_rows(self, report: UploadReport) -> list[ImportRow]:
        if self._fetch_all_rows or report.is_small_dry_run:
            return list(self._client.list_import_rows(report.job.id))
        queries = RowQuery(only="problems"), RowQuery(only="photos")
        rows = {row.number: row for query in queries for row in self._client.list_import_rows(report.job.id, query)}
        return [rows[number] for number in sorted(rows)]

    def _wait_for_embeddings(self, progress: Progress) -> CatalogStatus:
        embedding_progress = EmbeddingProgress(progress)
        while True:
            status = self._client.get_catalog_status()
            embedding_progress.update_bar(status)
            if not (delay_seconds := embedding_progress.compute_poll_delay(status)):
                return status
            time.sleep(delay_seconds)
