"""The SQL tables that services share."""

from sqlalchemy import BigInteger, Column, Float, Integer, MetaData, String, Table, Text

from plateclick_common.database import UtcDateTime

metadata = MetaData()

revisions = Table(
    "revisions",
    metadata,
    Column("tenant_id", String, primary_key=True),
    Column("user_id", String, primary_key=True),
    Column("incarnation", String),
    Column("revision", BigInteger, nullable=False),
)

jobs = Table(
    "jobs",
    metadata,
    Column("id", String, primary_key=True),
    Column("tenant_id", String, nullable=False),
    Column("kind", String, nullable=False),
    Column("status", String, nullable=False, index=True),
    Column("progress", Float, nullable=False),
    Column("error", Text),
    Column("interruptions", Integer, nullable=False, server_default="0"),
    Column("created_at", UtcDateTime, nullable=False),
    Column("finished_at", UtcDateTime),
)
