"""Applies Ueda's method to a tenant's catalog and a user's stored events."""

import asyncio
import sys
from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
from pydantic import ValidationError
from sqlalchemy import Connection, select

from plateclick_client.schemas.errors import format_field_errors, to_field_errors
from plateclick_client.schemas.events import EVENT_TYPES, IngredientPreferences
from plateclick_common import revisions
from plateclick_common.database import Database, utc_now
from plateclick_common.errors import ConfigurationError
from plateclick_common.messages.catalog import parse_food_names
from plateclick_common.messages.events import EVENT_DTYPE, UedaScores
from plateclick_common.settings import Settings
from plateclick_common.ueda import REPEAT_DAYS
from plateclick_common.web.auth import Caller
from plateclick_recipes.events.repository import read_event_array
from plateclick_recipes.tables import recipes
from plateclick_recipes.ueda.scorer import UedaConfig, UedaEvent, UedaPreferences, UedaScorer
from plateclick_recipes.users.repository import get_user

IS_COOKED_BY_EVENT_TYPE = {"viewed": False, "cooked": True, "ordered": True}
"""Events of other types are ignored."""
TIME_ZONE_MARGIN_DAYS = 2
SECONDS_PER_DAY = 86_400
READ_BATCH_SIZE = 10_000

type RecipeFoods = tuple[str, ...]


@dataclass(frozen=True)
class _CatalogIndex:
    """A scorer for a tenant's active recipes, as of a catalog revision."""

    revision: int
    foods_by_row: dict[int, RecipeFoods]
    scorer_rows: dict[int, int]
    """Maps each catalog row to its row in `scorer`, which has no deleted recipes."""
    scorer: UedaScorer


class _FoodsChange(NamedTuple):
    revision: int
    row: int
    foods: RecipeFoods | None
    """None if the recipe is deleted."""


class UedaService:
    def __init__(self, settings: Settings, database: Database) -> None:
        try:
            self._config = UedaConfig.model_validate(settings.ueda)
        except ValidationError as error:
            field_errors = format_field_errors(to_field_errors(error.errors()))
            raise ConfigurationError(f"PLATECLICK_UEDA is invalid. {field_errors}") from error
        self._database = database
        self._empty_index = self._build_index(0, {})
        self._indexes: dict[str, _CatalogIndex] = {}
        self._index_locks: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def get_ingredient_preferences(self, caller: Caller, user_id: str) -> IngredientPreferences:
        _, preferences = await self._extract_preferences(caller, user_id)
        return IngredientPreferences(
            favourites=dict(preferences.favorites),
            dislikes=dict(preferences.dislikes),
            never_cooked=sorted(preferences.never_cooked),
        )

    async def score_recipes(self, caller: Caller, user_id: str, avoid_repeats: bool) -> UedaScores:
        """Return a score for each catalog row. The repeat penalty applies only if `avoid_repeats` is set."""
        index, preferences = await self._extract_preferences(caller, user_id)
        if not avoid_repeats:
            preferences = replace(preferences, recency_weights={})
        scores = np.zeros(max(index.scorer_rows, default=-1) + 1, "<f4")
        scores[list(index.scorer_rows)] = index.scorer.score_recipes(preferences)
        return UedaScores(scores=scores.tobytes(), favorites=list(preferences.favorites))

    async def _extract_preferences(self, caller: Caller, user_id: str) -> tuple[_CatalogIndex, UedaPreferences]:
        window_days = max(self._config.period_days, REPEAT_DAYS) + TIME_ZONE_MARGIN_DAYS
        min_time = utc_now().timestamp() - window_days * SECONDS_PER_DAY
        revision, time_zone, event_array = await self._database.read(_read_user_history, caller, user_id, min_time)
        index = await self._get_index(caller.tenant_id, revision)
        events = (
            UedaEvent(index.scorer_rows[row], is_cooked, datetime.fromtimestamp(time, UTC))
            for row, kind, time in np.frombuffer(event_array, EVENT_DTYPE).tolist()
            if row in index.scorer_rows and (is_cooked := IS_COOKED_BY_EVENT_TYPE.get(EVENT_TYPES[kind])) is not None
        )
        return index, await asyncio.to_thread(index.scorer.extract_preferences, events, utc_now(), ZoneInfo(time_zone))

    async def _get_index(self, tenant_id: str, min_revision: int) -> _CatalogIndex:
        async with self._index_locks[tenant_id]:
            index = self._indexes.get(tenant_id, self._empty_index)
            if index.revision < min_revision:
                index = await self._update_index(tenant_id, index, min_revision)
                self._indexes[tenant_id] = index
            return index

    async def _update_index(self, tenant_id: str, index: _CatalogIndex, min_revision: int) -> _CatalogIndex:
        """Return `index` with the catalog's later changes. The scorer is rebuilt only if any recipe's foods differ."""
        foods_by_row = dict(index.foods_by_row)
        revision = index.revision
        while changes := await self._database.read(_read_foods_changes, tenant_id, revision):
            for change in changes:
                if change.foods is None:
                    foods_by_row.pop(change.row, None)
                else:
                    foods_by_row[change.row] = change.foods
            revision = changes[-1].revision
        revision = max(revision, min_revision)
        if foods_by_row == index.foods_by_row:
            return replace(index, revision=revision)
        return await asyncio.to_thread(self._build_index, revision, foods_by_row)

    def _build_index(self, revision: int, foods_by_row: dict[int, RecipeFoods]) -> _CatalogIndex:
        scorer_rows = {catalog_row: scorer_row for scorer_row, catalog_row in enumerate(foods_by_row)}
        return _CatalogIndex(revision, foods_by_row, scorer_rows, UedaScorer(list(foods_by_row.values()), self._config))


def _read_user_history(connection: Connection, caller: Caller, user_id: str, min_time: float) -> tuple[int, str, bytes]:
    """Return the catalog's revision, the user's time zone, and the array of the user's events from `min_time` on."""
    user = get_user(connection, caller, user_id).to_user()
    revision = revisions.read_revisions(connection, caller.tenant_id).version.catalog
    return revision, user.timezone, read_event_array(connection, user.incarnation, min_time=min_time)


def _read_foods_changes(connection: Connection, tenant_id: str, since_revision: int) -> list[_FoodsChange]:
    query = (
        select(recipes.c.revision, recipes.c.row, recipes.c.deleted, recipes.c.attributes_json)
        .where(recipes.c.tenant_id == tenant_id, recipes.c.revision > since_revision)
        .order_by(recipes.c.revision)
        .limit(READ_BATCH_SIZE)
    )
    # The names are interned because the index keeps them, and each occurs in many recipes.
    return [
        _FoodsChange(revision, row, None if deleted else tuple(map(sys.intern, parse_food_names(attributes_json))))
        for revision, row, deleted, attributes_json in connection.execute(query)
    ]
