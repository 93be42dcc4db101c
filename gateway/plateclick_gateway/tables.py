"""The gateway's SQL tables."""

from sqlalchemy import Column, ForeignKey, Integer, MetaData, String, Table

from plateclick_common.database import UtcDateTime

metadata = MetaData()

tenants = Table(
    "tenants",
    metadata,
    Column("id", String, primary_key=True),
    Column("created_at", UtcDateTime, nullable=False),
)

api_keys = Table(
    "api_keys",
    metadata,
    Column("id", String, primary_key=True),
    Column("tenant_id", String, ForeignKey("tenants.id"), nullable=False),
    Column("name", String, nullable=False),
    Column("digest", String, nullable=False, unique=True),
    Column("created_at", UtcDateTime, nullable=False),
)

user_tokens = Table(
    "user_tokens",
    metadata,
    Column("digest", String, primary_key=True),
    Column("tenant_id", String, ForeignKey("tenants.id"), nullable=False),
    Column("key_id", String, ForeignKey("api_keys.id", ondelete="CASCADE"), nullable=False),
    Column("user_id", String, nullable=False),
    Column("incarnation", String, nullable=False, index=True),
    Column("expires_at", UtcDateTime, nullable=False, index=True),
)

erasures = Table(
    "erasures",
    metadata,
    Column("incarnation", String, primary_key=True),
    Column("tenant_id", String, nullable=False),
    Column("due_at", UtcDateTime, nullable=False, index=True),
    Column("passes", Integer, nullable=False),  # the number of completed deletion passes
)
