"""Statements that are compiled once and run directly on the driver's cursor.

SQLAlchemy's overhead per call exceeds the database's own time for a lookup by key. Bypassing it makes such a lookup
about 4 times as fast (benchmarks/database.py).
"""

from collections import namedtuple
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import Any

from sqlalchemy import (
    ARRAY,
    BindParameter,
    ColumnClause,
    Connection,
    Dialect,
    Select,
    String,
    Update,
    bindparam,
    func,
    literal_column,
    select,
    true,
)
from sqlalchemy.exc import DBAPIError
from sqlalchemy.sql.visitors import replacement_traverse

from plateclick_common.database.types import get_bind_processor

type _AnySelect = Select[*tuple[Any, ...]]
_KEYS_ALIAS = "requested_keys"


class CompiledStatement:
    """A statement on the request path. It is compiled once for each dialect, so it cannot have a variable IN list."""

    def __init__(self, statement: _AnySelect | Update) -> None:
        self._statement = statement
        self._row_type: Any = namedtuple("_row_type", map(str, statement.exported_columns.keys()))  # type: ignore[misc]
        self._driver_statements: dict[tuple[str, ...], _DriverStatement] = {}

    def fetch_all(self, connection: Connection, **parameters: object) -> list[Any]:
        return list(map(self._row_type._make, self._compile(connection.dialect).execute(connection, parameters)))

    def fetch_first(self, connection: Connection, **parameters: object) -> Any:
        return next(iter(self.fetch_all(connection, **parameters)), None)

    def fetch_all_per_key(
        self, connection: Connection, key_names: Sequence[str], keys: Sequence[Sequence[str]]
    ) -> list[list[Any]]:
        """Return the unordered rows for each of `keys`, which has a string for each bind parameter in `key_names`.

        On PostgreSQL all keys share one round trip.
        """
        if connection.dialect.name != "postgresql" or len(keys) < 2:
            return [self.fetch_all(connection, **dict(zip(key_names, key, strict=True))) for key in keys]
        key_arrays = dict(zip(key_names, map(list, zip(*keys, strict=True)), strict=True))
        rows_per_key = [list[Any]() for _ in keys]
        for *row, key_number in self._compile(connection.dialect, key_names).execute(connection, key_arrays):
            rows_per_key[key_number - 1].append(self._row_type._make(row))
        return rows_per_key

    def fetch_first_per_key(
        self, connection: Connection, key_names: Sequence[str], keys: Sequence[Sequence[str]]
    ) -> list[Any]:
        return [rows[0] if rows else None for rows in self.fetch_all_per_key(connection, key_names, keys)]

    def _compile(self, dialect: Dialect, key_names: Sequence[str] = ()) -> _DriverStatement:
        cache_key = (dialect.name, *key_names)
        if cache_key not in self._driver_statements:
            statement = _build_lateral_join(self._statement, key_names) if key_names else self._statement
            self._driver_statements[cache_key] = _DriverStatement(statement, dialect)
        return self._driver_statements[cache_key]


class _DriverStatement:
    """The SQL text of a statement for one dialect, with the type conversions of its parameters and columns."""

    def __init__(self, statement: _AnySelect | Update, dialect: Dialect) -> None:
        compiled = statement.compile(dialect=dialect)
        binds = [(name, compiled.binds[name]) for name in compiled.positiontup or compiled.bind_names.values()]
        self._sql = compiled.string
        self._dialect = dialect
        self._columns = statement.exported_columns
        self._binds = [(name, bind.value, get_bind_processor(bind.type, dialect)) for name, bind in binds]
        self._result_processors: list[tuple[int, Callable[[Any], Any]]] | None = None

    def execute(self, connection: Connection, parameters: Mapping[str, object]) -> Sequence[Sequence[Any]]:
        values: Any = {}
        for name, literal_value, bind_processor in self._binds:
            value = parameters[name] if literal_value is None else literal_value
            values[name] = bind_processor(value) if bind_processor else value
        if self._dialect.positional:
            values = [values[name] for name, _, _ in self._binds]
        with _open_driver_cursor(connection) as cursor:
            cursor.execute(self._sql, values)
            if self._result_processors is None:
                self._result_processors = list(self._find_result_processors(cursor.description))
            rows: Sequence[Sequence[Any]] = cursor.fetchall()
        for index, result_processor in self._result_processors:
            rows = [(*row[:index], result_processor(row[index]), *row[index + 1 :]) for row in rows]
        return rows

    def _find_result_processors(
        self, description: Sequence[Sequence[Any]]
    ) -> Iterator[tuple[int, Callable[[Any], Any]]]:
        for index, column in enumerate(self._columns):
            column_type = column.type.dialect_impl(self._dialect)
            if result_processor := column_type.result_processor(self._dialect, description[index][1]):
                yield index, result_processor


def _build_lateral_join(statement: _AnySelect | Update, key_names: Sequence[str]) -> _AnySelect:
    """Return a query that runs `statement` for each element of the array parameters `key_names`.

    Its last column is the element's number, from 1.
    """

    def replace_key_parameter(element: Any, **_: Any) -> ColumnClause[str] | None:
        if isinstance(element, BindParameter) and element.key in key_names:
            return literal_column(f"{_KEYS_ALIAS}.{element.key}", String)
        return None

    assert isinstance(statement, Select), "only a SELECT can run per key"
    key_arrays = func.unnest(*(bindparam(name, type_=ARRAY(String)) for name in key_names))
    keys = key_arrays.table_valued(*key_names, with_ordinality="key_number").render_derived(_KEYS_ALIAS)
    query_per_key: Any = replacement_traverse(statement, {}, replace_key_parameter)
    # OFFSET 0 stops the planner from flattening the subquery, so it does one index lookup for each key.
    rows = select(query_per_key.subquery()).offset(0).lateral()
    return select(rows, keys.c.key_number).select_from(keys.join(rows, true()))


@contextmanager
def _open_driver_cursor(connection: Connection) -> Iterator[Any]:
    """Yield a DBAPI cursor, and translate its errors as SQLAlchemy does."""
    if not connection.in_transaction():  # otherwise connection.commit() would do nothing
        connection.begin()
    driver_connection = connection.connection
    dialect = connection.dialect
    try:
        with closing(driver_connection.cursor()) as cursor:
            yield cursor
    except dialect.loaded_dbapi.Error as error:
        if is_disconnected := dialect.is_disconnect(error, driver_connection, None):
            connection.invalidate(error)
        raise DBAPIError.instance(
            None, None, error, dialect.loaded_dbapi.Error, connection_invalidated=is_disconnected, dialect=dialect
        ) from error
