"""Parses Excel workbooks: every visible sheet that has a header."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import IO, Any
from zipfile import ZipFile

from openpyxl import load_workbook

from plateclick_recipes.imports.parsing.aliases import normalize_name
from plateclick_recipes.imports.parsing.entries import (
    ParsedEntry,
    RejectedEntry,
    SkippedEntry,
    chain_in_dependency_order,
)
from plateclick_recipes.imports.parsing.errors import FileParseError, UnsupportedContentError
from plateclick_recipes.imports.parsing.formats.workbook_parts import read_annotations, read_superscripts
from plateclick_recipes.imports.parsing.input_file import InputFile
from plateclick_recipes.imports.parsing.tables.annotations import CellAnnotation, TableAnnotations, UnreadRange
from plateclick_recipes.imports.parsing.tables.headers import MAX_COLUMN_COUNT, detect_header
from plateclick_recipes.imports.parsing.tables.note_rows import is_legend_table, list_note_texts
from plateclick_recipes.imports.parsing.tables.table_parser import InputTable, parse_table
from plateclick_recipes.imports.parsing.values.cells import (
    AnnotatedBlankCell,
    NumberedRow,
    has_content,
    list_cell_texts,
)

type CellOverrides = dict[int, dict[int, object]]
"""Replacement values for one sheet, by row number (from 1) and column index (from 0)."""

MAX_INSPECTED_BYTES = 16 * 2**20
"""A limit on the sheets' uncompressed size. openpyxl reports merged cells only if it loads the whole workbook."""
MAX_NOTE_SHEET_ROW_COUNT = 10_000
UNCALCULATED_FORMULA_VALUE = "#N/A"
_DEFAULT_SHEET_NAME = re.compile(r"(?:sheet|tabelle|feuil|hoja|foglio|blad) ?\d*", re.I)
_WHITE_COLORS = (("theme", 0), ("indexed", 1), ("indexed", 9))
_MATRIX_MARK = re.compile(r".{1,3}|(may )?contains?|traces?", re.I)
_ANNOTATION_XML = re.compile(rb"<(\w+:)?((mergeCell|f|legacyDrawing)[ >]|c [^>]*\bs=[^>]*(/>|></)|t\b[^>]*>\s+</)")
"""Matches a merged range, a formula, a comment, a blank cell with a style, or a text that is only spaces."""


def parse_workbook(input_file: InputFile) -> Iterator[ParsedEntry]:
    try:
        overrides_by_sheet = _read_cell_overrides(input_file.file)
        workbook = load_workbook(input_file.file, read_only=True, data_only=True, keep_links=False)
        with ZipFile(input_file.file) as archive:
            superscripts_by_text = read_superscripts(archive)
            table_by_name = {
                sheet.title: _build_table(archive, sheet, overrides_by_sheet, superscripts_by_text)
                for sheet in workbook.worksheets
            }
    except Exception as error:  # openpyxl propagates any exception from its XML parsers.
        raise FileParseError(f"The workbook is corrupt ({error}).") from error
    with closing(workbook):
        legend_sheet_names = _share_note_sheets(table_by_name, input_file) if len(table_by_name) > 1 else set()
        for sheet in workbook.worksheets:
            if sheet.sheet_state != "visible" and sheet.title not in legend_sheet_names:
                input_file.diagnostics.add_note(f"The sheet {sheet.title!r} is hidden, so it was not imported.")
        tables = [(name, table) for name, table in table_by_name.items() if workbook[name].sheet_state == "visible"]
        if len(tables) == 1:
            yield from parse_table(tables[0][1], input_file)
        else:
            parsers = (
                partial(_parse_named_sheet, sheet_name, table, input_file)
                for sheet_name, table in tables
                if sheet_name not in legend_sheet_names
            )
            yield from chain_in_dependency_order(parsers)


def _build_table(
    archive: ZipFile,
    sheet: Any,
    overrides_by_sheet: dict[str, CellOverrides] | None,
    superscripts_by_text: dict[str, str],
) -> InputTable:
    annotations: TableAnnotations = read_annotations(archive, sheet._worksheet_path)
    annotations.sheet_name = None if _DEFAULT_SHEET_NAME.fullmatch(sheet.title) else sheet.title
    if overrides_by_sheet is None:
        annotations.unread_ranges.append(UnreadRange("too many cells to inspect its colors and merged ranges"))
    overrides = (overrides_by_sheet or {}).get(sheet.title, {})
    for line, row_overrides in overrides.items():
        for index, cell in row_overrides.items():
            if isinstance(cell, AnnotatedBlankCell) and cell.is_merged:
                annotations.cells_by_line[line].append(CellAnnotation(index, "merged value", str(cell.annotation)))
    for line, cells in _iter_rows(sheet, {}) if superscripts_by_text else ():
        for index, cell in enumerate(() if isinstance(cells, RejectedEntry) else cells):
            if codes := superscripts_by_text.get(str(cell).strip()):
                annotations.cells_by_line[line].append(CellAnnotation(index, "superscript", codes))
    return InputTable("xlsx", partial(_iter_rows, sheet, overrides), annotations=annotations)


def _share_note_sheets(table_by_name: dict[str, InputTable], input_file: InputFile) -> set[str]:
    """Apply the notices, legends and rows about a dish, from the sheets without recipes, to every sheet.

    Return the names of the sheets that are a legend.
    """
    texts: list[str] = []
    texts_by_title: dict[str, list[str]] = defaultdict(list)
    legend_sheet_names = set()
    for name, table in table_by_name.items():
        if is_legend_table(table.iter_rows()):
            legend_sheet_names.add(name)
            input_file.diagnostics.add_note(f"The sheet {name!r} appears to be a legend, and applies to every sheet.")
        elif detect_header(table.iter_rows(), input_file.options):
            continue
        texts += list_note_texts(table.iter_rows())
        for _, cells in islice(table.iter_rows(), MAX_NOTE_SHEET_ROW_COUNT):
            if not isinstance(cells, RejectedEntry) and len(row_texts := list_cell_texts(cells)) > 1:
                texts_by_title[normalize_name(row_texts[0])].append(", ".join(row_texts[1:]))
    for table in table_by_name.values():
        table.annotations.texts += texts
        table.annotations.texts_by_title = texts_by_title
    return legend_sheet_names


def _parse_named_sheet(sheet_name: str, table: InputTable, input_file: InputFile) -> Iterator[ParsedEntry]:
    """Parse one of several sheets, like a member of an archive."""
    try:
        for entry in parse_table(table, replace(input_file, name=f"{input_file.name}/{sheet_name}")):
            entry.file = sheet_name
            yield entry
    except UnsupportedContentError as error:
        yield SkippedEntry(f"{error} Any notice on the sheet was applied to the other sheets.", file=sheet_name)


def _iter_rows(sheet: Any, overrides: CellOverrides) -> Iterator[NumberedRow]:
    """Yield the sheet's rows, each non-empty one padded to the greatest width so far."""
    sheet.reset_dimensions()  # Some programs write dimensions that are too small.
    width = 0
    try:
        for row_number, cells in enumerate(sheet.iter_rows(values_only=True), 1):
            if row_overrides := overrides.get(row_number):
                padded_cells = _pad_cells(cells, max(row_overrides) + 1)
                cells = [row_overrides.get(index, cell) for index, cell in enumerate(padded_cells)]
            if has_content(cells[MAX_COLUMN_COUNT:]):
                yield row_number, RejectedEntry(f"the row has more than {MAX_COLUMN_COUNT} columns")
                continue
            cells = cells[:MAX_COLUMN_COUNT]
            width = max(width, len(cells))
            yield row_number, _pad_cells(cells, width) if cells else []
    except Exception as error:
        raise FileParseError(f"The sheet {sheet.title!r} is corrupt ({error}).") from error


def _pad_cells(cells: Any, width: int) -> list[Any]:
    return [*cells, *[None] * (width - len(cells))]


def _read_cell_overrides(file: IO[bytes]) -> dict[str, CellOverrides] | None:
    """Find, by sheet name, the cells that read as blank but are not. In an allergen matrix, each could be a mark.

    Return None if the sheets exceed MAX_INSPECTED_BYTES.
    """
    with ZipFile(file) as archive:
        members = [member for member in archive.infolist() if member.filename.startswith("xl/worksheets/")]
        if sum(member.file_size for member in members) > MAX_INSPECTED_BYTES:
            return None
        members += [member for member in archive.infolist() if member.filename == "xl/sharedStrings.xml"]
        # Without this check, parsing a workbook that has no such cells takes 42% more CPU time.
        parts = (archive.open(member).read(MAX_INSPECTED_BYTES) for member in members)
        if not any(map(_ANNOTATION_XML.search, parts)):
            return {}
    value_workbook = load_workbook(file, read_only=False, data_only=True, keep_links=False)
    formula_workbook = load_workbook(file, read_only=True, data_only=False, keep_links=False)
    overrides_by_sheet = {}
    for sheet in value_workbook.worksheets:
        overrides: CellOverrides = defaultdict(dict)
        for row_number, column_number, value in _iter_cell_overrides(sheet, formula_workbook[sheet.title]):
            overrides[row_number][column_number - 1] = value
        overrides_by_sheet[sheet.title] = overrides
    return overrides_by_sheet


def _iter_cell_overrides(sheet: Any, formula_sheet: Any) -> Iterator[tuple[int, int, object]]:
    """Yield (row number, column number, value). A later value for the same cell replaces an earlier one.

    A merged mark is copied to each cell of its range, and a formula without a cached result becomes an error.
    Other merged text, comments and fills become an AnnotatedBlankCell, which only allergen columns evaluate.
    """
    # The public iter_rows would create every empty cell up to the last used one.
    for (row_number, column_number), cell in sheet._cells.items():
        is_blank = cell.value is None or (isinstance(cell.value, str) and not cell.value.strip())
        if is_blank and cell.comment:
            yield row_number, column_number, AnnotatedBlankCell(cell.comment.text)
        elif is_blank and (fill := _get_fill(cell)):
            yield row_number, column_number, AnnotatedBlankCell(fill=fill)
    for merged_range in sheet.merged_cells.ranges:
        value = sheet.cell(merged_range.min_row, merged_range.min_col).value
        if value is None:
            continue
        if _MATRIX_MARK.fullmatch(str(value)):
            for row_number, column_number in merged_range.cells:
                yield row_number, column_number, value
        else:
            for row_number, column_number in merged_range.left[1:]:
                yield row_number, column_number, AnnotatedBlankCell(value, is_merged=True)
    for row_number, cells in enumerate(formula_sheet.iter_rows(), 1):
        for column_number, cell in enumerate(cells, 1):
            if cell.data_type == "f":
                result = sheet.cell(row_number, column_number)
                if result.value is None and result.data_type == "n":
                    yield row_number, column_number, UNCALCULATED_FORMULA_VALUE


def _get_fill(cell: Any) -> object:
    """Return a hashable description of the cell's fill, or None if it has none or is white.

    A diagonal border, which draws a slash or a cross in the cell, counts as a fill.
    """
    if cell.border.diagonalUp or cell.border.diagonalDown:
        return "diagonal"
    if cell.fill.fill_type != "solid":
        return cell.fill.fill_type
    color = cell.fill.fgColor
    is_white = str(color.value).upper().endswith("FFFFFF") or (color.type, color.value) in _WHITE_COLORS
    return None if is_white and not color.tint else (color.type, color.value, color.tint)
