"""Starts imports, runs them from the job queue, and reads their reports."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any

from sqlalchemy import Row

from plateclick_client.schemas.base import Page, PaginationParams
from plateclick_client.schemas.imports import Import, ImportOptions, ImportRow, RowQuery
from plateclick_common.database import Database
from plateclick_common.errors import ConflictError, InvalidRequestError, NotFoundError
from plateclick_common.settings import Settings
from plateclick_common.tasks.background import BackgroundTask, TaskNotifier
from plateclick_common.tasks.jobs import JOB_RETENTION, JobQueue, ProgressReporter
from plateclick_common.web.pagination import decode_offset, paginate
from plateclick_recipes.analysis.provider import AnalyzerProvider
from plateclick_recipes.imports import repository
from plateclick_recipes.imports.parsing.columns import parse_column_overrides
from plateclick_recipes.imports.pipeline.runner import ImportPipeline
from plateclick_recipes.imports.uploads import UploadPart, UploadStore
from plateclick_recipes.object_store import ObjectStore
from plateclick_recipes.photos.store import PhotoStore

CLEANUP_INTERVAL_SECONDS = 3600
_EMPTY_SUMMARY: dict[str, Any] = {"format": None, "counts": {}, "unused_columns": {}, "notes": []}


class ImportService:
    def __init__(
        self,
        settings: Settings,
        database: Database,
        analyzers: AnalyzerProvider,
        photo_store: PhotoStore,
        object_store: ObjectStore,
        on_recipes_changed: Callable[[], None],
        notifier: TaskNotifier,
    ) -> None:
        self._database = database
        self._upload_store = UploadStore(object_store)
        self._create_pipeline = partial(
            ImportPipeline, settings, database, analyzers, photo_store, self._upload_store, on_recipes_changed
        )
        self._job_queue = JobQueue(database, {"import": self._run_import}, notifier, "imports", self._delete_upload)
        self.tasks = [
            self._job_queue.task,
            BackgroundTask("sweep_imports", self._delete_expired_data, CLEANUP_INTERVAL_SECONDS),
        ]

    async def save_part(self, options: ImportOptions, part: UploadPart) -> None:
        """Store `part`. `options` is validated with every part, so that an error does not wait for the whole file."""
        if options.prune and not options.menu:
            raise InvalidRequestError.for_field("prune", "requires `menu`, the menu that the file replaces")
        try:
            parse_column_overrides(options.map)
        except ValueError as error:
            raise InvalidRequestError.for_field("map", str(error)) from error
        await asyncio.to_thread(self._upload_store.save_part, part)

    async def start_import(
        self, tenant_id: str, options: ImportOptions, last_part: UploadPart, idempotency_key: str | None
    ) -> Import:
        await self.save_part(options, last_part)
        upload_id = last_part.upload_id
        part_count = last_part.number + 1
        insert_import = partial(repository.insert_import, options=options, upload_id=upload_id, part_count=part_count)
        job = await self._job_queue.enqueue_job(tenant_id, "import", idempotency_key, insert_import)
        import_record = await self._get_import_record(tenant_id, job.id)
        if import_record.upload != upload_id or import_record.finished_at:  # A retry, whose upload is not needed.
            await asyncio.to_thread(self._upload_store.delete_upload, upload_id, part_count)
        if ImportOptions(**import_record.options) != options:
            raise ConflictError("This Idempotency-Key was used for another import. Send a new one.")
        return _to_response(import_record)

    async def get_import(self, tenant_id: str, import_id: str) -> Import:
        return _to_response(await self._get_import_record(tenant_id, import_id))

    async def list_imports(self, tenant_id: str, query: PaginationParams) -> Page[Import]:
        offset = decode_offset(query.cursor)
        import_records = await self._database.read(repository.list_imports, tenant_id, offset, query.limit + 1)
        page_records, next_cursor = paginate(import_records, query.limit, lambda _: offset + query.limit)
        return Page(items=list(map(_to_response, page_records)), next_cursor=next_cursor)

    async def list_report_rows(self, tenant_id: str, import_id: str, query: RowQuery) -> Page[ImportRow]:
        await self._get_import_record(tenant_id, import_id)
        first_number = decode_offset(query.cursor)
        rows = await self._database.read(
            repository.list_report_rows, import_id, first_number, query.only, query.limit + 1
        )
        page_rows, next_cursor = paginate(rows, query.limit, lambda row: row.number + 1)
        items = [ImportRow.model_validate(row, from_attributes=True) for row in page_rows]
        return Page(items=items, next_cursor=next_cursor)

    async def _get_import_record(self, tenant_id: str, import_id: str) -> Row[Any]:
        import_record = await self._database.read(repository.find_import, import_id)
        if import_record is None or import_record.tenant_id != tenant_id:
            raise NotFoundError(f"There is no import {import_id!r}. Reports are kept for {JOB_RETENTION.days} days.")
        return import_record

    async def _run_import(self, tenant_id: str, report_progress: ProgressReporter) -> None:
        import_record = await self._get_import_record(tenant_id, report_progress.job_id)
        await self._create_pipeline(import_record, report_progress).run()

    async def _delete_upload(self, import_id: str) -> None:
        if import_record := await self._database.read(repository.find_import, import_id):
            await asyncio.to_thread(self._upload_store.delete_upload, import_record.upload, import_record.parts)

    async def _delete_expired_data(self) -> bool:
        """Delete abandoned uploads and one expired report. Return whether more reports may be left."""
        active_upload_ids = await self._database.read(repository.list_active_upload_ids)
        await asyncio.to_thread(self._upload_store.delete_abandoned_parts, active_upload_ids)
        return await self._database.write(repository.delete_orphaned_import)


def _to_response(import_record: Row[Any]) -> Import:
    return Import.model_validate(
        {**import_record._asdict(), **import_record.options, **_EMPTY_SUMMARY, **import_record.summary}
    )
