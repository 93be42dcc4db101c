"""Parses a table from any format into recipes or events."""

import re
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from plateclick_recipes.imports.parsing.aliases import normalize_name
from plateclick_recipes.imports.parsing.allergens import matrix_layout
from plateclick_recipes.imports.parsing.allergens.fill_colors import FillColorDetector
from plateclick_recipes.imports.parsing.columns import (
    LAYOUT_NEUTRAL_FIELDS,
    TableColumn,
    find_duplicate_column,
    map_columns,
    parse_column_overrides,
)
from plateclick_recipes.imports.parsing.entries import (
    SECTION_NOTE_NAME,
    ParsedEntry,
    ParsedRecipe,
    RejectedEntry,
    parse_or_reject,
)
from plateclick_recipes.imports.parsing.errors import FileParseError, UnsupportedContentError
from plateclick_recipes.imports.parsing.input_file import InputFile
from plateclick_recipes.imports.parsing.notes.headings import to_heading_note
from plateclick_recipes.imports.parsing.tables.annotations import TableAnnotations
from plateclick_recipes.imports.parsing.tables.headers import HEADER_SEARCH_ROW_COUNT, TableHeader, detect_header
from plateclick_recipes.imports.parsing.tables.history import EventRowParser, infer_event_type
from plateclick_recipes.imports.parsing.tables.row_grouper import RowGrouper
from plateclick_recipes.imports.parsing.tables.row_parser import RecipeRowParser
from plateclick_recipes.imports.parsing.tables.sections import SectionHeading, find_section_heading
from plateclick_recipes.imports.parsing.tables.table_notes import TableNoteIndex
from plateclick_recipes.imports.parsing.values.cells import (
    Cells,
    NumberedRow,
    get_cell_text,
    has_content,
    list_cell_texts,
)
from plateclick_recipes.imports.parsing.values.numbers import DecimalMark

DECIMAL_SAMPLE_ROW_COUNT = 500
_DECIMAL_MARK_BY_OPTION = {"comma": ",", "point": "."}
_RECIPE_CONTENT_FIELDS = ("ingredients", "description", "allergen")
_QUANTITY_COLUMN_NAMES = {"qty", "quantity", "amount", "unit", "uom"}
_UNAMBIGUOUS_DECIMAL = re.compile(r"(?:\d+|[\d.]+(?=,)|[\d,]+(?=\.))([.,])(?:\d\d?|\d{4,})")
_TOTALS_LABEL = re.compile(r"\s*(?:(?:grand |sub-?)?totals?|sum|summe|gesamt):?\s*", re.I)


@dataclass(frozen=True)
class InputTable:
    format_name: str
    iter_rows: Callable[[], Iterator[NumberedRow]]
    """Each call starts again at the first row."""
    default_decimal_mark: DecimalMark = None
    """Used if no number in the table reveals the decimal mark."""
    annotations: TableAnnotations = field(default_factory=TableAnnotations)


def parse_table(table: InputTable, input_file: InputFile) -> Iterator[ParsedEntry]:
    header = detect_header(table.iter_rows(), input_file.options)
    if header is None or header.recognized_count == 1:
        matrix_layout.reject_transposed_matrix(_read_first_rows(table, 2 * HEADER_SEARCH_ROW_COUNT))
    if header is None:
        raise UnsupportedContentError(_describe_missing_header(table))
    _validate_header(header, input_file)
    parse_rows = _parse_event_rows if header.is_history else _parse_recipe_rows
    yield from parse_rows(table, header, input_file)


def _parse_event_rows(table: InputTable, header: TableHeader, input_file: InputFile) -> Iterator[ParsedEntry]:
    input_file.diagnostics.record_format("history")
    row_parser = EventRowParser(header.columns, _iter_data_rows(table, header, input_file), input_file)
    for line, cells in _iter_data_rows(table, header, input_file):
        if isinstance(cells, RejectedEntry):
            yield RejectedEntry(cells.reason, line=line)
        else:
            yield parse_or_reject(line, row_parser.parse_row, cells)


def _parse_recipe_rows(table: InputTable, header: TableHeader, input_file: InputFile) -> Iterator[ParsedEntry]:
    _validate_recipe_table(table, header, input_file)
    input_file.diagnostics.record_format(table.format_name)
    note_index = TableNoteIndex(table.iter_rows, header, table.annotations.list_table_texts(header))
    for line in sorted(note_index.note_lines):
        input_file.diagnostics.add_note(f"Line {line} appears to be a notice, footnote or legend, and not a recipe.")
    if unread_cause := table.annotations.find_unread_marks(header):
        input_file.diagnostics.add_note(
            f"A sheet has {unread_cause}, so some allergen marks may not have been read, and none of its rows is a "
            "review. Type every mark into its cell, and save the sheet as CSV."
        )
    data_rows = _iter_data_rows(table, header, input_file, note_index.note_lines)
    color_detector = FillColorDetector(
        header.columns, (cells for _, cells in data_rows if not isinstance(cells, RejectedEntry))
    )
    decimal_option = input_file.options.decimal
    decimal_mark = _DECIMAL_MARK_BY_OPTION[decimal_option] if decimal_option else _detect_decimal_mark(table)
    row_parser = RecipeRowParser(
        header.columns, input_file.diagnostics, decimal_mark, has_unread_marks=bool(unread_cause)
    )

    section_by_line: dict[int, SectionHeading] = {}

    def iter_checked_rows() -> Iterator[NumberedRow]:
        for line, cells in _iter_data_rows(table, header, input_file, note_index.note_lines, section_by_line):
            reason = None if isinstance(cells, RejectedEntry) else color_detector.find_rejection_reason(cells)
            yield line, RejectedEntry(reason) if reason else cells

    for entry, group in RowGrouper(header.columns, iter_checked_rows).parse_groups(row_parser.parse_row):
        if group and isinstance(entry, ParsedRecipe):
            if section := section_by_line.get(entry.line):
                entry.named_notes.append(to_heading_note(section.text, SECTION_NOTE_NAME, is_group_name=True))
            table.annotations.apply_to(entry, group.lines, header.columns)
            note_index.apply_to(entry, group, section)
        yield entry


def _iter_data_rows(
    table: InputTable,
    header: TableHeader,
    input_file: InputFile,
    excluded_lines: Container[int] = (),
    section_by_line: dict[int, SectionHeading] | None = None,
) -> Iterator[NumberedRow]:
    """Yield the rows below `header`, except blank rows, repeated headers, code fences, totals and section headings.

    For each row below a section heading, that heading is added to `section_by_line`.
    """
    section = None
    has_recipe_content = any(column.field in _RECIPE_CONTENT_FIELDS for column in header.columns)
    has_uppercase_titles = has_recipe_content and _has_uppercase_titles(table, header)
    for line, cells in table.iter_rows():
        if line <= header.line or line in excluded_lines:
            continue
        if isinstance(cells, RejectedEntry):
            yield line, cells
        elif not has_content(cells) or header.matches_row(cells) or str(cells[0]).startswith("```"):
            continue
        elif _is_totals_row(cells):
            input_file.diagnostics.add_note(f"Line {line} appears to be a row of totals, and was ignored.")
        elif heading := _find_section_heading(cells, header, has_recipe_content, has_uppercase_titles):
            input_file.diagnostics.add_note(f"Line {line} appears to be a section heading, and not a recipe.")
            section = SectionHeading(line, heading)
        elif has_content(cells[len(header.columns) :]):
            yield line, RejectedEntry("the row has more cells than the header; quote cells that contain the delimiter")
        else:
            if section and section_by_line is not None:
                section_by_line[line] = section
            yield line, matrix_layout.resolve_annotated_cells(cells, header.columns)


def _is_totals_row(cells: Cells) -> bool:
    if not _TOTALS_LABEL.fullmatch(str(cells[0])):
        return False
    return not any(map(str.isalpha, "".join(str(cell or "") for cell in cells[1:])))


def _find_section_heading(
    cells: Cells, header: TableHeader, has_recipe_content: bool, has_uppercase_titles: bool
) -> str | None:
    values = [cell for cell in cells if cell]
    if len(values) > 2 or header.named_count <= 1 or not has_content(cells[: header.title_index + 1]):
        return None
    return find_section_heading(list_cell_texts(values), has_recipe_content, has_uppercase_titles)


def _has_uppercase_titles(table: InputTable, header: TableHeader) -> bool:
    """Return whether the first row that has a title and another cell has that title in upper case."""
    for line, cells in table.iter_rows():
        if line <= header.line or isinstance(cells, RejectedEntry):
            continue
        if (title := get_cell_text(cells, header.title_index)) and len(list_cell_texts(cells)) > 1:
            return title.isupper()
    return True


def _validate_header(header: TableHeader, input_file: InputFile) -> None:
    if duplicate_name := find_duplicate_column(header.columns):
        raise FileParseError(f"The table has two columns named {duplicate_name!r}. Rename the one to be ignored.")
    if input_file.archive_depth:  # `map` may refer to another file in the archive.
        return
    column_names = {normalize_name(column.name) or column.name for column in header.columns}
    for column_name, _ in parse_column_overrides(input_file.options.map):
        if column_name not in column_names:
            raise UnsupportedContentError(
                f"`map` names the column {column_name!r}, which is not in the header on line {header.line}."
            )


def _validate_recipe_table(table: InputTable, header: TableHeader, input_file: InputFile) -> None:
    if _is_history_without_user_column(header, input_file):
        raise FileParseError(
            "The table appears to be an event history, but no column is recognized as the user. Name one with `map`, "
            "as in user_id=COLUMN. If the rows are recipes, name the title column instead, as in title=COLUMN."
        )
    if _is_item_quantity_list(header.columns):
        raise UnsupportedContentError(
            "The table appears to list one recipe's ingredients, or an inventory. Use the columns Dish and Ingredient, "
            "with the title in each row. If the items are recipes, name their column with `map`, as in title=COLUMN."
        )
    if any(column.field == "allergen" for column in header.columns):
        for line, cells in table.iter_rows():
            if not isinstance(cells, RejectedEntry):
                matrix_layout.reject_free_from_legend(line, cells)
                matrix_layout.reject_reordered_header(line, cells, header.columns)


def _is_history_without_user_column(header: TableHeader, input_file: InputFile) -> bool:
    """Detect a table of events that would otherwise be imported as recipes, possibly with user names as titles."""
    recipe_fields = {column.field for column in header.columns}
    if header.columns[header.title_index].is_overridden:
        return False
    if not recipe_fields <= {"id", "title", "course", "total_minutes", *LAYOUT_NEUTRAL_FIELDS}:
        return False
    column_names = tuple(column.name for column in header.columns)
    event_fields = {column.field for column in map_columns(column_names, (), "history")}
    has_event_type = bool(input_file.options.event_type or infer_event_type(input_file.name))
    return "recipe_id" in event_fields and (has_event_type or {"at", "rating"} <= event_fields)


def _is_item_quantity_list(columns: Sequence[TableColumn]) -> bool:
    """Detect a table that has only generic items and their quantities."""
    title_column = next(column for column in columns if column.field == "title")
    return (
        not title_column.is_overridden
        and normalize_name(title_column.name).removesuffix("name") in ("item", "product", "")
        and {column.field for column in columns} <= {"id", "title", *LAYOUT_NEUTRAL_FIELDS}
        and any(normalize_name(column.name) in _QUANTITY_COLUMN_NAMES for column in columns)
    )


def _read_first_rows(table: InputTable, row_count: int) -> list[Cells]:
    return [cells for _, cells in islice(table.iter_rows(), row_count) if not isinstance(cells, RejectedEntry)]


def _detect_decimal_mark(table: InputTable) -> DecimalMark:
    """Return the mark that the unambiguous numbers use, or None if they use both."""
    rows = _read_first_rows(table, DECIMAL_SAMPLE_ROW_COUNT)
    texts = (cell.strip() for cells in rows for cell in cells if isinstance(cell, str) and len(cell) < 30)
    marks = {match[1] for text in texts if (match := _UNAMBIGUOUS_DECIMAL.fullmatch(text))}
    if not marks:
        return table.default_decimal_mark
    return marks.pop() if len(marks) == 1 else None


def _describe_missing_header(table: InputTable) -> str:
    rows = _read_first_rows(table, HEADER_SEARCH_ROW_COUNT)
    if not any(map(has_content, rows)):
        return "It is empty."
    column_names = ", ".join(repr(str(cell)[:30]) for cell in max(rows, key=len)[:12] if cell is not None)
    return f"No title column is recognized among {column_names}. Name one with `map`, as in title=COLUMN."
