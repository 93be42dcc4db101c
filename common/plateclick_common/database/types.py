"""Column types that behave identically on SQLite and PostgreSQL."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import BigInteger, DateTime, Dialect, Integer, String, TypeDecorator
from sqlalchemy.types import TypeEngine

BinaryCollatedString = String().with_variant(String(collation="C"), "postgresql")
"""Sorts by code point, as Python and SQLite do, regardless of the server's locale."""
AutoIncrementInteger = BigInteger().with_variant(Integer, "sqlite")
"""SQLite auto-increments a primary key only if its type is exactly INTEGER."""


class UtcDateTime(TypeDecorator[datetime]):
    """An aware datetime, stored as naive UTC because SQLite has no time zones."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


def utc_now() -> datetime:
    return datetime.now(UTC)


def get_bind_processor(column_type: TypeEngine[Any], dialect: Dialect) -> Callable[[Any], Any] | None:
    """Return the function that converts a value of `column_type` for the driver, or None if it needs no conversion."""
    return column_type.dialect_impl(dialect).bind_processor(dialect)
