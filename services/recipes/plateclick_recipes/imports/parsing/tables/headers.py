"""Detects a table's header among its first rows."""

import re
from collections.abc import Iterable
from itertools import islice, pairwise
from typing import NamedTuple

from plateclick_client.schemas.imports import ImportOptions
from plateclick_recipes.imports.parsing.columns import (
    LAYOUT_NEUTRAL_FIELDS,
    ColumnOverrides,
    TableColumn,
    map_column,
    map_columns,
    parse_column_overrides,
)
from plateclick_recipes.imports.parsing.entries import RejectedEntry
from plateclick_recipes.imports.parsing.tables.column_groups import is_subheader, merge_header_rows
from plateclick_recipes.imports.parsing.values.cells import Cells, NumberedRow, has_content

HEADER_SEARCH_ROW_COUNT = 30
MAX_COLUMN_COUNT = 500
MAX_COLUMN_NAME_LENGTH = 200
_RECIPE_ONLY_FIELDS = {"ingredients", "some_ingredients", "instructions"}
_CUSTOMER_COLUMN_NAME = re.compile("customer|guest|diner|member", re.I)
_UNNAMED_TITLE_COLUMN = TableColumn("", "title")
"""An allergen matrix often has an empty top-left cell."""


class TableHeader(NamedTuple):
    line: int
    columns: tuple[TableColumn, ...]
    is_history: bool
    recognized_count: int
    """The number of columns that map to a field, except LAYOUT_NEUTRAL_FIELDS."""
    named_count: int
    """The number of columns whose name is not empty."""
    source_rows: tuple[list[str], ...]
    """The one or two rows of names from which the header was built."""

    @property
    def title_index(self) -> int:
        return next((index for index, column in enumerate(self.columns) if column.field == "title"), 0)

    def matches_row(self, cells: Cells) -> bool:
        """Return whether `cells` repeats the header, as in concatenated files or on each printed page."""
        first_name = _to_column_name(cells[0])
        return any(first_name == names[0] and _to_column_names(cells) == names for names in self.source_rows)


def detect_header(rows: Iterable[NumberedRow], options: ImportOptions) -> TableHeader | None:
    """Return the row, or pair of adjacent rows, with the most recognized columns. The earliest wins a tie."""
    non_empty_rows = ((line, cells) for line, cells in rows if isinstance(cells, RejectedEntry) or has_content(cells))
    candidate_rows = [
        (line, names)
        for line, cells in islice(non_empty_rows, HEADER_SEARCH_ROW_COUNT)
        if not isinstance(cells, RejectedEntry) and (names := _to_column_names(cells))
    ]
    overrides = parse_column_overrides(options.map)
    single_row_headers = [_build_header(line, names, options, (names,)) for line, names in candidate_rows]
    headers = single_row_headers.copy()
    for index, ((_, upper_names), (line, lower_names)) in enumerate(pairwise(candidate_rows)):
        if _get_precedence(single_row_headers[index + 1]) > _get_precedence(single_row_headers[index]):
            names = merge_header_rows(_remove_stray_text(upper_names, lower_names, overrides), lower_names, overrides)
        elif is_subheader(upper_names, lower_names, overrides):
            names = merge_header_rows(upper_names, lower_names, overrides)
        else:
            continue
        if (header := _build_header(line, names, options, (upper_names, lower_names))) and not header.is_history:
            headers[index : index + 2] = None, header
    return max(filter(None, headers), key=lambda header: (header.recognized_count, header.named_count), default=None)


def is_history_header(names: tuple[str, ...], options: ImportOptions) -> bool:
    """Return whether `names` are the columns of an event history.

    A recipe table may have an author column, so a user column alone is not sufficient.
    """
    overrides = parse_column_overrides(options.map)
    recipe_columns = [
        column for column in map_columns(names, overrides, "recipes") if column.field not in LAYOUT_NEUTRAL_FIELDS
    ]
    event_columns = [column for column in map_columns(names, overrides, "history") if column.field]
    event_column_by_field = {column.field: column for column in event_columns}
    if not {"user_id", "recipe_id"} <= event_column_by_field.keys():
        return False
    if any(column.field in _RECIPE_ONLY_FIELDS for column in recipe_columns):
        return False
    user_column = event_column_by_field["user_id"]
    if options.event_type or user_column.is_overridden:
        return True
    if _CUSTOMER_COLUMN_NAME.search(user_column.name) and "at" in event_column_by_field:
        return True
    is_email_column = "mail" in user_column.name.lower()  # Weak evidence, because authors have email addresses too.
    return len(recipe_columns) <= (1 if is_email_column else len(event_columns))


def _to_column_name(cell: object) -> str:
    return "" if cell is None else str(cell).strip().lstrip("\ufeff")[:MAX_COLUMN_NAME_LENGTH]


def _to_column_names(cells: Cells) -> list[str]:
    return _strip_trailing_blanks(list(map(_to_column_name, cells[:MAX_COLUMN_COUNT])))


def _strip_trailing_blanks(names: list[str]) -> list[str]:
    return names[: max((position for position, name in enumerate(names, 1) if name), default=0)]


def _build_header(
    line: int, names: list[str], options: ImportOptions, source_rows: tuple[list[str], ...]
) -> TableHeader | None:
    """Return None if `names` are the columns of neither a history nor a recipe table."""
    labels = tuple(name or f"column {position}" for position, name in enumerate(names, 1))
    is_history = is_history_header(labels, options)
    columns = map_columns(labels, parse_column_overrides(options.map), "history" if is_history else "recipes")
    fields = [column.field for column in columns if column.field not in LAYOUT_NEUTRAL_FIELDS]
    if not is_history and "title" not in fields:
        if fields.count("allergen") <= 2 or names[0]:
            return None
        columns = (_UNNAMED_TITLE_COLUMN, *columns[1:])
    return TableHeader(line, columns, is_history, len(fields), sum(map(bool, names)), source_rows)


def _get_precedence(header: TableHeader | None) -> int:
    """Of two adjacent rows, the one that names the title column is the header, and the other can only extend it."""
    if header is None:
        return 0
    return 1 if header.columns[0] == _UNNAMED_TITLE_COLUMN else 2


def _remove_stray_text(upper_names: list[str], lower_names: list[str], overrides: ColumnOverrides) -> list[str]:
    """Blank out text above the header, such as a date or a signature, that would otherwise add a column."""
    return _strip_trailing_blanks(
        [
            name if any(lower_names[index : index + 1]) or map_column(name, overrides).subjects else ""
            for index, name in enumerate(upper_names)
        ]
    )
