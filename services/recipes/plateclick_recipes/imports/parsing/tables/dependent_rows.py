"""Recognizes a row that describes other rows: a remark or a component below a dish, or a row for all dishes."""

import re
from collections.abc import Sequence
from typing import Literal

from plateclick_recipes.imports.parsing.aliases import lookup_alias
from plateclick_recipes.imports.parsing.allergens.restriction_columns import BLANK_MARKS, is_contains_mark
from plateclick_recipes.imports.parsing.columns import TableColumn
from plateclick_recipes.imports.parsing.values.cells import Cells, get_cell_text

type DependentRowKind = Literal["remark", "component", "all dishes"]

_TITLE_PATTERN = re.compile(
    r"(?P<remark>\([^()]{3,300}\)$|(?:(?:served |topped |comes )?with|served (?:on|in)|mit|avec)\b"
    r"|(?:may contain|contains|traces?)\b)"
    r"|(?P<component>[-–+•↳>] ?[^\W\d])"
    r"|all (?:\w+ ){0,2}?(?P<noun>\w+)$",
    re.I,
)
_EMPTY_WARNING = re.compile(r"(?:may contain|contains|traces?)(?: traces)?(?: of)?\W*", re.I)
_TEXT_FIELDS = ("ingredients", "more_ingredients", "description", "summary", "declared_allergens", None)


def classify_title(title: str) -> DependentRowKind | None:
    """Classify "(contains peanuts)" or "with satay sauce", "- dressing", and "All fried items"."""
    if not (match := _TITLE_PATTERN.match(title)):
        return None
    if noun := match["noun"]:
        is_plural_course = noun.lower().endswith("s") and "section" in lookup_alias("words", noun)
        return "all dishes" if is_plural_course or "dishes" in lookup_alias("words", noun) else None
    return "remark" if match["remark"] else "component"


def list_row_statements(cells: Cells, columns: Sequence[TableColumn]) -> list[str]:
    """Return the row's title, its other text, and its allergen marks in words."""
    statements = []
    for index, column in enumerate(columns):
        text = get_cell_text(cells, index)
        if not text or text in BLANK_MARKS:
            continue
        if column.field == "allergen" and is_contains_mark(text):
            statements.append(f"May contain {', '.join(column.subjects).replace('_', ' ')}")
        elif column.field == "title" and not _EMPTY_WARNING.fullmatch(text):
            statements.append(text)
        elif column.field in _TEXT_FIELDS:
            statements.append(f"{column.name}: {text}")
    return statements
