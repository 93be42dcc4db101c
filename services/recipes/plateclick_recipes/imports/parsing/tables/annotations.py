"""The content of a worksheet that is not in its cells' values."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from plateclick_recipes.imports.parsing.aliases import normalize_name
from plateclick_recipes.imports.parsing.columns import RESTRICTION_FIELDS, TableColumn
from plateclick_recipes.imports.parsing.entries import LINK_NOTE_NAME, REMARK_NOTE_NAME, SHEET_NOTE_NAME, ParsedRecipe
from plateclick_recipes.imports.parsing.notes.headings import to_heading_note
from plateclick_recipes.imports.parsing.tables.headers import TableHeader
from plateclick_recipes.imports.parsing.tables.note_rows import is_for_all_rows

SUPERSCRIPT_NOTE_NAME = "Allergen codes"
_ADDRESS_FIELDS = ("source_url", "image", "photo_file")


class CellAnnotation(NamedTuple):
    column_index: int
    kind: Literal["comment", "link", "merged value", "superscript"]
    text: str


class UnreadRange(NamedTuple):
    """Cells that may show a mark which is not in their values. The default is the whole sheet."""

    cause: str
    first_column_index: int = 0
    last_column_index: float = float("inf")
    last_line: float = float("inf")


@dataclass
class TableAnnotations:
    sheet_name: str | None = None
    texts: list[str] = field(default_factory=list)
    """Text boxes, printed headers and footers, and the notes on sheets without a table."""
    texts_by_title: dict[str, list[str]] = field(default_factory=dict)
    """The rows of the sheets without a table, by the normalized text of their first cell."""
    cells_by_line: defaultdict[int, list[CellAnnotation]] = field(default_factory=lambda: defaultdict(list))
    unread_ranges: list[UnreadRange] = field(default_factory=list)

    def list_table_texts(self, header: TableHeader) -> list[str]:
        """Return the texts that concern every row, including the comments in and above `header`."""
        cells = (cell for line, cells in self.cells_by_line.items() if line <= header.line for cell in cells)
        return [*self.texts, *(_format_header_comment(cell, header) for cell in cells if cell.kind == "comment")]

    def find_unread_marks(self, header: TableHeader) -> str | None:
        """Return the cause, if an allergen or diet column may have marks that cannot be read."""
        indexes = [index for index, column in enumerate(header.columns) if column.field in RESTRICTION_FIELDS]
        for cause, first_index, last_index, last_line in self.unread_ranges:
            if last_line > header.line and any(first_index <= index <= last_index for index in indexes):
                return cause
        return None

    def apply_to(self, recipe: ParsedRecipe, lines: Iterable[int], columns: Sequence[TableColumn]) -> None:
        """Add the sheet's name, and the annotations of the recipe's `lines`, to its notes."""
        if self.sheet_name:
            recipe.named_notes.append(to_heading_note(self.sheet_name, SHEET_NOTE_NAME, is_group_name=True))
        if self.texts_by_title:
            texts = self.texts_by_title.get(normalize_name(str(recipe.fields.title)), ())
            recipe.named_notes += [(REMARK_NOTE_NAME, text) for text in texts]
        for line in lines:
            for index, kind, text in self.cells_by_line.get(line, ()):
                column = columns[index] if index < len(columns) else TableColumn("Cell")
                if kind == "comment":
                    recipe.named_notes.append((f"{column.name} comment", text))
                elif kind == "superscript":
                    recipe.named_notes.append((SUPERSCRIPT_NOTE_NAME, text))
                elif kind == "link" and column.field not in _ADDRESS_FIELDS:
                    recipe.named_notes.append((LINK_NOTE_NAME, text))
                elif kind == "merged value" and column.field not in ("allergen", "declared_allergens"):
                    recipe.source.append((column.name, text))


def _format_header_comment(cell: CellAnnotation, header: TableHeader) -> str:
    """Add the allergen that a comment such as "All dishes may contain this" is attached to."""
    column = header.columns[cell.column_index] if cell.column_index < len(header.columns) else TableColumn("")
    return f"{cell.text} ({column.name})" if column.field == "allergen" and is_for_all_rows(cell.text) else cell.text
