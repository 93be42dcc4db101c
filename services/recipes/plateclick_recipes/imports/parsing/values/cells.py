"""Table rows, and conversions of single cells."""

import re
from collections.abc import Sequence
from typing import Any

from plateclick_recipes.imports.parsing.entries import RejectedEntry

type Cells = Sequence[Any]
type NumberedRow = tuple[int, Cells | RejectedEntry]
"""A line number, and the cells of the row that starts on it, or the reason why they cannot be parsed."""

NULL_PLACEHOLDERS = {"na", "n/a", "#n/a", "nan", "null", "\\n", "-", "–", "—", "character(0)"}
SPREADSHEET_ERRORS = ("#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NULL!", "#NUM!")
CHECK_MARKS = set("✓✔☑✅√")
CROSS_MARKS = set("✗✘✕✖×❌")
_TRUE_VALUES = {"yes", "y", "true", "1", "x", "ja", "oui", "si", "sí", "sì", "sim", "wahr", "vrai", *CHECK_MARKS}
_FALSE_VALUES = {"no", "n", "false", "0", "none", "nein", "nee", "não", "non", "falsch", "faux", *CROSS_MARKS}
_SCIENTIFIC_NOTATION = re.compile(r"\d[.,]\d{1,5}E\+[1-9]\d")


class AnnotatedBlankCell(str):
    """An empty workbook cell that has a comment or a fill color, or is merged with the cell above."""

    annotation: object
    """The comment's text, or the merged range's value."""
    fill: object
    is_merged: bool

    def __new__(cls, annotation: object = None, fill: object = None, is_merged: bool = False) -> AnnotatedBlankCell:
        cell = super().__new__(cls)
        cell.annotation = annotation
        cell.fill = fill
        cell.is_merged = is_merged
        return cell


def has_content(cells: Cells) -> bool:
    return any(cell is not None and str(cell).strip() for cell in cells)


def list_cell_texts(cells: Cells) -> list[str]:
    """Return the stripped text of each non-empty cell."""
    return [text for cell in cells if cell is not None and (text := str(cell).strip())]


def replace_invalid_characters(text: str) -> str:
    """Replace lone surrogates and NUL, which JSON responses and PostgreSQL cannot hold."""
    return text.encode(errors="replace").decode().replace("\0", "\ufffd")


def get_cell_text(cells: Cells, index: int) -> str:
    """Return the stripped text of `cells[index]`, or "" if the cell is empty or beyond the end of the row."""
    return "" if index >= len(cells) or cells[index] is None else str(cells[index]).strip()


def stringify_number(value: object) -> Any:
    """Convert a number to text, and return any other value unchanged. A spreadsheet stores the id 7 as 7.0."""
    if type(value) is float and value.is_integer():
        value = int(value)
    return str(value) if type(value) in (int, float) else value


def parse_id(cell: object) -> Any:
    """Like `stringify_number`, but also strip ".0", which pandas appends in a column with missing values."""
    if not isinstance(cell, str):
        return stringify_number(cell)
    if _SCIENTIFIC_NOTATION.fullmatch(cell):
        raise ValueError(f"the id {cell} has been rounded by a spreadsheet; format its column as text")
    return cell[:-2] if cell.endswith(".0") and cell[:-2].isdecimal() else cell


def parse_boolean(value: object) -> bool | None:
    """Return None if `value` is not a known spelling of true or false."""
    text = str(int(value) if isinstance(value, float) and value.is_integer() else value).lower().rstrip("\ufe0f")
    if text in _TRUE_VALUES:
        return True
    return False if text in _FALSE_VALUES else None
