"""Multi-row inserts.

The driver's `executemany` releases the GIL for every row and must then wait to reacquire it. Beside a busy thread,
one statement for many rows is about 8 times as fast (benchmarks/database.py).
"""

from collections.abc import Mapping, Sequence
from itertools import batched, chain
from typing import Any

from sqlalchemy import Connection, Table

from plateclick_common.database.types import get_bind_processor

MAX_BIND_PARAMETERS = 8_000
"""For each statement. SQLite's limit is 32,766."""


def bulk_insert(connection: Connection, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
    """Insert `rows`, which map column keys to values. A column that a row omits is null."""
    dialect = connection.dialect
    values_per_column = []
    for column in table.columns:
        key = column.key
        values = [row.get(key) for row in rows]
        bind_processor = get_bind_processor(column.type, dialect)
        values_per_column.append(list(map(bind_processor, values)) if bind_processor else values)
    column_count = len(table.columns)
    column_names = ", ".join(map(dialect.identifier_preparer.format_column, table.columns))
    row_placeholder = f"({', '.join(['?' if dialect.positional else '%s'] * column_count)})"
    for batch in batched(zip(*values_per_column, strict=True), MAX_BIND_PARAMETERS // column_count, strict=False):
        placeholders = ", ".join([row_placeholder] * len(batch))
        sql = f"INSERT INTO {table.name} ({column_names}) VALUES {placeholders}"
        connection.exec_driver_sql(sql, tuple(chain.from_iterable(batch)))
