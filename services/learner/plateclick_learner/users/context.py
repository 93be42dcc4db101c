"""UserContext, which is how every request handler sees a user, and its loader."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from plateclick_client.schemas.quizzes import EngineName
from plateclick_client.schemas.users import User
from plateclick_common.cache.base import Cache
from plateclick_common.clients.recipes import RecipesClient
from plateclick_common.concurrency import yield_to_event_loop
from plateclick_common.database import Database
from plateclick_common.web.auth import Caller
from plateclick_learner.algorithms.arrays import Floats, Rows
from plateclick_learner.algorithms.quiz.base import QuizEngine
from plateclick_learner.algorithms.ranking.interactions import EventCode, Interactions
from plateclick_learner.catalog.filters import CandidateFilter, build_dislike_filters, build_restriction_filters
from plateclick_learner.catalog.snapshot import CatalogSnapshot
from plateclick_learner.catalog.snapshot_cache import SnapshotCache
from plateclick_learner.users.answers import AnswerHistory, QuizRound, load_answer_histories
from plateclick_learner.users.cache import UserCache
from plateclick_learner.users.engine_state import EngineStateCache


@dataclass(frozen=True)
class UserContext:
    """A user's settings, events and quiz answers, with the catalog snapshot that their rows refer to."""

    user: User
    snapshot: CatalogSnapshot
    interactions: Interactions
    disliked_rows: Rows
    answers: Sequence[QuizRound]
    """The answered rounds of the user's quizzes, oldest first."""
    engine_name: EngineName
    _state_cache: EngineStateCache

    @property
    def has_feedback(self) -> bool:
        """Whether the user has any answer, or any event other than an impression."""
        return bool(self.answers) or bool((self.interactions.codes != EventCode.SHOWN).any())

    @cached_property
    def consumed_rows(self) -> Rows:
        """The recipes that the user has cooked or ordered, oldest first, with repeats."""
        meals = self.interactions.filter(self.interactions.is_meal)
        return meals.rows[np.argsort(meals.timestamps, kind="stable")]

    @cached_property
    def restriction_filters(self) -> list[CandidateFilter]:
        return build_restriction_filters(self.snapshot.recipes, self.user)

    def build_filters(self, exclude_cooked: bool = False) -> list[CandidateFilter]:
        """Return the filters for the user's dietary restrictions and dislikes."""
        recipes = self.snapshot.recipes
        filters = self.restriction_filters + build_dislike_filters(recipes, self.user.id, self.disliked_rows)
        if exclude_cooked:
            filters.append(CandidateFilter(~recipes.build_row_mask(self.consumed_rows), "cooked", user_id=self.user.id))
        return filters

    async def load_engine_state(self, engine_name: EngineName | None = None) -> tuple[QuizEngine[Any], Any]:
        """Return a quiz engine, by default the context's, and its state after the user's answers."""
        return await self._state_cache.load_state(
            self.user.incarnation, self.snapshot, engine_name or self.engine_name, self.answers
        )

    async def predict_quiz_scores(self) -> Floats:
        engine, state = await self.load_engine_state()
        # Concurrent requests then read the feature matrix back to back, while it is in the CPU cache. Without these
        # yields and those in `build_feed`, a feed costs about 20% more CPU time (32 connections, 10,000 recipes).
        await yield_to_event_loop()
        scores = engine.predict_scores(state)
        await yield_to_event_loop()
        return scores


class UserContextLoader:
    def __init__(
        self, database: Database, recipes_client: RecipesClient, snapshot_cache: SnapshotCache, cache: Cache
    ) -> None:
        self._database = database
        self._snapshot_cache = snapshot_cache
        self._user_cache = UserCache(recipes_client)
        self._state_cache = EngineStateCache(cache)

    async def load_context(self, caller: Caller, user_id: str) -> UserContext:
        return await self.build_context(caller, await self._load_history(caller, user_id))

    async def load_group_contexts(self, caller: Caller, user_ids: Sequence[str]) -> list[UserContext]:
        """Return a context for each of `user_ids`, all with the same snapshot."""
        histories = await asyncio.gather(*(self._load_history(caller, user_id) for user_id in user_ids))
        snapshot = await self._snapshot_cache.get_snapshot(caller.tenant_id, histories[0].revisions.version)
        return [await self.build_context(caller, history, snapshot) for history in histories]

    async def build_context(
        self, caller: Caller, history: AnswerHistory, snapshot: CatalogSnapshot | None = None
    ) -> UserContext:
        """Return a context whose user and default `snapshot` are at least as recent as `history.revisions`."""
        snapshot = snapshot or await self._snapshot_cache.get_snapshot(caller.tenant_id, history.revisions.version)
        recipes = snapshot.recipes
        entry = await self._user_cache.get_user(caller, history.user_id, history.revisions, recipes.analyzer_version)
        await recipes.precompute_masks("contains", entry.user.avoided_foods)
        interactions = entry.interactions
        disliked_rows = entry.disliked_rows
        if len(interactions):  # an event may refer to a recipe that is newer than the snapshot
            interactions = interactions.filter(interactions.rows < len(recipes))
            disliked_rows = disliked_rows[disliked_rows < len(recipes)]
        answers = history.list_answers()
        return UserContext(
            entry.user, snapshot, interactions, disliked_rows, answers, history.engine_name, self._state_cache
        )

    async def load_history_or_create_user(self, caller: Caller, user_id: str) -> AnswerHistory:
        """Return the user's history. If there is no such user and `caller` has an API key, create the user first."""
        history = await self._load_history(caller, user_id)
        if history.revisions.incarnation is None and caller.user_id is None:
            await self._user_cache.create_user(caller, user_id)
            history = await self._load_history(caller, user_id)
        return history

    async def evict_user(self, incarnation: str) -> None:
        self._user_cache.evict_user(incarnation)
        await self._state_cache.delete_states(incarnation)

    async def _load_history(self, caller: Caller, user_id: str) -> AnswerHistory:
        return await self._database.read_batched(load_answer_histories, (caller.tenant_id, user_id))
