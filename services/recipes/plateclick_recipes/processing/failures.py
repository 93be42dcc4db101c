"""The latest failure of each processing task. It is stored in SQL because a worker records it and the API reads it."""

from datetime import datetime, timedelta

from sqlalchemy import Connection, delete, insert, select

from plateclick_common.database import acquire_advisory_lock, utc_now
from plateclick_recipes.tables import task_failures

TRANSIENT_FAILURE_GRACE_PERIOD = timedelta(seconds=90)
"""A transient failure, such as a dependency's restart, is reported only after it has lasted this long."""
FAILURE_TTL = timedelta(seconds=60)
"""A failure that has not recurred for this long is no longer reported."""


def record_failure(connection: Connection, task_name: str, message: str, is_transient: bool) -> None:
    """Replace the task's failure. If `message` is unchanged, the failure keeps its start time."""
    acquire_advisory_lock(connection, task_failures.name, task_name)
    previous_failure = connection.execute(
        delete(task_failures).filter_by(task_name=task_name).returning(task_failures)
    ).first()
    now = utc_now()
    started_at = previous_failure.started_at if previous_failure and previous_failure.message == message else now
    connection.execute(
        insert(task_failures).values(
            task_name=task_name, message=message, is_transient=is_transient, started_at=started_at, last_seen=now
        )
    )


def clear_failure(connection: Connection, task_name: str) -> None:
    connection.execute(delete(task_failures).filter_by(task_name=task_name))


def find_active_failure(connection: Connection, occurred_after: datetime) -> str | None:
    """Return the message of a reportable failure whose latest occurrence is after `occurred_after`."""
    now = utc_now()
    is_recent = task_failures.c.last_seen > max(occurred_after, now - FAILURE_TTL)
    is_persistent = ~task_failures.c.is_transient | (task_failures.c.started_at < now - TRANSIENT_FAILURE_GRACE_PERIOD)
    query = select(task_failures.c.message).where(is_recent, is_persistent).order_by(task_failures.c.task_name)
    return connection.scalars(query).first()
