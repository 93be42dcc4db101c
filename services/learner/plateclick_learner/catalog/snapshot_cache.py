"""The latest snapshot of each tenant's catalog, synchronized on demand with the recipes service.

Recipe attributes are never stale, because the filters read them. On a busy server with pending embeddings, features
may be briefly stale: a background task then updates them, so that requests do not wait.
"""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from math import inf

from plateclick_common.clients.recipes import RecipesClient
from plateclick_common.concurrency import run_in_thread_if
from plateclick_common.database import Database
from plateclick_common.errors import ApplicationError, EncoderChangedError
from plateclick_common.messages.catalog import CatalogEntry
from plateclick_common.revisions import CatalogVersion
from plateclick_learner.catalog.analyzer_version import AnalyzerVersionTracker
from plateclick_learner.catalog.model_repository import TrainedModels, compare_and_set_projection, load_models
from plateclick_learner.catalog.projection import (
    VECTOR_BATCH_SIZE,
    CatalogProjection,
    FeatureProjector,
    needs_blocking_refit,
    needs_refit,
)
from plateclick_learner.catalog.recipe_table import RecipeTable
from plateclick_learner.catalog.snapshot import CatalogSnapshot

logger = logging.getLogger(__name__)

MIN_REFRESH_INTERVAL_SECONDS = 1
REFRESH_BACKOFF_FACTOR = 5
"""The delay after a background refresh is at least this multiple of its duration."""
IDLE_THRESHOLD_SECONDS = 1
"""After this long without a request, no background refresh is running, so the next request updates the features."""
MAX_INLINE_PARSE_ENTRIES = 200
"""The entries of a page beyond this number are parsed in a thread."""
MAX_INLINE_UPDATE_COST = 20_000
"""A costlier table update runs in a thread. Copying a row costs 1, and applying a change costs CHANGE_COST."""
CHANGE_COST = 20


class SnapshotCache:
    def __init__(self, database: Database, recipes_client: RecipesClient) -> None:
        self._database = database
        self._recipes_client = recipes_client
        self._analyzer_versions = AnalyzerVersionTracker(recipes_client)
        self._snapshots: dict[str, CatalogSnapshot] = {}
        self._locks: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._last_request_times: dict[str, float] = {}
        self._refresh_tasks: dict[str, asyncio.Task[None]] = {}

    async def get_snapshot(self, tenant_id: str, min_version: CatalogVersion) -> CatalogSnapshot:
        """Return a snapshot at `min_version` or later, from the current analyzer. Its features may be stale."""
        analyzer_version = await self._analyzer_versions.get_version()
        now = time.monotonic()
        is_busy = now - self._last_request_times.get(tenant_id, -inf) < IDLE_THRESHOLD_SECONDS
        self._last_request_times[tenant_id] = now
        snapshot = self._snapshots.get(tenant_id)
        if not (snapshot and _is_current(snapshot, min_version, analyzer_version)):
            # Shielded, so that the work is not lost if this request times out on a large catalog.
            snapshot = await asyncio.shield(self._sync_snapshot(tenant_id, min_version, analyzer_version, is_busy))
        if snapshot.has_stale_features and tenant_id not in self._refresh_tasks:
            self._refresh_tasks[tenant_id] = asyncio.create_task(self._run_refresh_loop(tenant_id))
        return snapshot

    async def get_complete_snapshot(self, tenant_id: str, min_version: CatalogVersion) -> CatalogSnapshot:
        """Return a snapshot in which every available embedding is projected. It can be slow, so it is for jobs."""
        return await self._update_features(tenant_id, await self._sync_snapshot(tenant_id, min_version))

    async def _sync_snapshot(
        self, tenant_id: str, min_version: CatalogVersion, analyzer_version: str | None = None, is_busy: bool = False
    ) -> CatalogSnapshot:
        async with self._locks[tenant_id]:
            while not (
                (snapshot := self._snapshots.get(tenant_id)) and _is_current(snapshot, min_version, analyzer_version)
            ):
                try:
                    self._snapshots[tenant_id] = await self._build_snapshot(tenant_id, snapshot, min_version, is_busy)
                except EncoderChangedError:
                    continue
                analyzer_version = None  # the new snapshot's analyzer is at least as recent
            return snapshot

    async def _build_snapshot(
        self, tenant_id: str, previous: CatalogSnapshot | None, min_version: CatalogVersion, is_busy: bool
    ) -> CatalogSnapshot:
        table_update = self._fetch_changes(tenant_id, previous.recipes if previous else RecipeTable())
        if previous and previous.version.models >= min_version.models:
            models = previous.models
            recipes = await table_update
        else:
            models, recipes = await asyncio.gather(self._database.read(load_models, tenant_id), table_update)
        if needs_blocking_refit(models.projection, recipes):
            models = await self._refit_projection(tenant_id, recipes, models.projection)
        # With the same basis, the projection in memory has newer features than the stored one.
        projection = previous.projection if previous and previous.projection == models.projection else models.projection
        if projection is None:
            return CatalogSnapshot(recipes, models, None, previous)
        if projection.encoder != recipes.encoder:
            raise EncoderChangedError(
                f"Another replica has fitted a basis for encoder={projection.encoder!r}, not {recipes.encoder!r}."
            )
        projector = FeatureProjector(self._recipes_client, tenant_id, recipes)
        if recipes.has_pending_embeddings and (
            is_busy or len(projector.find_stale_rows(projection)) > VECTOR_BATCH_SIZE
        ):
            projection = await projector.pad_projection(projection)
        else:
            projection = await projector.update_projection(projection)
        return CatalogSnapshot(recipes, models, projection, previous)

    async def _run_refresh_loop(self, tenant_id: str) -> None:
        try:
            while (snapshot := self._snapshots[tenant_id]).has_stale_features:
                start_time = time.monotonic()
                await self._refresh_features(tenant_id, snapshot)
                duration = time.monotonic() - start_time
                await asyncio.sleep(max(MIN_REFRESH_INTERVAL_SECONDS, REFRESH_BACKOFF_FACTOR * duration))
        except Exception as error:
            is_unexpected = not isinstance(error, ApplicationError)
            logger.warning("Refreshing the features of tenant %s failed. %s", tenant_id, error, exc_info=is_unexpected)
            await asyncio.sleep(MIN_REFRESH_INTERVAL_SECONDS)  # the next request after this delay restarts the loop
        finally:
            del self._refresh_tasks[tenant_id]

    async def _refresh_features(self, tenant_id: str, snapshot: CatalogSnapshot) -> None:
        if needs_refit(snapshot.projection, snapshot.recipes):
            models = await self._refit_projection(tenant_id, snapshot.recipes, snapshot.projection)
            await self._sync_snapshot(tenant_id, CatalogVersion(models=models.revision))
            return
        refreshed = await self._update_features(tenant_id, snapshot)
        await refreshed.get_quiz_engine("adaptive")  # built before publication, so that no request waits for it
        async with self._locks[tenant_id]:
            latest = self._snapshots[tenant_id]
            if (
                refreshed.projection
                and latest.projection == refreshed.projection
                and latest.max_projected_revision < refreshed.max_projected_revision
            ):
                projector = FeatureProjector(self._recipes_client, tenant_id, latest.recipes)
                projection = await projector.pad_projection(refreshed.projection)
                self._snapshots[tenant_id] = CatalogSnapshot(
                    latest.recipes, latest.models, projection, latest, refreshed
                )

    async def _refit_projection(
        self, tenant_id: str, recipes: RecipeTable, previous: CatalogProjection | None
    ) -> TrainedModels:
        projection = await FeatureProjector(self._recipes_client, tenant_id, recipes).fit_projection()
        return await self._database.write(compare_and_set_projection, tenant_id, projection, previous)

    async def _update_features(self, tenant_id: str, snapshot: CatalogSnapshot) -> CatalogSnapshot:
        projector = FeatureProjector(self._recipes_client, tenant_id, snapshot.recipes)
        projection = snapshot.projection and await projector.update_projection(snapshot.projection)
        return CatalogSnapshot(snapshot.recipes, snapshot.models, projection, snapshot)

    async def _fetch_changes(self, tenant_id: str, recipes: RecipeTable) -> RecipeTable:
        """Return `recipes` with all later changes applied. Each page is parsed while the next one is fetched."""
        parse_tasks: list[asyncio.Task[list[CatalogEntry]]] = []
        revision = recipes.revision
        has_more = True
        while has_more:
            page = await self._recipes_client.fetch_catalog_changes(tenant_id, revision)
            if (page.encoder, page.analyzer_version) != (recipes.encoder, recipes.analyzer_version):
                recipes = RecipeTable(page.encoder, page.analyzer_version)
                if revision:  # every recipe's embeddings or attributes have changed, so restart from the first page
                    parse_tasks = []
                    revision = 0
                    continue
            parse_tasks.append(asyncio.create_task(_parse_entries(page.entries)))
            revision = page.revision
            has_more = page.has_more
        changes = [entry for task in parse_tasks for entry in await task]
        is_costly = len(recipes) + CHANGE_COST * len(changes) > MAX_INLINE_UPDATE_COST
        return await run_in_thread_if(is_costly, recipes.apply_changes, changes, page)


def _is_current(snapshot: CatalogSnapshot, min_version: CatalogVersion, analyzer_version: str | None) -> bool:
    return snapshot.version.is_at_least(min_version) and analyzer_version in (None, snapshot.recipes.analyzer_version)


async def _parse_entries(entries: Iterator[CatalogEntry]) -> list[CatalogEntry]:
    parsed_entries = list(islice(entries, MAX_INLINE_PARSE_ENTRIES))
    if len(parsed_entries) == MAX_INLINE_PARSE_ENTRIES:
        await asyncio.to_thread(parsed_entries.extend, entries)
    return parsed_entries
