"""Pages of catalog changes, from the stored records to the parsed message."""

from contextlib import closing
from dataclasses import replace

import pytest

from plateclick.runtime.database import migrate_database
from plateclick_common.database.sqlite import SqliteDatabase
from plateclick_common.messages.catalog import CatalogChanges, CatalogEntry, RecipeAttributes
from plateclick_recipes.analysis.provider import AnalyzerProvider
from plateclick_recipes.catalog.records import RecipeRecord
from plateclick_recipes.catalog.repository import apply_updates
from plateclick_recipes.replication.changes import ChangePageRequest, read_change_page, read_small_change_pages

TENANT_ID = "tenant"
FIELDS = {"title": 'Crème "brûlée"\nfor two', "ingredients": ["2 eggs", "200 ml cream"]}


@pytest.fixture(scope="module")
def analyzer():
    return AnalyzerProvider(None).get_analyzer()


@pytest.fixture
def connection(tmp_path):
    with closing(SqliteDatabase(tmp_path / "plateclick.db")) as database:
        migrate_database(database)
        with database.begin_transaction() as connection:
            yield connection


def store_record(connection, record):
    apply_updates(connection, TENANT_ID, {record.id: lambda _: record})


def test_page_has_the_changes_after_the_requested_revision(connection, analyzer):
    store_record(connection, RecipeRecord(TENANT_ID, "first", FIELDS).with_analysis(analyzer))
    record = RecipeRecord(TENANT_ID, "second", FIELDS, photo="digest", photo_flag="no_food").with_analysis(analyzer)
    store_record(connection, record)
    request = ChangePageRequest(TENANT_ID, 1, analyzer)

    body = read_change_page(connection, request)

    page = CatalogChanges.from_bytes(body)
    assert (page.revision, page.has_more, page.is_embedding) == (2, False, True)
    assert list(page.entries) == [
        CatalogEntry(
            row=1,
            revision=2,
            deleted=False,
            photo="digest",
            photo_flagged=True,
            vector_revision=0,
            has_photo_vector=False,
            attributes=RecipeAttributes.from_json(record.attributes_json),
        )
    ]
    assert read_small_change_pages(connection, [request]) == [body]


def test_attributes_from_another_analyzer_version_are_recomputed(connection, analyzer):
    record = RecipeRecord(TENANT_ID, "custard", FIELDS).with_analysis(analyzer)
    store_record(connection, replace(record, analyzer_version="earlier", attributes_json="[]"))
    request = ChangePageRequest(TENANT_ID, 0, analyzer)

    [entry] = CatalogChanges.from_bytes(read_change_page(connection, request)).entries

    assert entry.attributes == RecipeAttributes.from_json(record.attributes_json)
    assert read_small_change_pages(connection, [request]) == [None]
