"""Parses a row's allergen and diet columns. An ambiguous cell counts as "contains" or as "unknown", never as safe."""

import re
from collections.abc import Sequence
from datetime import date, time
from typing import Any, NamedTuple

from plateclick_client.schemas.diet import ALLERGENS
from plateclick_recipes.imports.parsing.aliases import (
    BRACKETED_TEXT,
    find_mentioned_allergens,
    lookup_alias,
    normalize_name,
    parse_allergen_label,
)
from plateclick_recipes.imports.parsing.coded_names import remove_code
from plateclick_recipes.imports.parsing.columns import TableColumn
from plateclick_recipes.imports.parsing.diagnostics import ImportDiagnostics
from plateclick_recipes.imports.parsing.entries import ParsedRecipe
from plateclick_recipes.imports.parsing.notes.redundancy import is_machine_text
from plateclick_recipes.imports.parsing.values.cells import CHECK_MARKS, CROSS_MARKS, SPREADSHEET_ERRORS, parse_boolean
from plateclick_recipes.imports.parsing.values.lists import is_nested, parse_labels

type MappedCells = Sequence[tuple[TableColumn, Any]]
"""The non-empty cells of a row, each with its column."""

MATRIX_STANDARD = "eu"
"""A complete matrix has the columns of the European Union's list, in which nuts exclude pine nuts and chestnuts."""
ALLERGENS_NOTE_NAME = "Allergens"
MAX_LABEL_WORD_COUNT = 2
BLANK_MARKS = set("-–—☐")
CLAIM_FIELDS = ("diet", "free_from")
"""In these columns, one of BLANK_MARKS means no."""
_DIET_FIELDS = ("diet", "diets")
_RESTRICTION_COLUMN_NAME = re.compile(r"al+erg|intoleran|^diet(?!aryfib)|maycontain|freefrom|traces|crossconta")
_WARNING_KEYWORD = re.compile(r"\b(?:contain|traces?\b|al+erg|cross.?contam|same (?:oil|fryer))", re.I)
_LIST_FILLER = re.compile(r"\b(?:contains|may contain)(?: traces of)?:?|(?<!\d)\.|\.(?!\d)", re.I)
_NO_ALLERGENS_VALUES = {"none", "no", "noallergens", "noneknown", "nil", "keine", "aucun", "ninguno"}


class _AllergenList(NamedTuple):
    allergens: list[str]
    is_recognized: bool
    """False if the cell also has a code, or a name that is not an allergen's."""


def is_contains_mark(value: object) -> bool:
    """Return True for anything but an explicit no: "may contain", "almonds", "?" and a cross all mean "contains"."""
    return str(value)[:1] in CROSS_MARKS or parse_boolean(value) is not False


def apply_restriction_columns(
    recipe: ParsedRecipe,
    columns: Sequence[TableColumn],
    cells: MappedCells,
    cell_count: int,
    diagnostics: ImportDiagnostics,
    has_unread_marks: bool,
) -> None:
    """Set the recipe's `declared_allergens` and `review`. `cell_count` is the row's length, including empty cells.

    A review asserts that the other allergens are absent, so it requires a matrix with a column for every allergen.
    Any text in these columns, other than an allergen's name or a plain mark, is kept for the notes.
    """
    marks = [(column, value) for column, value in cells if column.field == "allergen" and str(value) not in BLANK_MARKS]
    marked_allergens = _parse_marks(marks)
    list_cells = [(column, value) for column, value in cells if column.field == "declared_allergens"]
    free_from_cells = [(column, value) for column, value in cells if column.field == "free_from"]
    allergen_lists = [_parse_allergen_list(recipe, column, value) for column, value in list_cells]
    are_lists_recognized = all(allergen_list.is_recognized for allergen_list in allergen_lists)
    _add_column_notes(recipe, cells)
    declared_allergens = [
        *(allergen for allergen_list in allergen_lists for allergen in allergen_list.allergens),
        *(allergen for column, value in free_from_cells if not parse_boolean(value) for allergen in column.subjects),
    ]

    is_review = False
    if _has_complete_matrix(columns, diagnostics):
        if has_unread_marks:
            recipe.fields.review = None
        elif not marks:
            recipe.warnings.append(
                "no allergen is marked, so the allergens are unknown; if the recipe has none, write no in the columns"
            )
        elif blocker := _find_review_blocker(columns, cells, cell_count, are_lists_recognized):
            recipe.warnings.append(f"{blocker}, so the marked allergens are declared but the row is not a review")
            recipe.fields.review = None
        else:
            is_review = True

    diets = _parse_diets(recipe, cells)
    if is_review:
        recipe.fields.review = {
            "allergens": sorted({*marked_allergens, *declared_allergens}),
            "diets": sorted(diets) if any(column.field in _DIET_FIELDS for column in columns) else None,
            "standard": MATRIX_STANDARD,
        }
    else:
        declared_allergens += sorted(marked_allergens)
    recipe.replaces_declared_allergens = bool(list_cells) and are_lists_recognized
    if declared_allergens or list_cells:
        recipe.fields.declared_allergens = declared_allergens
    if free_from_cells or (not is_review and any(column.field in _DIET_FIELDS for column, _ in cells)):
        diagnostics.add_note(
            "Claims such as vegan or gluten-free were not applied: without a column for every allergen, "
            "each recipe is analyzed from its ingredients. A no in those columns is always applied."
        )


def _parse_marks(marks: MappedCells) -> list[str]:
    """Return the allergens that a matrix row marks as present."""
    symbols = {str(value)[:1] for _, value in marks}
    if symbols & CHECK_MARKS and (symbols & CROSS_MARKS or any(str(value).lower() == "x" for _, value in marks)):
        raise ValueError("the allergen columns mix check marks and crosses; write yes for what the recipe contains")
    allergens = [allergen for column, value in marks if is_contains_mark(value) for allergen in column.subjects]
    match [(column, value) for column, value in marks if not is_contains_mark(value)]:
        case [(column, "N" | "n")] if "tree_nut" in column.subjects:  # A single N is a menu's code for nuts.
            allergens += column.subjects
    return allergens


def _has_complete_matrix(columns: Sequence[TableColumn], diagnostics: ImportDiagnostics) -> bool:
    """Return whether every allergen has a column, and add a note if only some do. Gluten's column covers wheat."""
    covered = {allergen for column in columns if column.field == "allergen" for allergen in column.subjects}
    missing = [allergen for allergen in ALLERGENS if allergen not in covered and allergen != "wheat"]
    if covered and missing:
        diagnostics.add_note(
            f"There is no column for {', '.join(missing)}, so marked allergens are declared but no row is a review. "
            "To import the rows as reviews, add those columns."
        )
    return not missing


def _find_review_blocker(
    columns: Sequence[TableColumn], cells: MappedCells, cell_count: int, are_lists_recognized: bool
) -> str | None:
    """Return the reason why a row of a complete matrix cannot be a review, if there is one."""
    if cell_count < len(columns):
        return "the row is shorter than the header"
    if not are_lists_recognized:
        return "the allergen list has an item that is not recognized"
    allergen_indexes = [index for index, column in enumerate(columns) if column.field == "allergen"]
    matrix_columns = columns[allergen_indexes[0] : allergen_indexes[-1]]
    for column, value in cells:
        if column.field in (None, "more_ingredients"):
            is_mark = is_contains_mark(value) and (column in matrix_columns or find_mentioned_allergens(column.name))
            if (
                is_mark
                or _RESTRICTION_COLUMN_NAME.search(normalize_name(column.name))
                or _WARNING_KEYWORD.search(str(value))
            ):
                return f"the column {column.name!r} is not recognized and may describe allergens"
    return None


def _add_column_notes(recipe: ParsedRecipe, cells: MappedCells) -> None:
    """Keep each claim and denial, and each mark that is a text such as "almonds"."""
    for column, value in cells:
        flag = parse_boolean(value)
        if column.field in CLAIM_FIELDS:
            flag = False if str(value) in BLANK_MARKS else flag
            name = column.subjects[0].capitalize() if column.field == "diet" else column.name
            recipe.source.append((name, value if flag is None else flag))
        elif column.field == "diets" or (column.field == "allergen" and flag is None and _is_worded_mark(value)):
            recipe.source.append((column.name, value))


def _parse_allergen_list(recipe: ParsedRecipe, column: TableColumn, value: object) -> _AllergenList:
    """Return the allergens that the cell names. Every other label, and one with a remark in brackets, is a note."""
    if value in SPREADSHEET_ERRORS:
        raise ValueError(f"{column.name}: the cell contains the spreadsheet error {value}")
    if isinstance(value, date | time):
        raise ValueError(f"{column.name}: the codes have been converted to a date; format the column as text")
    if isinstance(value, float) and not value.is_integer():
        value = _restore_code_pair(value)
    note_name = ALLERGENS_NOTE_NAME if column.is_overridden else column.name
    labels = parse_labels(_LIST_FILLER.sub(",", value) if isinstance(value, str) else value)
    if isinstance(labels, list):
        labels = list(map(remove_code, labels))
    if not isinstance(labels, list) or is_nested(labels) or isinstance(value, bool):
        recipe.source.append((note_name, value))
        return _AllergenList([], is_recognized=False)
    allergens: list[str] = []
    unrecognized_labels = []
    for label in map(str, labels):
        matches = lookup_alias("allergens", label) or parse_allergen_label(label) or _parse_space_separated(label)
        allergens += matches
        if not matches and not _is_no_allergens(label):
            unrecognized_labels.append(label)
        elif BRACKETED_TEXT.search(label):
            recipe.source.append((note_name, label))
    if unrecognized_labels:
        # A sentence must stay whole: "may contain" and the punctuation have been removed from `labels`.
        is_sentence = any(len(label.split()) > MAX_LABEL_WORD_COUNT for label in unrecognized_labels)
        text = ", ".join(unrecognized_labels)
        if any(map(is_machine_text, unrecognized_labels)):  # `source` would omit an id, or codes converted to a date.
            recipe.named_notes.append((note_name, text))
        else:
            recipe.source.append((note_name, value if is_sentence else text))
    return _AllergenList(allergens, not unrecognized_labels)


def _restore_code_pair(number: float) -> str:
    """Return the codes that a spreadsheet with a decimal comma stored as `number`. It stores "7,10" as 7.1."""
    first_code, _, second_code = str(number).partition(".")
    return f"{first_code}, 1, 10" if second_code == "1" else f"{first_code}, {second_code}"


def _is_worded_mark(value: object) -> bool:
    return len(str(value)) > 1 and not _is_no_allergens(value)


def _is_no_allergens(value: object) -> bool:
    return normalize_name(str(value)) in _NO_ALLERGENS_VALUES


def _parse_space_separated(text: str) -> tuple[str, ...]:
    return find_mentioned_allergens(text) if all(lookup_alias("allergens", word) for word in text.split()) else ()


def _parse_diets(recipe: ParsedRecipe, cells: MappedCells) -> list[str]:
    """Return the diets that the row claims, and add a warning for each unsupported one."""
    diets = [column.subjects[0] for column, value in cells if column.field == "diet" and parse_boolean(value)]
    for column, value in cells:
        if column.field == "diets" and isinstance(labels := parse_labels(value), list):
            for label in map(str, labels):
                if matches := lookup_alias("diets", label):
                    diets += matches
                else:
                    recipe.warnings.append(
                        f"{column.name}: {label[:40]!r} is not a supported diet, so it is only a note"
                    )
    return diets
