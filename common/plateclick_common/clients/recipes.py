"""The typed client of the recipes service."""

from collections.abc import Mapping
from urllib.parse import urlencode

from pydantic import TypeAdapter

from plateclick_client.schemas.base import quote_path_segment
from plateclick_client.schemas.events import Event
from plateclick_client.schemas.users import Merge, User, UserSettings
from plateclick_common.clients.base import READINESS_TIMEOUT_SECONDS, ServiceClient
from plateclick_common.clients.transports import TransportResponse
from plateclick_common.errors import ConflictError, EncoderChangedError
from plateclick_common.messages.catalog import (
    AnalyzerStatus,
    CatalogChanges,
    FoodNames,
    SearchRequest,
    SearchResponse,
    VectorRequest,
)
from plateclick_common.messages.events import EventHistoryPage, UedaScores
from plateclick_common.messages.users import UserChanges
from plateclick_common.web.auth import Caller

_EVENT_LIST = TypeAdapter(list[Event])


class RecipesClient(ServiceClient):
    service_name = "recipes"

    async def get_user(self, caller: Caller, user_id: str) -> User:
        return User.model_validate_json(await self.fetch_body("GET", _build_user_path("/v1", user_id), caller))

    async def get_or_create_user(self, caller: Caller, user_id: str) -> User:
        body = await self.fetch_body("PUT", _build_user_path("/v1", user_id), caller, UserSettings())
        return User.model_validate_json(body)

    async def fetch_user_changes(self, caller: Caller, user_id: str, since_revision: int) -> UserChanges:
        """Return the user's settings, and the events that were recorded after `since_revision`."""
        target = f"{_build_user_path('/internal', user_id)}?since={since_revision}"
        return UserChanges.model_validate_json(await self.fetch_body("GET", target, caller))

    async def create_user(self, caller: Caller, user_id: str) -> UserChanges:
        """Create the user unless it exists, and return its settings and all of its events."""
        body = await self.fetch_body("PUT", _build_user_path("/internal", user_id), caller)
        return UserChanges.model_validate_json(body)

    async def merge_user(self, caller: Caller, user_id: str, merge: Merge) -> User:
        body = await self.fetch_body("POST", f"{_build_user_path('/internal', user_id)}/merges", caller, merge)
        return User.model_validate_json(body)

    async def erase_user(self, tenant_id: str, incarnation: str) -> None:
        await self.fetch_body("DELETE", f"/internal/incarnations/{incarnation}", Caller(tenant_id=tenant_id))

    async def export_events(self, tenant_id: str, incarnation: str) -> list[Event]:
        target = f"/internal/incarnations/{incarnation}/events"
        return _EVENT_LIST.validate_json(await self.fetch_body("GET", target, Caller(tenant_id=tenant_id)))

    async def fetch_event_histories(self, tenant_id: str, cursor: str) -> EventHistoryPage:
        """Return a page of the tenant's events, grouped by user. `cursor` is empty for the first page."""
        target = f"/internal/histories?{urlencode({'after': cursor})}"
        return EventHistoryPage.model_validate_json(await self.fetch_body("GET", target, Caller(tenant_id=tenant_id)))

    async def fetch_ueda_scores(self, caller: Caller, user_id: str, avoid_repeats: bool) -> UedaScores:
        target = f"{_build_user_path('/internal', user_id)}/ueda?avoid_repeats={avoid_repeats}"
        return UedaScores.model_validate_json(await self.fetch_body("GET", target, caller))

    async def fetch_analyzer_status(self) -> AnalyzerStatus:
        body = await self.fetch_body("GET", "/internal/analyzer", timeout_seconds=READINESS_TIMEOUT_SECONDS)
        return AnalyzerStatus.model_validate_json(body)

    async def fetch_catalog_changes(self, tenant_id: str, since_revision: int) -> CatalogChanges:
        """Return a page of the recipes that changed after `since_revision`."""
        target = f"/internal/catalog/changes?since={since_revision}"
        return CatalogChanges.from_bytes(await self.fetch_body("GET", target, Caller(tenant_id=tenant_id)))

    async def fetch_vectors(self, tenant_id: str, request: VectorRequest) -> bytes:
        """Return the vectors of `request.rows`, or raise EncoderChangedError if `request.encoder` is not active."""
        try:
            return await self.fetch_body("POST", "/internal/catalog/vectors", Caller(tenant_id=tenant_id), request)
        except ConflictError as error:
            raise EncoderChangedError(error.detail) from error

    async def encode_search_query(self, tenant_id: str, request: SearchRequest) -> SearchResponse:
        body = await self.fetch_body("POST", "/internal/catalog/queries", Caller(tenant_id=tenant_id), request)
        return SearchResponse.model_validate_json(body)

    async def resolve_pantry_foods(self, caller: Caller, names: list[str]) -> list[str]:
        """Return the canonical names of the foods in `names`, without staples."""
        body = await self.fetch_body("POST", "/internal/pantries", caller, FoodNames(names=names))
        return FoodNames.model_validate_json(body).names

    async def send_upload_part(self, query_string: str, headers: Mapping[str, str], part: bytes) -> TransportResponse:
        """Store one part of an import's file. `query_string` has the import's options, which the service validates."""
        return await self.send_request("PUT", f"/internal/uploads?{query_string}", headers, part)


def _build_user_path(prefix: str, user_id: str) -> str:
    return f"{prefix}/users/{quote_path_segment(user_id)}"
