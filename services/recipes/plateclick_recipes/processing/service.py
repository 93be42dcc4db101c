"""The background tasks that process recipes. Pending work is read from SQL, so it resumes after a crash."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import batched

from sqlalchemy import Connection

from plateclick_common.clients.embedding import EmbeddingClient
from plateclick_common.database import Database, utc_now
from plateclick_common.errors import ApplicationError, EncoderLoadingError, ServiceUnavailableError
from plateclick_common.messages.embedding import EmbeddingRequest
from plateclick_common.settings import Settings
from plateclick_common.tasks.background import BackgroundTask, TaskNotifier
from plateclick_recipes.analysis.provider import AnalyzerProvider
from plateclick_recipes.catalog.records import RecipeRecord, analyze_records
from plateclick_recipes.catalog.repository import apply_updates, list_photos_in_use
from plateclick_recipes.photos.download import PhotoDownloader
from plateclick_recipes.photos.normalization import InvalidPhotoError
from plateclick_recipes.photos.store import UNUSED_PHOTO_GRACE_PERIOD, PhotoStore
from plateclick_recipes.processing import failures, pending
from plateclick_recipes.processing.embeddings import RecipeEmbedding, save_embeddings

# The task names are also metric labels and lock names, so they must not change.
EMBEDDING_TASK = "embed"
PHOTO_DOWNLOAD_TASK = "fetch"
ANALYSIS_TASK = "judge"
PHOTO_CLEANUP_TASK = "sweep"

EMBEDDING_BATCH_SIZE = 32
"""The number of recipes in one request to the embedding service."""
EMBEDDING_TIMEOUT_SECONDS = 300
MAX_CONCURRENT_DOWNLOADS = 8
ANALYSIS_BATCH_SIZE = 500
POLL_INTERVAL_SECONDS = 5
UNEXPECTED_FAILURE_MESSAGE = "An unexpected error occurred; the server's log has the cause."

type PendingWorkFinder = Callable[[Connection], list[pending.PendingWork]]
type BatchProcessor = Callable[[list[RecipeRecord]], Awaitable[None]]
"""Processes a non-empty batch of one tenant's recipes."""


class RecipeProcessor:
    """Provides the `tasks` that embed recipes, reanalyze them, download their photos and delete unused photos."""

    def __init__(
        self,
        settings: Settings,
        database: Database,
        analyzer_provider: AnalyzerProvider,
        photo_store: PhotoStore,
        embedding_client: EmbeddingClient,
        notify_task: TaskNotifier,
    ) -> None:
        self._encoder = settings.encoder
        self._database = database
        self._analyzer_provider = analyzer_provider
        self._photo_store = photo_store
        self._embedding_client = embedding_client
        self._notify_task = notify_task
        self._downloader = PhotoDownloader(settings.fetch_allowed_hosts)
        self._started_at = utc_now()
        self.tasks = [
            self._create_task(
                EMBEDDING_TASK,
                partial(pending.find_pending_embeddings, encoder=settings.encoder),
                self._embed_recipes,
                EMBEDDING_BATCH_SIZE * settings.embedding_batches,
            ),
            self._create_task(ANALYSIS_TASK, self._find_pending_analyses, self._reanalyze_recipes, ANALYSIS_BATCH_SIZE),
            BackgroundTask(PHOTO_CLEANUP_TASK, self._delete_unused_photos, UNUSED_PHOTO_GRACE_PERIOD.total_seconds()),
        ]
        if settings.fetch_images:
            self.tasks.append(
                self._create_task(
                    PHOTO_DOWNLOAD_TASK, pending.find_pending_downloads, self._download_photos, MAX_CONCURRENT_DOWNLOADS
                )
            )

    async def find_active_failure(self) -> str | None:
        """Return why a task is failing. Failures from before this process started may stem from other settings."""
        return await self._database.read(failures.find_active_failure, self._started_at)

    def notify_tasks(self) -> None:
        """Signal that recipes have been written, and may need an embedding or a photo download."""
        self._notify_task(EMBEDDING_TASK)
        self._notify_task(PHOTO_DOWNLOAD_TASK)

    def _create_task(
        self, task_name: str, find_work: PendingWorkFinder, process_batch: BatchProcessor, batch_size: int
    ) -> BackgroundTask:
        run_step = partial(self._process_round_robin, task_name, find_work, process_batch, batch_size)
        return BackgroundTask(task_name, run_step, POLL_INTERVAL_SECONDS)

    async def _process_round_robin(
        self, task_name: str, find_work: PendingWorkFinder, process_batch: BatchProcessor, batch_size: int
    ) -> bool:
        """Process one batch per tenant, so that no tenant is starved. Return whether any batch was processed."""
        has_processed_batch = False
        try:
            for work in await self._database.read(find_work):
                async with self._database.try_advisory_lock(task_name, work.tenant_id) as has_lock:
                    if has_lock and (records := await self._database.read(pending.fetch_batch, work, batch_size)):
                        await process_batch(records)
                        has_processed_batch = True
        except Exception as error:
            message = error.detail if isinstance(error, ApplicationError) else UNEXPECTED_FAILURE_MESSAGE
            is_transient = isinstance(error, ServiceUnavailableError)
            await self._database.write(failures.record_failure, task_name, message, is_transient)
            raise
        if has_processed_batch:
            await self._database.write(failures.clear_failure, task_name)
        return has_processed_batch

    async def _embed_recipes(self, records: list[RecipeRecord]) -> None:
        with suppress(EncoderLoadingError):  # not a failure: the recipes stay pending, and the next step retries
            await asyncio.gather(*map(self._embed_batch, batched(records, EMBEDDING_BATCH_SIZE, strict=False)))

    async def _embed_batch(self, records: Sequence[RecipeRecord]) -> None:
        digests = list({record.photo for record in records if record.photo})
        contents = await asyncio.gather(*map(self._photo_store.read_unverified_photo, digests))
        photos = {digest: content for digest, content in zip(digests, contents, strict=True) if content}
        request = EmbeddingRequest(
            encoder=self._encoder, texts=[record.embedding_text for record in records], photos=list(photos.values())
        )
        response = await self._embedding_client.embed(request, EMBEDDING_TIMEOUT_SECONDS)
        photo_vectors: dict[str | None, bytes | None] = dict(zip(photos, response.photos, strict=True))
        shows_food: dict[str | None, bool] = dict(zip(photos, response.shows_food, strict=True))
        embeddings = {
            record.id: RecipeEmbedding(
                record, text_vector, photo_vectors.get(record.photo), shows_food.get(record.photo, True)
            )
            for record, text_vector in zip(records, response.texts, strict=True)
        }
        await self._database.write(save_embeddings, records[0].tenant_id, self._encoder, embeddings)

    def _find_pending_analyses(self, connection: Connection) -> list[pending.PendingWork]:
        return pending.find_pending_analyses(connection, self._analyzer_provider.get_analyzer().version)

    async def _reanalyze_recipes(self, records: list[RecipeRecord]) -> None:
        analyzer = self._analyzer_provider.get_analyzer()
        reanalyzed_records = await asyncio.to_thread(list, analyze_records(records, analyzer))
        updates = {
            record.id: partial(_replace_if_unchanged, record, reanalyzed_record)
            for record, reanalyzed_record in zip(records, reanalyzed_records, strict=True)
        }
        await self._database.write(apply_updates, records[0].tenant_id, updates)
        self._notify_task(EMBEDDING_TASK)

    async def _download_photos(self, records: list[RecipeRecord]) -> None:
        await asyncio.gather(*map(self._download_photo, records))

    async def _download_photo(self, record: RecipeRecord) -> None:
        url = record.photo_url
        digest = None
        error_message = None
        try:
            digest = await self._photo_store.add_photo(await self._downloader.download_photo(url or ""))
        except InvalidPhotoError as error:
            error_message = error.detail

        def set_photo_if_pending(stored_record: RecipeRecord | None) -> RecipeRecord | None:
            if stored_record and stored_record.photo_pending and stored_record.photo_url == url:
                return stored_record.with_photo(digest or stored_record.photo, url, error_message)
            return None

        await self._database.write(apply_updates, record.tenant_id, {record.id: set_photo_if_pending})
        self._notify_task(EMBEDDING_TASK)

    async def _delete_unused_photos(self) -> None:
        async with self._database.try_advisory_lock(PHOTO_CLEANUP_TASK) as has_lock:
            if has_lock:
                used_digests = await self._database.read(list_photos_in_use)
                await asyncio.to_thread(self._photo_store.delete_unused_photos, used_digests)


def _replace_if_unchanged(
    expected_record: RecipeRecord, new_record: RecipeRecord, stored_record: RecipeRecord | None
) -> RecipeRecord | None:
    """A compare-and-set update: it is skipped if the recipe has been edited since `expected_record` was read."""
    return new_record if stored_record == expected_record else None
