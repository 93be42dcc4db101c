"""Management of tenants and API keys, for the `plateclick` command."""

import re
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, delete, func, insert, select

from plateclick_common.database import acquire_advisory_lock, utc_now
from plateclick_common.errors import CommandError, ConfigurationError
from plateclick_common.ids import generate_id
from plateclick_common.settings import DEFAULT_TENANT_ID
from plateclick_gateway.auth.credentials import generate_api_key, hash_secret, is_user_token
from plateclick_gateway.tables import api_keys, tenants

STARTUP_KEY_ID = "startup"
MIN_API_KEY_LENGTH = 16


def set_startup_key(connection: Connection, secret: str) -> None:
    """Make `secret` an API key of the default tenant, replacing the key that the server last started with."""
    if not re.fullmatch(rf"[!-~]{{{MIN_API_KEY_LENGTH},}}", secret) or is_user_token(secret):
        raise ConfigurationError(
            f"PLATECLICK_API_KEY must be {MIN_API_KEY_LENGTH} or more ASCII characters without spaces, and must not "
            "be a user token. Unset it to have a key generated."
        )
    acquire_advisory_lock(connection, "startup key")
    if not _has_tenant(connection, DEFAULT_TENANT_ID):
        create_tenant(connection, DEFAULT_TENANT_ID)
    stored_key = connection.execute(select(api_keys).filter_by(digest=hash_secret(secret))).first()
    if stored_key is None:
        connection.execute(delete(api_keys).filter_by(id=STARTUP_KEY_ID))
        _insert_key(connection, STARTUP_KEY_ID, DEFAULT_TENANT_ID, "given at startup", secret)
    elif stored_key.id != STARTUP_KEY_ID:
        raise ConfigurationError(
            f"PLATECLICK_API_KEY is set to the client key {stored_key.id}, which cannot be the startup key. "
            "Unset it to start the server."
        )


def create_tenant(connection: Connection, tenant_id: str) -> None:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,63}", tenant_id):
        raise CommandError(
            f"The tenant name {tenant_id!r} is invalid. Use up to 64 lower-case letters, digits, '-' and '_', "
            "starting with a letter or digit, such as luigis-pizza."
        )
    if _has_tenant(connection, tenant_id):
        raise CommandError(f"The tenant {tenant_id!r} already exists. Add a key to it with `plateclick keys create`.")
    connection.execute(insert(tenants).values(id=tenant_id, created_at=utc_now()))


def list_tenants(connection: Connection) -> Sequence[Row[Any]]:
    query = select(tenants, func.count(api_keys.c.id).label("key_count")).outerjoin(api_keys).group_by(tenants.c.id)
    return connection.execute(query.order_by(tenants.c.id)).all()


def create_key(connection: Connection, tenant_id: str, name: str) -> tuple[str, str]:
    """Return the new API key's id and secret. Only a hash of the secret is stored."""
    if not _has_tenant(connection, tenant_id):
        raise CommandError(f"There is no tenant {tenant_id!r}. List the tenants with `plateclick tenants list`.")
    key_id = generate_id("key", size=6)
    secret = generate_api_key()
    _insert_key(connection, key_id, tenant_id, name, secret)
    return key_id, secret


def list_keys(connection: Connection) -> Sequence[Row[Any]]:
    return connection.execute(select(api_keys).order_by(api_keys.c.tenant_id, api_keys.c.created_at)).all()


def revoke_key(connection: Connection, key_id: str) -> None:
    """Delete an API key. The deletion cascades to the user tokens that it issued."""
    if key_id == STARTUP_KEY_ID:
        raise CommandError(
            f"The key {key_id!r} cannot be revoked, because the server recreates it at startup. To replace it, restart "
            "with another PLATECLICK_API_KEY or, if that is unset, delete `api-key` in the data directory and restart."
        )
    if not connection.execute(delete(api_keys).filter_by(id=key_id)).rowcount:
        raise CommandError(f"There is no key {key_id!r}. List the key ids with `plateclick keys list`.")


def _has_tenant(connection: Connection, tenant_id: str) -> bool:
    return connection.scalar(select(tenants.c.id).filter_by(id=tenant_id)) is not None


def _insert_key(connection: Connection, key_id: str, tenant_id: str, name: str, secret: str) -> None:
    values = {"id": key_id, "tenant_id": tenant_id, "name": name, "digest": hash_secret(secret)}
    connection.execute(insert(api_keys).values(**values, created_at=utc_now()))
