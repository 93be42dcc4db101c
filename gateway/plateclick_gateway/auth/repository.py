"""SQL queries that look up credentials and store user tokens."""

from datetime import datetime
from typing import Any

from sqlalchemy import Connection, bindparam, delete, insert, select

from plateclick_client.schemas.users import User
from plateclick_common.database import CompiledStatement, acquire_advisory_lock, utc_now
from plateclick_gateway.tables import api_keys, user_tokens

EXPIRED_TOKEN_BATCH_SIZE = 100

_SELECT_API_KEY = CompiledStatement(select(api_keys.c.id, api_keys.c.tenant_id).filter_by(digest=bindparam("digest")))
_SELECT_TOKEN = CompiledStatement(select(user_tokens).filter_by(digest=bindparam("digest")))


def find_api_keys(connection: Connection, digests: list[str]) -> list[Any]:
    """Return a row, or None, for each of `digests`."""
    return _SELECT_API_KEY.fetch_first_per_key(connection, ["digest"], list(zip(digests)))


def find_tokens(connection: Connection, digests: list[str]) -> list[Any]:
    """Return a row, or None, for each of `digests`."""
    return _SELECT_TOKEN.fetch_first_per_key(connection, ["digest"], list(zip(digests)))


def insert_token(
    connection: Connection, digest: str, tenant_id: str, key_id: str, user: User, expires_at: datetime
) -> datetime:
    """Store a token and return its expiry time. On a retry the token already exists, and keeps its expiry time."""
    acquire_advisory_lock(connection, "token", digest)
    _delete_expired_tokens(connection, digest)
    if stored_token := _SELECT_TOKEN.fetch_first(connection, digest=digest):
        expires_at = stored_token.expires_at
    else:
        owner = {"tenant_id": tenant_id, "key_id": key_id, "user_id": user.id, "incarnation": user.incarnation}
        connection.execute(insert(user_tokens).values(digest=digest, expires_at=expires_at, **owner))
    return expires_at


def _delete_expired_tokens(connection: Connection, digest: str) -> None:
    """Delete one batch of expired tokens, and also the token with `digest` if it has expired."""
    is_expired = user_tokens.c.expires_at < utc_now()
    batch = (
        select(user_tokens.c.digest).where(is_expired).limit(EXPIRED_TOKEN_BATCH_SIZE).with_for_update(skip_locked=True)
    )
    connection.execute(delete(user_tokens).where(user_tokens.c.digest.in_(batch)))
    connection.execute(delete(user_tokens).where(user_tokens.c.digest == digest, is_expired))
