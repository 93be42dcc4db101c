"""Revision counters for each tenant's catalog, trained models and users. This is the only table that services share.

A counter is incremented in the transaction that makes the change. The learner reads the counters on every request, so
no replica's response can ignore an acknowledged change.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple
from zlib import crc32

from sqlalchemy import ColumnElement, Connection, bindparam, delete, exists, insert, literal, select, update

from plateclick_common.database import CompiledStatement, acquire_advisory_lock, bulk_insert
from plateclick_common.tables import revisions

# These two are stored in the user_id column. A user id is never empty and never contains a slash.
CATALOG_COUNTER = ""
MODELS_COUNTER = "/models"
USER_LOCK_COUNT = 64
"""Users are hashed onto this many locks, because a batch of events can name more users than PostgreSQL has locks."""

_SELECT_COUNTERS = CompiledStatement(
    select(revisions.c.user_id, revisions.c.incarnation, revisions.c.revision).where(
        revisions.c.tenant_id == bindparam("tenant_id"),
        revisions.c.user_id.in_([literal(CATALOG_COUNTER), literal(MODELS_COUNTER), bindparam("user_id")]),
    )
)
_INCREMENT_USER_COUNTERS = (
    update(revisions)
    .where(revisions.c.tenant_id == bindparam("tenant"), revisions.c.user_id.in_(bindparam("user_ids")))
    .values(revision=revisions.c.revision + 1)
    .returning(revisions.c.user_id, revisions.c.revision)
)
_INCREMENT_COUNTER = CompiledStatement(
    update(revisions)
    .filter_by(tenant_id=bindparam("tenant"), user_id=bindparam("counter"))
    .values(revision=revisions.c.revision + bindparam("increment"))
    .returning(revisions.c.revision)
)


class CatalogVersion(NamedTuple):
    catalog: int = 0
    models: int = 0

    def is_at_least(self, other: CatalogVersion) -> bool:
        return self.catalog >= other.catalog and self.models >= other.models


class RevisionState(NamedTuple):
    version: CatalogVersion
    incarnation: str | None
    """None if the user does not exist."""
    user_revision: int


def read_revisions(connection: Connection, tenant_id: str, user_id: str = CATALOG_COUNTER) -> RevisionState:
    return read_revisions_per_user(connection, [(tenant_id, user_id)])[0]


def read_revisions_per_user(connection: Connection, user_keys: Sequence[tuple[str, str]]) -> list[RevisionState]:
    """Return the state for each (tenant_id, user_id) in `user_keys`."""
    rows_per_user = _SELECT_COUNTERS.fetch_all_per_key(connection, ("tenant_id", "user_id"), user_keys)
    states = []
    for (_, user_id), rows in zip(user_keys, rows_per_user, strict=True):
        counters = {row.user_id: row for row in rows}
        version = CatalogVersion(
            *(counters[name].revision if name in counters else 0 for name in (CATALOG_COUNTER, MODELS_COUNTER))
        )
        if user := counters.get(user_id):
            states.append(RevisionState(version, user.incarnation, user.revision))
        else:
            states.append(RevisionState(version, None, 0))
    return states


def lock_revisions(connection: Connection, tenant_id: str, *counters: str) -> None:
    """Lock `counters` (CATALOG_COUNTER, MODELS_COUNTER or user ids) until the transaction ends.

    Call this before incrementing any of them.
    """
    lock_names = {
        name if name in (CATALOG_COUNTER, MODELS_COUNTER) else str(crc32(name.encode()) % USER_LOCK_COUNT)
        for name in counters
    }
    for name in sorted(lock_names):
        acquire_advisory_lock(connection, "revision", tenant_id, name)


def increment_catalog_revision(connection: Connection, tenant_id: str, change_count: int = 1) -> range:
    """Allocate `change_count` consecutive revisions and return them."""
    last_revision = _increment_counter(connection, tenant_id, CATALOG_COUNTER, change_count)
    return range(last_revision - change_count + 1, last_revision + 1)


def increment_model_revision(connection: Connection, tenant_id: str) -> None:
    _increment_counter(connection, tenant_id, MODELS_COUNTER, 1)


def increment_user_revisions(connection: Connection, tenant_id: str, incarnations: Mapping[str, str]) -> dict[str, int]:
    """Increment the counter of each user id in `incarnations`, creating it if necessary, and return the new values."""
    parameters = {"tenant": tenant_id, "user_ids": list(incarnations)}
    updated_revisions: dict[str, int] = dict(connection.execute(_INCREMENT_USER_COUNTERS, parameters).all())
    if new_user_ids := [user_id for user_id in incarnations if user_id not in updated_revisions]:
        rows = [
            {"tenant_id": tenant_id, "user_id": user_id, "incarnation": incarnations[user_id], "revision": 1}
            for user_id in new_user_ids
        ]
        bulk_insert(connection, revisions, rows)
    return dict.fromkeys(new_user_ids, 1) | updated_revisions


def delete_user_revision(connection: Connection, tenant_id: str, user_id: str) -> None:
    connection.execute(delete(revisions).filter_by(tenant_id=tenant_id, user_id=user_id))


def build_user_exists_condition(
    tenant_id: ColumnElement[str], user_id: ColumnElement[str], incarnation: ColumnElement[str]
) -> ColumnElement[bool]:
    return exists().where(
        revisions.c.tenant_id == tenant_id, revisions.c.user_id == user_id, revisions.c.incarnation == incarnation
    )


def _increment_counter(connection: Connection, tenant_id: str, counter: str, increment: int) -> int:
    if row := _INCREMENT_COUNTER.fetch_first(connection, tenant=tenant_id, counter=counter, increment=increment):
        return int(row.revision)
    connection.execute(insert(revisions).values(tenant_id=tenant_id, user_id=counter, revision=increment))
    return increment
