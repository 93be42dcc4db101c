"""SQL queries and updates for users."""

from collections.abc import Callable, Collection, Mapping
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, delete, select, update

from plateclick_client.schemas.users import User
from plateclick_common import revisions
from plateclick_common.database import CompiledStatement, bulk_insert, utc_now
from plateclick_common.ids import generate_id
from plateclick_common.web.auth import Caller
from plateclick_recipes.tables import events, users

type SettingsUpdate = Callable[[dict[str, Any]], Mapping[str, Any]]
"""Receives the stored settings, and returns those to add or replace."""


class UserRecord(NamedTuple):
    """A row of the `users` table."""

    tenant_id: str
    id: str
    incarnation: str
    settings: dict[str, Any]
    event_count: int
    created_at: datetime

    def to_user(self) -> User:
        return User(**self.settings, id=self.id, created_at=self.created_at, incarnation=self.incarnation)


_SELECT_USERS = select(*(users.c[name] for name in UserRecord._fields)).filter_by(tenant_id=bindparam("tenant_id"))
_SELECT_USER_BY_ID = CompiledStatement(_SELECT_USERS.where(users.c.id == bindparam("user_id")))
_SELECT_USERS_BY_ID = _SELECT_USERS.where(users.c.id.in_(bindparam("user_ids")))


def get_user(connection: Connection, caller: Caller, user_id: str) -> UserRecord:
    """Return the user. Raises NotFoundError, or AuthenticationError if `caller` is the token of an erased user."""
    row = _SELECT_USER_BY_ID.fetch_first(connection, tenant_id=caller.tenant_id, user_id=user_id)
    caller.require_existing_user(user_id, row.incarnation if row else None)
    return UserRecord._make(row)


def list_users(connection: Connection, tenant_id: str, after_id: str, limit: int) -> list[User]:
    """Return up to `limit` users in order of id, starting after `after_id`."""
    query = _SELECT_USERS.where(users.c.id > after_id).order_by(users.c.id).limit(limit)
    return [UserRecord._make(row).to_user() for row in connection.execute(query, {"tenant_id": tenant_id})]


def lock_or_create_users(connection: Connection, caller: Caller, user_ids: Collection[str]) -> dict[str, UserRecord]:
    """Return the users by id, locked until the transaction ends. If `caller` is an API key, create missing users."""
    revisions.lock_revisions(connection, caller.tenant_id, *user_ids)
    rows = connection.execute(_SELECT_USERS_BY_ID, {"tenant_id": caller.tenant_id, "user_ids": list(user_ids)})
    records = {record.id: record for record in map(UserRecord._make, rows)}
    if caller.user_id is not None:
        token_user = records.get(caller.user_id)
        caller.require_existing_user(caller.user_id, token_user.incarnation if token_user else None)
    elif missing_ids := [user_id for user_id in user_ids if user_id not in records]:
        created_at = utc_now()
        for user_id in missing_ids:
            records[user_id] = UserRecord(
                caller.tenant_id, user_id, generate_id("user"), settings={}, event_count=0, created_at=created_at
            )
        bulk_insert(connection, users, [records[user_id]._asdict() for user_id in missing_ids])
    return records


def upsert_settings(connection: Connection, caller: Caller, user_id: str, build_changes: SettingsUpdate) -> User:
    """Merge the result of `build_changes` into the user's settings, creating the user if necessary."""
    record = lock_or_create_users(connection, caller, [user_id])[user_id]
    new_settings = {**record.settings, **build_changes(record.settings)}
    if new_settings != record.settings:
        connection.execute(update(users).filter_by(incarnation=record.incarnation).values(settings=new_settings))
    revisions.increment_user_revisions(connection, caller.tenant_id, {user_id: record.incarnation})
    return record._replace(settings=new_settings).to_user()


def erase_user(connection: Connection, tenant_id: str, incarnation: str) -> None:
    """Delete the user with `incarnation`, if there is one, and their events."""
    is_target_user = (users.c.tenant_id == tenant_id) & (users.c.incarnation == incarnation)
    if user_id := connection.scalar(select(users.c.id).where(is_target_user)):
        revisions.lock_revisions(connection, tenant_id, user_id)
        if connection.execute(delete(users).where(is_target_user)).rowcount:
            connection.execute(delete(events).filter_by(incarnation=incarnation))
            revisions.delete_user_revision(connection, tenant_id, user_id)
