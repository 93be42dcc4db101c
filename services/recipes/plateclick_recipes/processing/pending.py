"""SQL queries for recipes with a pending download, analysis or embedding. Each is an index range scan."""

from collections.abc import Iterator
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, func, select

from plateclick_recipes.catalog.records import RecipeRecord
from plateclick_recipes.catalog.repository import SELECT_RECORDS, fetch_records
from plateclick_recipes.tables import recipes


class PendingWork(NamedTuple):
    """The recipes of `tenant_id` that satisfy `condition`."""

    tenant_id: str
    condition: ColumnElement[bool]


def find_pending_embeddings(connection: Connection, encoder: str) -> list[PendingWork]:
    """Return new and edited recipes first, and then those that were embedded by an encoder other than `encoder`."""
    return [
        *_group_by_tenant(connection, recipes.c.embedded_with.is_(None)),
        *_find_outdated(connection, recipes.c.embedded_with, encoder),
    ]


def find_pending_analyses(connection: Connection, analyzer_version: str) -> list[PendingWork]:
    return list(_find_outdated(connection, recipes.c.analyzer_version, analyzer_version))


def find_pending_downloads(connection: Connection) -> list[PendingWork]:
    return list(_group_by_tenant(connection, recipes.c.photo_pending))


def fetch_batch(connection: Connection, work: PendingWork, batch_size: int) -> list[RecipeRecord]:
    query = SELECT_RECORDS.where(recipes.c.tenant_id == work.tenant_id, work.condition)
    return fetch_records(connection, query.limit(batch_size))


def _find_outdated(
    connection: Connection, version_column: ColumnElement[str], current_version: str
) -> Iterator[PendingWork]:
    for version in _iter_distinct_values(connection, version_column):
        if version != current_version:
            yield from _group_by_tenant(connection, version_column == version)


def _group_by_tenant(connection: Connection, condition: ColumnElement[bool]) -> Iterator[PendingWork]:
    for tenant_id in _iter_distinct_values(connection, recipes.c.tenant_id, condition):
        yield PendingWork(tenant_id, condition)


def _iter_distinct_values(
    connection: Connection, column: ColumnElement[str], *conditions: ColumnElement[bool]
) -> Iterator[str]:
    """A loose index scan: one seek for each non-empty value of `column`, where SELECT DISTINCT would read every row."""
    value: str | None = ""
    while value := connection.scalar(select(func.min(column)).where(*conditions, column > value)):
        yield value
