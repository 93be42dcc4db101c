"""SQL queries on pending erasures and on a user's tokens."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import Connection, Row, delete, insert, select, update

from plateclick_client.schemas.user_data import TokenRecord
from plateclick_common.database import acquire_advisory_lock, utc_now
from plateclick_gateway.tables import erasures, user_tokens

ERASURE_BATCH_SIZE = 100


def list_tokens(connection: Connection, incarnation: str) -> list[TokenRecord]:
    query = select(user_tokens.c.expires_at).filter_by(incarnation=incarnation).order_by(user_tokens.c.expires_at)
    return [TokenRecord(expires_at=expires_at) for expires_at in connection.scalars(query)]


def revoke_tokens(connection: Connection, tenant_id: str, user_id: str) -> None:
    connection.execute(delete(user_tokens).filter_by(tenant_id=tenant_id, user_id=user_id))


def schedule_erasure(connection: Connection, tenant_id: str, incarnation: str, due_at: datetime) -> None:
    """Delete the user's tokens, and record an erasure for the background task to run at `due_at`."""
    acquire_advisory_lock(connection, "erasure", incarnation)
    _delete_incarnation_tokens(connection, incarnation)
    connection.execute(delete(erasures).filter_by(incarnation=incarnation))
    connection.execute(insert(erasures).values(incarnation=incarnation, tenant_id=tenant_id, due_at=due_at, passes=0))


def complete_erasure_pass(connection: Connection, incarnation: str, next_due_at: datetime | None) -> None:
    """Schedule the second pass for `next_due_at` or, if that is None, delete the finished erasure."""
    _delete_incarnation_tokens(connection, incarnation)
    if next_due_at:
        connection.execute(update(erasures).filter_by(incarnation=incarnation).values(due_at=next_due_at, passes=1))
    else:
        connection.execute(delete(erasures).filter_by(incarnation=incarnation))


def list_due_erasures(connection: Connection) -> Sequence[Row[str, str, int]]:
    query = (
        select(erasures.c.tenant_id, erasures.c.incarnation, erasures.c.passes)
        .where(erasures.c.due_at <= utc_now())
        .order_by(erasures.c.due_at)
        .limit(ERASURE_BATCH_SIZE)
    )
    return connection.execute(query).all()


def _delete_incarnation_tokens(connection: Connection, incarnation: str) -> None:
    connection.execute(delete(user_tokens).filter_by(incarnation=incarnation))
