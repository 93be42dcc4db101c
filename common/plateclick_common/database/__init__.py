"""SQLite and PostgreSQL behind one async interface. A query is a function of a SQLAlchemy connection."""

from plateclick_common.database.base import Database, acquire_advisory_lock
from plateclick_common.database.bulk import bulk_insert
from plateclick_common.database.statements import CompiledStatement
from plateclick_common.database.types import AutoIncrementInteger, BinaryCollatedString, UtcDateTime, utc_now

__all__ = [
    "AutoIncrementInteger",
    "BinaryCollatedString",
    "CompiledStatement",
    "Database",
    "UtcDateTime",
    "acquire_advisory_lock",
    "bulk_insert",
    "utc_now",
]
