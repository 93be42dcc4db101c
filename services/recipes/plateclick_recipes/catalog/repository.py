"""SQL queries and updates for recipes."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from itertools import batched
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Select, bindparam, delete, func, insert, select, update

from plateclick_client.schemas.recipes import RecipeQuery, UpsertOutcome
from plateclick_common import revisions
from plateclick_common.database import bulk_insert
from plateclick_recipes.catalog import sub_recipes
from plateclick_recipes.catalog.records import RecipeRecord
from plateclick_recipes.ingredients import normalize_text
from plateclick_recipes.tables import catalogs, recipes

type RecipeUpdate = Callable[[RecipeRecord | None], RecipeRecord | None]
"""Receives the stored record, if there is one, and returns its replacement, or None to skip the update."""
type UpdateResults = dict[str, tuple[UpsertOutcome, RecipeRecord]]
"""The outcome and the resulting record of each update that was not skipped, by recipe id."""

IS_ACTIVE = ~recipes.c.deleted
SELECT_RECORDS = select(*(recipes.c[field.name] for field in fields(RecipeRecord) if field.name in recipes.c))
_MATCHES_IDS = (recipes.c.tenant_id == bindparam("tenant_id")) & recipes.c.id.in_(bindparam("recipe_ids"))
_SELECT_RECORDS_BY_ID = SELECT_RECORDS.where(_MATCHES_IDS)
_SELECT_ROWS_BY_ID = select(recipes.c.id, recipes.c.row).where(_MATCHES_IDS)
_DELETE_BY_ID = delete(recipes).where(_MATCHES_IDS)


class RecipeCounts(NamedTuple):
    """The counts in CatalogStatus."""

    recipes: int
    with_photos: int
    flagged_photos: int
    with_unknown_lines: int
    waiting: int


def fetch_records(
    connection: Connection, query: Select[*tuple[Any, ...]], parameters: Mapping[str, object] | None = None
) -> list[RecipeRecord]:
    """Execute `query`, which must be derived from SELECT_RECORDS."""
    return [RecipeRecord(*row) for row in connection.execute(query, parameters)]


def find_recipes(connection: Connection, tenant_id: str, recipe_ids: Iterable[str]) -> dict[str, RecipeRecord]:
    """Return the records of those `recipe_ids` that exist, including tombstones, by id."""
    records = fetch_records(connection, _SELECT_RECORDS_BY_ID, {"tenant_id": tenant_id, "recipe_ids": list(recipe_ids)})
    return {record.id: record for record in records}


def find_row_indexes(connection: Connection, tenant_id: str, recipe_ids: Iterable[str]) -> dict[str, int]:
    """Return the catalog rows of those `recipe_ids` that exist, including tombstones, by id."""
    return dict(connection.execute(_SELECT_ROWS_BY_ID, {"tenant_id": tenant_id, "recipe_ids": list(recipe_ids)}).all())


def list_recipes(
    connection: Connection, tenant_id: str, after_id: str, conditions: Iterable[ColumnElement[bool]], limit: int
) -> list[RecipeRecord]:
    """Return up to `limit` active recipes that satisfy `conditions`, in order of id, starting after `after_id`."""
    query = SELECT_RECORDS.where(recipes.c.tenant_id == tenant_id, recipes.c.id > after_id, IS_ACTIVE, *conditions)
    return fetch_records(connection, query.order_by(recipes.c.id).limit(limit))


def build_keyword_conditions(keywords: Sequence[str]) -> list[ColumnElement[bool]]:
    """Return conditions that each of the normalized `keywords` is a substring of the recipe's search text."""
    return [recipes.c.search_text.contains(keyword, autoescape=True) for keyword in keywords]


def build_query_conditions(query: RecipeQuery) -> list[ColumnElement[bool]]:
    null_filters = (
        (recipes.c.photo_error, query.photo_failed),
        (recipes.c.photo_flag, query.photo_flagged),
        (recipes.c.unknown_words, query.has_unknown_lines),
    )
    return [
        *build_keyword_conditions(normalize_text(query.q).split()),
        *(column.is_not(None) == is_set for column, is_set in null_filters if is_set is not None),
    ]


def count_recipes(
    connection: Connection, tenant_id: str, encoder: str, analyzer_version: str, are_downloads_enabled: bool
) -> RecipeCounts:
    """Count the tenant's active recipes. A pending photo download counts as waiting only if downloads are enabled."""
    has_pending_work = (
        recipes.c.embedded_with.is_distinct_from(encoder)
        | (recipes.c.analyzer_version != analyzer_version)
        | (recipes.c.photo_pending & are_downloads_enabled)
    )
    is_counted = (recipes.c.tenant_id == tenant_id) & IS_ACTIVE
    unknown_count = select(func.count()).where(is_counted, recipes.c.unknown_words.is_not(None)).correlate(None)
    query = select(
        func.count(),
        func.count(recipes.c.photo),
        func.count(recipes.c.photo_flag),
        unknown_count.scalar_subquery(),
        func.count().filter(has_pending_work),
    )
    return RecipeCounts._make(connection.execute(query.where(is_counted)).one())


def list_unknown_words(connection: Connection, tenant_id: str) -> list[tuple[str, dict[str, str]]]:
    """Return the id of each active recipe that has unrecognized words, and a map from those words to their lines."""
    query = select(recipes.c.id, recipes.c.unknown_words).where(recipes.c.unknown_words.is_not(None), IS_ACTIVE)
    return list(connection.execute(query.filter_by(tenant_id=tenant_id)))


def is_photo_in_use(connection: Connection, digest: str) -> bool:
    return connection.scalar(select(recipes.c.id).filter_by(photo=digest).limit(1)) is not None


def list_photos_in_use(connection: Connection) -> set[str]:
    """Return the digests of the photos of every tenant's recipes."""
    return set(connection.scalars(select(recipes.c.photo).where(recipes.c.photo.is_not(None))))


def preview_updates(connection: Connection, tenant_id: str, updates: Mapping[str, RecipeUpdate]) -> UpdateResults:
    """Return what `apply_updates` would return, without writing."""
    return _compute_update_results(updates, find_recipes(connection, tenant_id, updates))


def apply_updates(connection: Connection, tenant_id: str, updates: Mapping[str, RecipeUpdate]) -> UpdateResults:
    """Apply each of `updates` to the record with its id, and store each changed record under a new revision."""
    revisions.lock_revisions(connection, tenant_id, revisions.CATALOG_COUNTER)
    stored_records = find_recipes(connection, tenant_id, updates)
    results = _compute_update_results(updates, stored_records)
    if changed_records := [record for outcome, record in results.values() if outcome != "unchanged"]:
        _write_records(connection, tenant_id, changed_records, stored_records)
        affected_ids = sub_recipes.find_affected_ids(connection, tenant_id, changed_records, stored_records)
        for record in _update_sub_recipe_copies(connection, tenant_id, affected_ids):
            if record.id in results:
                results[record.id] = results[record.id][0], record
    return results


def _update_sub_recipe_copies(connection: Connection, tenant_id: str, recipe_ids: set[str]) -> Iterator[RecipeRecord]:
    """Store and yield those of `recipe_ids` whose copies of their sub-recipes were outdated."""
    for batch in batched(sorted(recipe_ids), sub_recipes.KEY_BATCH_SIZE, strict=False):
        stored_records = find_recipes(connection, tenant_id, batch)
        if records := sub_recipes.resolve_sub_recipes(connection, tenant_id, stored_records.values()):
            _write_records(connection, tenant_id, records, stored_records)
            yield from records


def _compute_update_results(
    updates: Mapping[str, RecipeUpdate], stored_records: Mapping[str, RecipeRecord]
) -> UpdateResults:
    results: UpdateResults = {}
    for recipe_id, update_record in updates.items():
        stored_record = stored_records.get(recipe_id)
        record = update_record(stored_record)
        if record is None:
            continue
        if record == stored_record:
            results[recipe_id] = "unchanged", record
        elif stored_record is None or stored_record.deleted:
            results[recipe_id] = "created", record
        else:
            results[recipe_id] = "updated", record
    return results


def _write_records(
    connection: Connection, tenant_id: str, records: Sequence[RecipeRecord], stored_records: Mapping[str, RecipeRecord]
) -> None:
    """Insert `records`. One that replaces an entry of `stored_records` keeps that entry's catalog row."""
    new_revisions = revisions.increment_catalog_revision(connection, tenant_id, len(records))
    replaced_ids = [record.id for record in records if record.id in stored_records]
    new_rows = iter(_allocate_rows(connection, tenant_id, len(records) - len(replaced_ids)))
    if replaced_ids:
        connection.execute(_DELETE_BY_ID, {"tenant_id": tenant_id, "recipe_ids": replaced_ids})
    column_values = [
        {
            **vars(record),
            "revision": revision,
            "row": stored_records[record.id].row if record.id in stored_records else next(new_rows),
        }
        for record, revision in zip(records, new_revisions, strict=True)
    ]
    bulk_insert(connection, recipes, column_values)


def _allocate_rows(connection: Connection, tenant_id: str, row_count: int) -> range:
    """Append `row_count` rows to the tenant's catalog, creating it if necessary, and return their indexes."""
    if not row_count:
        return range(0)
    statement = update(catalogs).filter_by(tenant_id=tenant_id).values(size=catalogs.c.size + row_count)
    catalog_size = connection.scalar(statement.returning(catalogs.c.size))
    if catalog_size is None:
        catalog_size = row_count
        connection.execute(insert(catalogs).values(tenant_id=tenant_id, size=catalog_size, encoder=""))
    return range(catalog_size - row_count, catalog_size)
