"""Keeps a copy of its sub-recipes' fields in each recipe, so that analyzing a recipe needs only its own row.

The copies are updated in the transaction that changes a sub-recipe. An updated recipe is marked as outdated, so
every reader analyzes it again until the background task has stored the result.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import batched
from typing import Any

from sqlalchemy import Connection, bindparam, delete, select

from plateclick_common.database import bulk_insert
from plateclick_recipes.analysis.references import to_name_key
from plateclick_recipes.catalog.records import RecipeRecord
from plateclick_recipes.tables import recipe_references, recipes

MAX_RESOLVED_NAMES = 100
"""For one recipe, including nested sub-recipes. Any further name stays unresolved, which withholds the recipe."""
MAX_MATCHES_PER_NAME = 5
"""All recipes that share a referenced title count. With more than this many, the name stays unresolved."""
KEY_BATCH_SIZE = 2_000
OUTDATED_VERSION = "outdated"
"""No analyzer has this version. The search for pending analyses would skip an empty one."""

_IN_TENANT = recipe_references.c.tenant_id == bindparam("tenant_id")
_SELECT_ANY_REFERENCE = select(recipe_references.c.recipe_id).where(_IN_TENANT).limit(1)
_SELECT_REFERRING_IDS = select(recipe_references.c.recipe_id).where(
    _IN_TENANT, recipe_references.c.name_key.in_(bindparam("name_keys"))
)
_DELETE_REFERENCES = delete(recipe_references).where(
    _IN_TENANT, recipe_references.c.recipe_id.in_(bindparam("recipe_ids"))
)
_SELECT_ACTIVE = select(recipes.c.id, recipes.c.fields, recipes.c.sub_recipe_names).where(
    recipes.c.tenant_id == bindparam("tenant_id"), ~recipes.c.deleted
)
_SELECT_BY_ID = _SELECT_ACTIVE.where(recipes.c.id == bindparam("recipe_id"))
_SELECT_BY_TITLE = _SELECT_ACTIVE.where(recipes.c.title_key == bindparam("title_key")).limit(MAX_MATCHES_PER_NAME + 1)


def find_affected_ids(
    connection: Connection,
    tenant_id: str,
    records: Sequence[RecipeRecord],
    previous_records: Mapping[str, RecipeRecord],
) -> set[str]:
    """Return the recipes whose copies may be outdated now that `records` have replaced `previous_records`."""
    affected_ids: set[str] = set()
    edited_records: list[RecipeRecord] = []
    for record in records:
        previous = previous_records.get(record.id)
        if previous is None or _get_resolution_inputs(previous) != _get_resolution_inputs(record):
            edited_records += filter(None, (record, previous))
            if record.sub_recipe_names or (previous and previous.sub_recipe_names):
                affected_ids.add(record.id)
    if edited_records and connection.scalar(_SELECT_ANY_REFERENCE, {"tenant_id": tenant_id}) is not None:
        name_keys = {key for record in edited_records for key in (record.title_key, to_name_key(record.id)) if key}
        for batch in batched(name_keys, KEY_BATCH_SIZE, strict=False):
            affected_ids.update(connection.scalars(_SELECT_REFERRING_IDS, {"tenant_id": tenant_id, "name_keys": batch}))
    return affected_ids


def resolve_sub_recipes(
    connection: Connection, tenant_id: str, records: Collection[RecipeRecord]
) -> list[RecipeRecord]:
    """Index the references of `records`, and return those whose copies were outdated, with current ones."""
    resolver = _NameResolver(connection, tenant_id)
    updated_records = []
    reference_rows = []
    for record in records:
        fields_by_name = resolver.resolve_transitively(record)
        reference_rows += [
            {"tenant_id": tenant_id, "recipe_id": record.id, "name_key": name_key}
            for name_key in set(map(to_name_key, fields_by_name))
        ]
        if (fields_by_name or None) != record.sub_recipe_fields:
            updated_records.append(
                replace(record, sub_recipe_fields=fields_by_name or None, analyzer_version=OUTDATED_VERSION)
            )
    connection.execute(_DELETE_REFERENCES, {"tenant_id": tenant_id, "recipe_ids": [record.id for record in records]})
    bulk_insert(connection, recipe_references, reference_rows)
    return updated_records


def _get_resolution_inputs(record: RecipeRecord) -> Iterable[object]:
    return record.fields, record.deleted, record.title_key, record.sub_recipe_names, record.sub_recipe_fields


class _NameResolver:
    def __init__(self, connection: Connection, tenant_id: str) -> None:
        self._connection = connection
        self._tenant_id = tenant_id
        self._matches_by_name: dict[str, Sequence[Any]] = {}

    def resolve_transitively(self, record: RecipeRecord) -> dict[str, list[dict[str, Any]]]:
        """Map each name that `record` or one of its sub-recipes refers to, to the fields of the matching recipes."""
        fields_by_name: dict[str, list[dict[str, Any]]] = {}
        pending_names = list(record.sub_recipe_names or ())
        while pending_names and len(fields_by_name) < MAX_RESOLVED_NAMES:
            if (name := pending_names.pop()) not in fields_by_name:
                matches = [match for match in self._find_matches(name) if match.id != record.id]
                fields_by_name[name] = [match.fields for match in matches]
                pending_names += [nested_name for match in matches for nested_name in match.sub_recipe_names or ()]
        return fields_by_name

    def _find_matches(self, name: str) -> Sequence[Any]:
        """Return the recipe with the id `name` and those with that title, in order of id."""
        if name not in self._matches_by_name:
            parameters = {"tenant_id": self._tenant_id, "recipe_id": name, "title_key": to_name_key(name) or None}
            matches = {
                row.id: row
                for query in (_SELECT_BY_ID, _SELECT_BY_TITLE)
                for row in self._connection.execute(query, parameters)
            }
            is_ambiguous = len(matches) > MAX_MATCHES_PER_NAME
            self._matches_by_name[name] = [] if is_ambiguous else [matches[key] for key in sorted(matches)]
        return self._matches_by_name[name]
