"""The operations behind the replication routes."""

from sqlalchemy import Connection

from plateclick_common import revisions
from plateclick_common.database import Database
from plateclick_common.messages.catalog import AnalyzerStatus, VectorRequest
from plateclick_common.messages.users import UserChanges
from plateclick_common.web.auth import Caller
from plateclick_recipes.analysis.analyzer import RecipeAnalyzer
from plateclick_recipes.analysis.provider import AnalyzerProvider
from plateclick_recipes.catalog.vectors import read_vectors
from plateclick_recipes.events.repository import read_event_array
from plateclick_recipes.replication.changes import ChangePageRequest, read_change_page, read_small_change_pages
from plateclick_recipes.users.repository import get_user, upsert_settings


class ReplicationService:
    def __init__(self, database: Database, analyzer_provider: AnalyzerProvider) -> None:
        self._database = database
        self._analyzer_provider = analyzer_provider

    def get_analyzer_status(self) -> AnalyzerStatus:
        provider = self._analyzer_provider
        return AnalyzerStatus(version=provider.get_analyzer().version, is_reloadable=provider.is_reloadable)

    async def get_catalog_changes(self, tenant_id: str, since_revision: int) -> bytes:
        """Return a serialized CatalogChanges. A small page is read batched, as requests wait for it after an edit."""
        request = ChangePageRequest(tenant_id, since_revision, self._analyzer_provider.get_analyzer())
        small_page = await self._database.read_batched(read_small_change_pages, request)
        return small_page or await self._database.read(read_change_page, request)

    async def get_vectors(self, tenant_id: str, request: VectorRequest) -> bytes:
        return await self._database.read(read_vectors, tenant_id, request.encoder, request.rows)

    async def get_user_changes(self, caller: Caller, user_id: str, since_revision: int) -> UserChanges:
        analyzer = self._analyzer_provider.get_analyzer()
        return await self._database.read(_read_user_changes, caller, user_id, since_revision, analyzer)

    async def create_user(self, caller: Caller, user_id: str) -> UserChanges:
        """Create the user unless it exists, and return its settings and all of its events."""
        return await self._database.write_batched(_create_user, caller, user_id, self._analyzer_provider.get_analyzer())


def _create_user(connection: Connection, caller: Caller, user_id: str, analyzer: RecipeAnalyzer) -> UserChanges:
    upsert_settings(connection, caller, user_id, lambda _: {})
    return _read_user_changes(connection, caller, user_id, 0, analyzer)


def _read_user_changes(
    connection: Connection, caller: Caller, user_id: str, since_revision: int, analyzer: RecipeAnalyzer
) -> UserChanges:
    record = get_user(connection, caller, user_id)
    user = record.to_user()
    # The taxonomy may have changed an avoided food's canonical name since the settings were stored.
    current_food_names = filter(None, map(analyzer.taxonomy.find_food, user.avoided_foods))
    user.avoided_foods = list(dict.fromkeys([*user.avoided_foods, *current_food_names]))
    return UserChanges(
        user=user,
        analyzer_version=analyzer.version,
        revision=revisions.read_revisions(connection, caller.tenant_id, user_id).user_revision,
        event_count=record.event_count,
        events=read_event_array(connection, record.incarnation, since_revision) if record.event_count else b"",
    )
