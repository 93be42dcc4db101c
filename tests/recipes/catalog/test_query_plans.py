"""Query plans. SQLite chooses an index without statistics, and a wrong one makes a large import take quadratic time."""

from contextlib import closing

import pytest

from plateclick.runtime.database import migrate_database
from plateclick_common.database import bulk_insert
from plateclick_common.database.sqlite import SqliteDatabase
from plateclick_recipes.catalog.records import RecipeRecord
from plateclick_recipes.catalog.repository import find_recipes, find_row_indexes, list_recipes, list_unknown_words
from plateclick_recipes.catalog.vectors import has_unembedded_recipes
from plateclick_recipes.imports.repository import find_analyzed_fields, find_row_locations, save_report_rows
from plateclick_recipes.processing.pending import find_pending_embeddings
from plateclick_recipes.tables import recipes

TENANT_ID = "tenant"
IMPORT_ID = "import"
ENCODER = "encoder"
ANALYZER_VERSION = "analyzer"
RECIPE_IDS = [str(row) for row in range(250)]


def insert_recipes(connection, rows):
    records = [
        RecipeRecord(
            TENANT_ID, str(row), {}, row=row, revision=row, analyzer_version=ANALYZER_VERSION, embedded_with=ENCODER
        )
        for row in rows
    ]
    bulk_insert(connection, recipes, [vars(record) for record in records])
    save_report_rows(connection, IMPORT_ID, [{"number": row, "id": str(row), "outcome": "created"} for row in rows], {})


def count_instructions(connection, query, arguments):
    """Return the number of virtual machine instructions that SQLite executes for `query`."""
    instructions = []
    connection.connection.dbapi_connection.set_progress_handler(lambda: instructions.append(1), 1)
    query(connection, *arguments)
    connection.connection.dbapi_connection.set_progress_handler(None, 1)
    return len(instructions)


@pytest.mark.parametrize(
    ("query", "arguments"),
    [
        (find_recipes, (TENANT_ID, RECIPE_IDS)),
        (find_row_indexes, (TENANT_ID, RECIPE_IDS)),
        (list_recipes, (TENANT_ID, "", [], 50)),
        (list_unknown_words, (TENANT_ID,)),
        (has_unembedded_recipes, (TENANT_ID,)),
        (find_pending_embeddings, (ENCODER,)),
        (find_analyzed_fields, (TENANT_ID, RECIPE_IDS, ANALYZER_VERSION)),
        (find_row_locations, (IMPORT_ID, RECIPE_IDS)),
    ],
)
def test_query_cost_is_independent_of_catalog_size(tmp_path, query, arguments):
    with closing(SqliteDatabase(tmp_path / "plateclick.db")) as database:
        migrate_database(database)
        with database.begin_transaction() as connection:
            insert_recipes(connection, range(300))
            baseline_count = count_instructions(connection, query, arguments)
            insert_recipes(connection, range(300, 3_000))
            assert 0 < count_instructions(connection, query, arguments) < 1.2 * baseline_count
