"""The `train` job and its schedule."""

import asyncio
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from plateclick_common import revisions
from plateclick_common.clients.recipes import RecipesClient
from plateclick_common.database import Database, utc_now
from plateclick_common.errors import ConflictError
from plateclick_common.messages.events import EVENT_DTYPE
from plateclick_common.tasks.background import BackgroundTask, TaskNotifier
from plateclick_common.tasks.jobs import JobQueue, ProgressReporter
from plateclick_learner.algorithms.quiz.population import PopulationModel, fit_population_model
from plateclick_learner.algorithms.ranking.collaborative import fit_collaborative_model
from plateclick_learner.algorithms.ranking.interactions import EventCode, Interactions
from plateclick_learner.catalog.model_repository import list_tenants_with_models, save_training_results
from plateclick_learner.catalog.snapshot import CatalogSnapshot
from plateclick_learner.catalog.snapshot_cache import SnapshotCache
from plateclick_learner.users.answers import QuizRound, build_observations, load_recent_answers

MAX_TRAINING_USERS = 2_000
"""The population model is fitted to the answers of at most this many of the most recent users."""
MIN_EMBEDDED_FRACTION = 0.9
"""Training fails if a smaller fraction of the recipes in those answers is embedded."""
MAX_SCHEDULE_POLL_INTERVAL_SECONDS = 60


class TrainingService:
    def __init__(
        self,
        database: Database,
        recipes_client: RecipesClient,
        snapshot_cache: SnapshotCache,
        interval_seconds: float,
        notify: TaskNotifier,
    ) -> None:
        """An `interval_seconds` of zero disables scheduled training."""
        self._database = database
        self._recipes_client = recipes_client
        self._snapshot_cache = snapshot_cache
        self._interval_seconds = interval_seconds
        self.job_queue = JobQueue(database, {"train": self._train_models}, notify)
        self.tasks = [self.job_queue.task]
        if interval_seconds:
            poll_interval = min(interval_seconds, MAX_SCHEDULE_POLL_INTERVAL_SECONDS)
            self.tasks.append(
                BackgroundTask("schedule training", self._enqueue_scheduled_jobs, poll_interval_seconds=poll_interval)
            )

    async def _train_models(self, tenant_id: str, report_progress: ProgressReporter) -> None:
        """Fit both models without a warm start, so that nothing learned from an erased user is retained."""
        user_indices, interactions = await self._fetch_interactions(tenant_id)
        answers_by_user = await self._database.read(load_recent_answers, tenant_id, MAX_TRAINING_USERS)
        await report_progress(0.3)
        # The revision is read last, so that the snapshot has every recipe that the events and answers refer to.
        revision_state = await self._database.read(revisions.read_revisions, tenant_id)
        snapshot = await self._snapshot_cache.get_complete_snapshot(tenant_id, revision_state.version)
        _require_embedded_recipes(snapshot, answers_by_user)
        population_model = await asyncio.to_thread(_fit_population_model, snapshot, answers_by_user)
        await report_progress(0.6)
        collaborative_model = None
        if len(interactions):
            collaborative_model = await asyncio.to_thread(
                fit_collaborative_model, snapshot.recipes.ids, snapshot.features, user_indices, interactions, utc_now()
            )
        await self._database.write(save_training_results, tenant_id, population_model, collaborative_model)

    async def _fetch_interactions(self, tenant_id: str) -> tuple[NDArray[np.int32], Interactions]:
        """Return the user index of each of the tenant's events other than impressions, and those events."""
        event_pages = []
        user_index_pages = []
        user_count = 0
        cursor: str | None = ""
        while cursor is not None:
            page = await self._recipes_client.fetch_event_histories(tenant_id, cursor)
            events = np.frombuffer(page.events, EVENT_DTYPE)
            user_indices = np.arange(user_count, user_count + len(page.event_counts), dtype=np.int32)
            is_feedback = events["kind"] != EventCode.SHOWN
            event_pages.append(events[is_feedback])
            user_index_pages.append(user_indices.repeat(page.event_counts)[is_feedback])
            user_count += len(page.event_counts)
            cursor = page.next_cursor
        return np.concatenate(user_index_pages), Interactions.from_array(np.concatenate(event_pages))

    async def _enqueue_scheduled_jobs(self) -> None:
        """Enqueue one job for each tenant in each wall-clock interval, regardless of server restarts."""
        idempotency_key = f"scheduled-{utc_now().timestamp() // self._interval_seconds}"
        for tenant_id in await self._database.read(list_tenants_with_models):
            await self.job_queue.enqueue_job(tenant_id, "train", idempotency_key=idempotency_key)


def _require_embedded_recipes(snapshot: CatalogSnapshot, answers_by_user: Sequence[Sequence[QuizRound]]) -> None:
    rated_ids = {recipe_id for answers in answers_by_user for answer in answers for recipe_id in answer.dishes}
    rows = snapshot.recipes.find_rows(rated_ids)
    if rows and (embedded_fraction := snapshot.is_embedded[rows].mean()) < MIN_EMBEDDED_FRACTION:
        raise ConflictError(
            f"The catalog is still being embedded: {embedded_fraction:.0%} of the recipes in quiz answers are ready, "
            f"and training needs {MIN_EMBEDDED_FRACTION:.0%}. The previous models were kept. Train again later."
        )


def _fit_population_model(
    snapshot: CatalogSnapshot, answers_by_user: Sequence[Sequence[QuizRound]]
) -> PopulationModel | None:
    observations_by_user = [build_observations(snapshot, answers) for answers in answers_by_user]
    return fit_population_model(snapshot.recipes.ids, snapshot.features, observations_by_user)
