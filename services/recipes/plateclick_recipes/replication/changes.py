"""Reads pages of catalog changes, serialized as CatalogChanges."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import Connection, Integer, bindparam, select

from plateclick_common import revisions
from plateclick_common.database import CompiledStatement
from plateclick_common.messages.catalog import CatalogChanges, CatalogEntry
from plateclick_recipes.analysis.analyzer import RecipeAnalyzer
from plateclick_recipes.catalog.records import analyze_records
from plateclick_recipes.catalog.repository import find_recipes
from plateclick_recipes.catalog.vectors import get_active_encoder, has_unembedded_recipes
from plateclick_recipes.tables import recipes, vectors

CHANGE_PAGE_SIZE = 5_000
"""The maximum number of entries in a page."""
SMALL_PAGE_THRESHOLD = 100
"""A page with fewer changes than this is small enough for a batched read, which may run on the event loop."""

_MATCHES_RECIPE_VECTORS = (
    (vectors.c.tenant_id == recipes.c.tenant_id)
    & (vectors.c.encoder == bindparam("encoder"))
    & (vectors.c.row == recipes.c.row)
)
_SELECT_CHANGES = CompiledStatement(
    select(
        recipes.c.id,
        recipes.c.row,
        recipes.c.revision,
        recipes.c.deleted,
        recipes.c.photo,
        recipes.c.photo_flag,
        recipes.c.analyzer_version,
        recipes.c.attributes_json,
        vectors.c.revision.label("vector_revision"),
        vectors.c.has_photo.label("has_photo_vector"),
    )
    .outerjoin(vectors, _MATCHES_RECIPE_VECTORS)
    .where(recipes.c.tenant_id == bindparam("tenant_id"), recipes.c.revision > bindparam("since_revision"))
    .order_by(recipes.c.revision)
    .limit(bindparam("limit", type_=Integer))
)


class ChangePageRequest(NamedTuple):
    tenant_id: str
    since_revision: int
    analyzer: RecipeAnalyzer


def read_change_page(connection: Connection, request: ChangePageRequest) -> bytes:
    """Return the changes after `request.since_revision`. Recipes from another analyzer version are reanalyzed."""
    latest_revision = revisions.read_revisions(connection, request.tenant_id).version.catalog
    encoder, changes = _fetch_changes(connection, request)
    return _serialize_page(connection, request, latest_revision, encoder, changes)


def read_small_change_pages(connection: Connection, requests: list[ChangePageRequest]) -> list[bytes | None]:
    """Return the page for each of `requests`, or None for a page that is large or needs reanalysis."""
    return [_read_small_change_page(connection, request) for request in requests]


def _read_small_change_page(connection: Connection, request: ChangePageRequest) -> bytes | None:
    latest_revision = revisions.read_revisions(connection, request.tenant_id).version.catalog
    if latest_revision - request.since_revision >= SMALL_PAGE_THRESHOLD:
        return None
    encoder, changes = _fetch_changes(connection, request)
    if _list_stale_ids(changes, request.analyzer):
        return None
    return _serialize_page(connection, request, latest_revision, encoder, changes)


def _fetch_changes(connection: Connection, request: ChangePageRequest) -> tuple[str, list[Any]]:
    """Return the tenant's active encoder, and a page of the rows of _SELECT_CHANGES."""
    encoder = get_active_encoder(connection, request.tenant_id)
    changes = _SELECT_CHANGES.fetch_all(
        connection,
        tenant_id=request.tenant_id,
        encoder=encoder,
        since_revision=request.since_revision,
        limit=CHANGE_PAGE_SIZE,
    )
    return encoder, changes


def _serialize_page(
    connection: Connection, request: ChangePageRequest, latest_revision: int, encoder: str, changes: Sequence[Any]
) -> bytes:
    reanalyzed_attributes = _reanalyze_stale(connection, request, changes)
    entries = (
        CatalogEntry(
            row=change.row,
            revision=change.revision,
            deleted=change.deleted,
            photo=change.photo,
            photo_flagged=change.photo_flag is not None,
            vector_revision=change.vector_revision or 0,
            has_photo_vector=bool(change.has_photo_vector),
            attributes=msgspec.Raw(reanalyzed_attributes.get(change.id, change.attributes_json)),
        )
        for change in changes
    )
    has_more = len(changes) == CHANGE_PAGE_SIZE
    return CatalogChanges(
        entries=entries,
        revision=changes[-1].revision if has_more else latest_revision,
        has_more=has_more,
        encoder=encoder,
        analyzer_version=request.analyzer.version,
        is_embedding=has_unembedded_recipes(connection, request.tenant_id),
    ).to_bytes()


def _reanalyze_stale(connection: Connection, request: ChangePageRequest, changes: Sequence[Any]) -> dict[str, str]:
    """Return the current attributes JSON, by recipe id, of those `changes` that another analyzer version produced."""
    stale_ids = _list_stale_ids(changes, request.analyzer)
    records = find_recipes(connection, request.tenant_id, stale_ids) if stale_ids else {}
    return {record.id: record.attributes_json for record in analyze_records(records.values(), request.analyzer)}


def _list_stale_ids(changes: Sequence[Any], analyzer: RecipeAnalyzer) -> list[str]:
    return [change.id for change in changes if change.analyzer_version != analyzer.version]
