"""Handles allergen matrix layouts in which a cell's value and its header do not give the cell's meaning."""

import re
from collections.abc import Iterable, Sequence

from plateclick_recipes.imports.parsing.aliases import lookup_alias, parse_allergen_label
from plateclick_recipes.imports.parsing.columns import TableColumn
from plateclick_recipes.imports.parsing.errors import FileParseError
from plateclick_recipes.imports.parsing.values.cells import AnnotatedBlankCell, Cells

MIN_TRANSPOSED_ALLERGEN_COUNT = 13
_FREE_FROM_PHRASE = r"(?:free (?:from|of)|does not contain|safe|suitable(?! for veg))"
_FREE_FROM_LEGEND = re.compile(
    rf"(?:[✓✔☑✅√]|\b(?:ticks?|x|y|yes))\W*(?:=|:|means?|indicates?)[\w ]{{0,20}}?{_FREE_FROM_PHRASE}", re.I
)
_FREE_FROM_TITLE = re.compile(r"\s*free[- ]from\W*", re.I)


def resolve_annotated_cells(cells: Cells, columns: Sequence[TableColumn]) -> Cells:
    """In allergen columns only, replace a blank cell with its comment or its merged value."""
    indexes = {index for index, column in enumerate(columns) if column.field in ("allergen", "declared_allergens")}
    return [
        cell.annotation if isinstance(cell, AnnotatedBlankCell) and index in indexes and not cell.fill else cell
        for index, cell in enumerate(cells)
    ]


def reject_transposed_matrix(rows: Iterable[Cells]) -> None:
    """Raise FileParseError if the first column lists the allergens, which would be imported as recipes."""
    allergens = {allergen for cells in rows if cells for allergen in parse_allergen_label(str(cells[0])[:200])}
    if len(allergens) >= MIN_TRANSPOSED_ALLERGEN_COUNT:
        raise FileParseError("The table has a row for each allergen. Transpose it, so that each recipe has a row.")


def reject_free_from_legend(line: int, cells: Cells) -> None:
    """Raise FileParseError if the row is a title or a legend that inverts the meaning of the marks."""
    is_title = cells and _FREE_FROM_TITLE.fullmatch(str(cells[0]))
    if is_title or any(isinstance(cell, str) and _FREE_FROM_LEGEND.search(cell) for cell in cells):
        raise FileParseError(
            f"Line {line} says that a mark means free from. Mark only what each recipe contains, and remove that line."
        )


def reject_reordered_header(line: int, cells: Cells, columns: Sequence[TableColumn]) -> None:
    """Raise FileParseError if the row is a second header whose allergens are not in the order of `columns`."""
    mismatch_count = 0
    for column, cell in zip(columns, cells, strict=False):
        if column.field == "allergen" and (allergens := lookup_alias("allergens", str(cell))):
            mismatch_count += set(allergens).isdisjoint(column.subjects)
    if mismatch_count > 1:
        raise FileParseError(f"Line {line} has the allergens in another order. Put each table on its own sheet.")
