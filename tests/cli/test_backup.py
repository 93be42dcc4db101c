"""`plateclick backup` and `plateclick restore`."""

from contextlib import closing
from zipfile import ZipFile

import pytest
from sqlalchemy import Column, MetaData, String, Table, create_engine, insert, select, text

from plateclick.backup import copy_tables
from plateclick.runtime.database import PACKAGES_WITH_TABLES
from plateclick_common.database.migrate import migrate_package
from plateclick_common.database.sqlite import SqliteDatabase
from tests.support.samples import build_recipes, create_photo
from tests.support.server import run_embedded_server


@pytest.fixture
def data_directory(tmp_path):
    with run_embedded_server(tmp_path / "old") as server:
        server.api.upsert_recipes(build_recipes(3))
        server.api.put("/v1/recipes/beef-curry/image", content=create_photo())
    return server.settings.data_dir


def test_backup_is_owner_only_and_never_overwrites_a_file(plateclick, data_directory, tmp_path):
    backup_path = tmp_path / "backup.zip"
    assert plateclick("backup", backup_path, data_dir=data_directory).status == 0
    assert backup_path.stat().st_mode & 0o777 == 0o600
    assert "already exists" in plateclick("backup", backup_path).err


def test_missing_photo_is_reported_and_the_backup_is_restorable(plateclick, data_directory, tmp_path):
    next(data_directory.glob("photos/*/*")).unlink()
    result = plateclick("backup", tmp_path / "backup.zip", data_dir=data_directory)
    assert result.status == 1
    assert "without 1 photos" in result.err
    assert plateclick("restore", tmp_path / "backup.zip", data_dir=tmp_path / "new").status == 0


@pytest.mark.parametrize(
    "corrupt_content",
    [lambda content: content[:-200], lambda content: content[:200] + b"x" * 9 + content[209:]],
    ids=["truncated", "overwritten"],
)
def test_corrupt_backup_is_rejected_and_a_later_restore_succeeds(plateclick, data_directory, tmp_path, corrupt_content):
    backup_path = tmp_path / "backup.zip"
    plateclick("backup", backup_path, data_dir=data_directory)
    (tmp_path / "corrupt.zip").write_bytes(corrupt_content(backup_path.read_bytes()))
    assert "not a valid backup" in plateclick("restore", tmp_path / "corrupt.zip", data_dir=tmp_path / "new").err
    assert plateclick("restore", backup_path).status == 0


def test_restore_migrates_the_initial_schema_and_ignores_path_traversal(plateclick, tmp_path):
    with closing(SqliteDatabase(tmp_path / "records.sqlite")) as database, database.begin_transaction() as connection:
        for package in PACKAGES_WITH_TABLES:
            migrate_package(connection, package, "0001")
        connection.execute(
            text("INSERT INTO users VALUES ('default', 'u', 'user_1', :settings, 0, '2027-01-01 00:00:00')"),
            {"settings": '{"timezone": "Asia/Tokyo"}'},
        )
    with ZipFile(tmp_path / "backup.zip", "w") as archive:
        archive.write(tmp_path / "records.sqlite", "records.sqlite")
        archive.writestr("photos/../../outside.jpg", b"")
    assert plateclick("restore", tmp_path / "backup.zip", data_dir=tmp_path / "data").status == 0
    with run_embedded_server(tmp_path) as server:
        assert server.api.request_json("GET", "/v1/users/u")["timezone"] == "Asia/Tokyo"
    assert not list(tmp_path.glob("**/outside.jpg"))


def test_copy_tables_copies_a_column_whose_key_differs_from_its_sql_name():
    table = Table("examples", MetaData(), Column("id", String), Column("sql_name", String, key="python_key"))
    with create_engine("sqlite://").connect() as source, create_engine("sqlite://").connect() as target:
        table.create(source)
        table.create(target)
        source.execute(insert(table).values(id="a", python_key="value"))
        copy_tables(source, target, [table])
        assert target.execute(select(table)).all() == [("a", "value")]
