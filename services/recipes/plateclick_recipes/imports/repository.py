"""SQL for imports and their reports, and the catalog queries that an import needs."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, delete, exists, insert, or_, select, update

from plateclick_client.schemas.imports import ImportOptions
from plateclick_common.database import bulk_insert
from plateclick_common.tables import jobs
from plateclick_common.tasks.jobs import IS_UNFINISHED
from plateclick_recipes.analysis.evidence import DECLARED_ALLERGENS_FIELD, REVIEW_FIELD
from plateclick_recipes.catalog.repository import IS_ACTIVE
from plateclick_recipes.imports.parsing.recipe_ids import CONTENT_ID_PREFIX
from plateclick_recipes.tables import import_rows, imports, recipes

_SELECT_IMPORTS_WITH_JOBS = select(imports, *(column for column in jobs.c if column.name != "id")).join(
    jobs, jobs.c.id == imports.c.id
)
_REPORT_ROW_FILTERS = {
    "problems": or_(
        import_rows.c.problem.is_not(None), import_rows.c.warning.is_not(None), import_rows.c.outcome == "pruned"
    ),
    "photos": or_(import_rows.c.has_photo, import_rows.c.photo_path.is_not(None), import_rows.c.photo_url.is_not(None)),
}


class RowLocation(NamedTuple):
    file: str | None
    line: int


def insert_import(
    connection: Connection, import_id: str, options: ImportOptions, upload_id: str, part_count: int
) -> None:
    statement = insert(imports).values(
        id=import_id, options=options.model_dump(), upload=upload_id, parts=part_count, entries_done=0, summary={}
    )
    connection.execute(statement)


def find_import(connection: Connection, import_id: str) -> Row[Any] | None:
    return connection.execute(_SELECT_IMPORTS_WITH_JOBS.where(imports.c.id == import_id)).first()


def list_imports(connection: Connection, tenant_id: str, offset: int, limit: int) -> Sequence[Row[Any]]:
    query = _SELECT_IMPORTS_WITH_JOBS.where(jobs.c.tenant_id == tenant_id).order_by(jobs.c.created_at.desc(), jobs.c.id)
    return connection.execute(query.offset(offset).limit(limit)).all()


def compare_and_set_checkpoint(connection: Connection, import_id: str, expected_count: int, new_count: int) -> bool:
    """Set `entries_done`. Return False if it is not `expected_count`, as for a repeated write or a stale worker."""
    statement = update(imports).filter_by(id=import_id, entries_done=expected_count).values(entries_done=new_count)
    return connection.execute(statement).rowcount == 1


def get_summary(connection: Connection, import_id: str) -> dict[str, Any]:
    summary: dict[str, Any] = connection.execute(select(imports.c.summary).filter_by(id=import_id)).scalar_one()
    return summary


def save_report_rows(
    connection: Connection, import_id: str, rows: Iterable[dict[str, Any]], summary: dict[str, Any]
) -> None:
    bulk_insert(connection, import_rows, [{**row, "import_id": import_id} for row in rows])
    connection.execute(update(imports).filter_by(id=import_id).values(summary=summary))


def list_report_rows(
    connection: Connection, import_id: str, first_number: int, filter_name: str | None, limit: int
) -> Sequence[Row[Any]]:
    query = select(import_rows).filter_by(import_id=import_id).where(import_rows.c.number >= first_number)
    if filter_name:
        query = query.where(_REPORT_ROW_FILTERS[filter_name])
    return connection.execute(query.order_by(import_rows.c.number).limit(limit)).all()


def find_first_rejected_row(connection: Connection, import_id: str, without_id: bool = False) -> Row[Any] | None:
    query = select(import_rows).filter_by(import_id=import_id, outcome="rejected")
    if without_id:
        query = query.where(import_rows.c.id.is_(None))
    return connection.execute(query.order_by(import_rows.c.number).limit(1)).first()


def list_skipped_files(connection: Connection, import_id: str) -> Sequence[str]:
    return connection.scalars(select(import_rows.c.file).filter_by(import_id=import_id, outcome="skipped")).all()


def find_row_locations(connection: Connection, import_id: str, recipe_ids: Collection[str]) -> dict[str, RowLocation]:
    """Return, by recipe id, the location of the last row that this import accepted for it."""
    # Without this subquery, which an index covers, SQLite scans every row of the import for each batch.
    row_numbers = select(import_rows.c.number).filter_by(import_id=import_id).where(import_rows.c.id.in_(recipe_ids))
    query = (
        select(import_rows)
        .filter_by(import_id=import_id)
        .where(import_rows.c.number.in_(row_numbers.correlate(None)), import_rows.c.outcome != "rejected")
        .order_by(import_rows.c.number)
    )
    return {row.id: RowLocation(row.file, row.line) for row in connection.execute(query)}


def find_analyzed_fields(
    connection: Connection, tenant_id: str, recipe_ids: Collection[str], analyzer_version: str
) -> dict[str, Any]:
    """Return, by id, the fields of those of `recipe_ids` whose stored analysis is from `analyzer_version`."""
    query = select(recipes.c.id, recipes.c.fields, recipes.c.analyzer_version).filter_by(tenant_id=tenant_id)
    rows = connection.execute(query.where(recipes.c.id.in_(recipe_ids), IS_ACTIVE))
    return {recipe_id: fields for recipe_id, fields, stored_version in rows if stored_version == analyzer_version}


def list_recipe_titles(connection: Connection, tenant_id: str) -> Sequence[Row[Any, Any, Any, Any]]:
    """Return every recipe's id, title, menus and first ingredient."""
    fields = recipes.c.fields
    query = select(recipes.c.id, fields["title"].as_string(), fields["menus"], fields["ingredients", 0].as_string())
    return connection.execute(query.where(recipes.c.tenant_id == tenant_id, IS_ACTIVE)).all()


def list_recipes_with_stated_allergens(connection: Connection, tenant_id: str) -> Sequence[Row[Any]]:
    """Return the recipes that have a content-based id, and a review, declared allergens or notes."""
    fields = recipes.c.fields
    allergen_fields = (DECLARED_ALLERGENS_FIELD, REVIEW_FIELD, "notes")
    columns = [fields[name].label(name) for name in ("title", "menus", "allergen_codes", *allergen_fields)]
    query = select(recipes.c.id, fields["ingredients", 0].as_string().label("first_ingredient"), *columns).where(
        recipes.c.tenant_id == tenant_id,
        recipes.c.id.startswith(CONTENT_ID_PREFIX),
        IS_ACTIVE,
        or_(*(fields[name].as_string().is_not(None) for name in allergen_fields)),
    )
    return connection.execute(query).all()


def list_recipes_not_in_import(connection: Connection, tenant_id: str, import_id: str) -> Sequence[Row[Any, Any]]:
    """Return the id and menus of each recipe that has no row in the import's report."""
    is_in_import = exists().where(import_rows.c.import_id == import_id, import_rows.c.id == recipes.c.id)
    query = select(recipes.c.id, recipes.c.fields["menus"]).where(
        recipes.c.tenant_id == tenant_id, IS_ACTIVE, ~is_in_import
    )
    return connection.execute(query.order_by(recipes.c.id)).all()


def list_active_upload_ids(connection: Connection) -> set[str]:
    return {row.upload for row in connection.execute(_SELECT_IMPORTS_WITH_JOBS.where(IS_UNFINISHED))}


def delete_orphaned_import(connection: Connection) -> bool:
    """Delete one import whose job has expired, with its report. Return whether there was one."""
    import_id = connection.scalar(select(imports.c.id).where(~exists().where(jobs.c.id == imports.c.id)).limit(1))
    connection.execute(delete(import_rows).filter_by(import_id=import_id))
    connection.execute(delete(imports).filter_by(id=import_id))
    return import_id is not None
