"""When a processing task's failure is reported."""

from contextlib import closing
from datetime import timedelta

import pytest

from plateclick.runtime.database import migrate_database
from plateclick_common.database import utc_now
from plateclick_common.database.sqlite import SqliteDatabase
from plateclick_recipes.processing import failures


@pytest.mark.parametrize(("second_message", "expected_message"), [("timeout", "timeout"), ("other", None)])
def test_transient_failure_is_reported_once_it_outlasts_the_grace_period(
    tmp_path, monkeypatch, second_message, expected_message
):
    start_time = utc_now()
    with closing(SqliteDatabase(tmp_path / "plateclick.db")) as database:
        migrate_database(database)
        with database.begin_transaction() as connection:
            failures.record_failure(connection, "embed", "timeout", is_transient=True)
            assert failures.find_active_failure(connection, start_time) is None

            later_time = utc_now() + failures.TRANSIENT_FAILURE_GRACE_PERIOD + timedelta(seconds=1)
            monkeypatch.setattr(failures, "utc_now", lambda: later_time)
            failures.record_failure(connection, "embed", second_message, is_transient=True)
            assert failures.find_active_failure(connection, start_time) == expected_message

            failures.clear_failure(connection, "embed")
            assert failures.find_active_failure(connection, start_time) is None
