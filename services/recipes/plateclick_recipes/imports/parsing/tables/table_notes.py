"""Finds the text around a table's rows: notices and legends for every row, and footnotes for some."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from plateclick_client.schemas.recipes import MAX_NOTE_COUNT
from plateclick_recipes.imports.parsing.aliases import lookup_alias
from plateclick_recipes.imports.parsing.columns import map_column
from plateclick_recipes.imports.parsing.entries import NOTICE_NOTE_NAME, REMARK_NOTE_NAME, ParsedRecipe, RejectedEntry
from plateclick_recipes.imports.parsing.notes.headings import to_heading_note
from plateclick_recipes.imports.parsing.notes.redundancy import is_machine_text
from plateclick_recipes.imports.parsing.tables import dependent_rows, note_rows
from plateclick_recipes.imports.parsing.tables.headers import MAX_COLUMN_COUNT, TableHeader
from plateclick_recipes.imports.parsing.tables.row_grouper import RowGroup
from plateclick_recipes.imports.parsing.tables.sections import SectionHeading
from plateclick_recipes.imports.parsing.values.cells import Cells, NumberedRow, get_cell_text, list_cell_texts

_CODE_LIST = r"[A-Z\d]{1,2}(?:[,;/ ]{1,2}[A-Z\d]{1,2}){0,30}"
_SYMBOL_REFERENCE = re.compile(rf"(?!^\* )(?:{note_rows.FOOTNOTE_SYMBOL})", re.M)
"""An asterisk at the start of a line is a bullet, not a reference."""
_BRACKETED_REFERENCE = re.compile(rf"[(\[]({_CODE_LIST})[)\]]", re.I)
_BARE_REFERENCE = re.compile(_CODE_LIST, re.I)
_CODE_COLUMN_FIELDS = (None, "declared_allergens", "tags")


class TableNoteIndex:
    def __init__(
        self, iter_rows: Callable[[], Iterator[NumberedRow]], header: TableHeader, outside_texts: Iterable[str]
    ) -> None:
        """Scan the table. `outside_texts` are from outside its cells, such as a printed footer."""
        self.note_lines: set[int] = set()
        """The lines below the header that are notes, and not recipes."""
        self._header = header
        self._notices: dict[str, None] = {}
        self._footnotes_by_marker: dict[str, dict[str, None]] = {}
        self._remarks_by_line: dict[int, list[str]] = {}
        self._components_by_line: dict[int, list[str]] = {}
        for text in outside_texts:
            self._add_text(text)
        self._scan_rows(iter_rows())
        if self._footnotes_by_marker:
            self._promote_unreferenced_footnotes(iter_rows())

    def apply_to(self, recipe: ParsedRecipe, group: RowGroup, section: SectionHeading | None) -> None:
        """Add the notices, the remarks below the recipe's rows or its section's heading, and their footnotes."""
        rows = [*group.rows, [section.text]] if section else group.rows
        if self._remarks_by_line or self._components_by_line:
            lines = [*group.lines, section.line] if section else group.lines
            remarks = [remark for line in lines for remark in self._remarks_by_line.get(line, ())]
            remarks += [component for line in group.lines for component in self._components_by_line.get(line, ())]
            recipe.named_notes += [(REMARK_NOTE_NAME, remark) for remark in remarks]
            rows = [*rows, *([remark] for remark in remarks)]
        if self._footnotes_by_marker:
            for marker in dict.fromkeys(marker for cells in rows for marker in self._iter_references(cells)):
                recipe.named_notes += [
                    (NOTICE_NOTE_NAME, footnote) for footnote in self._footnotes_by_marker.get(marker, ())
                ]
        if self._notices:
            recipe.named_notes += [
                to_heading_note(notice, NOTICE_NOTE_NAME) for notice in islice(self._notices, MAX_NOTE_COUNT + 1)
            ]

    def _scan_rows(self, rows: Iterable[NumberedRow]) -> None:
        header = self._header
        title_index = header.title_index
        key_column_count = title_index + 1
        recipe_line = None
        footer_texts: dict[int, str] = {}
        has_full_row = follows_blank_row = False
        for line, cells in rows:
            if isinstance(cells, RejectedEntry) or line == header.line:
                continue
            key_texts = list_cell_texts(cells[:key_column_count])
            # A row with an id and a title is a recipe, so its other cells need no conversion.
            texts = key_texts if len(key_texts) > 1 and line > header.line else list_cell_texts(cells)
            if not texts:
                follows_blank_row, recipe_line = True, None
            elif line < header.line:
                self._add_preamble_row(cells, texts)
            elif note_rows.is_note_row(texts, len(key_texts), len(header.columns)):
                self.note_lines.add(line)
                self._add_text(note_rows.join_cell_texts(texts))
            elif follows_blank_row and (legend := self._parse_legend_row(cells)):
                self.note_lines.add(line)
                self._add_text(legend)
            elif kind := dependent_rows.classify_title(get_cell_text(cells, title_index)):
                self._add_dependent_row(line, cells, kind, recipe_line)
            elif len(texts) > 1:
                footer_texts.clear()
                has_full_row, follows_blank_row, recipe_line = True, False, line
            elif has_full_row and "legend" in lookup_alias("keys", texts[0]):
                footer_texts[line], follows_blank_row = texts[0], True
            elif has_full_row and note_rows.is_footer_text(texts[0], follows_blank_row):
                footer_texts[line], recipe_line = texts[0], line
            else:
                recipe_line = line
        self.note_lines.update(footer_texts)
        for text in footer_texts.values():
            self._add_text(text)

    def _parse_legend_row(self, cells: Cells) -> str | None:
        """In a table with an id before the title, "7, Milk" is a drink, and not an entry of a legend."""
        texts = list_cell_texts(cells)
        is_id_and_title = self._header.title_index > 0 and self._header.columns[0].field == "id"
        return None if is_id_and_title or len(texts) % 2 else note_rows.parse_legend_cells(texts)

    def _add_dependent_row(
        self, line: int, cells: Cells, kind: dependent_rows.DependentRowKind, recipe_line: int | None
    ) -> None:
        """Apply the row to the recipe on `recipe_line`, or to every row.

        A component, and a row with its own id or price, remains a recipe too.
        """
        statements = dependent_rows.list_row_statements(cells, self._header.columns)
        if kind == "all dishes":
            self._notices |= dict.fromkeys(statements[1:])
        elif recipe_line is not None:
            statements_by_line = self._components_by_line if kind == "component" else self._remarks_by_line
            statements_by_line.setdefault(recipe_line, []).extend(statements)
        elif kind == "remark":
            self._notices |= dict.fromkeys(statements)
        fields = {column.field for index, column in enumerate(self._header.columns) if get_cell_text(cells, index)}
        if kind != "component" and fields.isdisjoint(("id", "price")):
            self.note_lines.add(line)

    def _add_preamble_row(self, cells: Cells, texts: Sequence[str]) -> None:
        """Add a row above the header. In the upper row of a two-row header, the names of columns are omitted."""
        is_note = any(note_rows.is_note_row(texts[start:]) for start in range(min(len(texts), MAX_COLUMN_COUNT)))
        is_title = (
            len(texts) == 1 and get_cell_text(cells, self._header.title_index) and map_column(texts[0], ()).subjects
        )
        if self._header.matches_row(cells) and not (is_note or is_title):
            texts = [text for text in texts if not map_column(text, ()).field]
        if texts and not texts[0].startswith(("sep=", "```")):
            self._add_text(note_rows.join_cell_texts(texts))

    def _add_text(self, text: str) -> None:
        if footnotes := note_rows.split_footnotes(text):
            for marker, footnote in footnotes:
                self._footnotes_by_marker.setdefault(marker, {})[footnote] = None
                if note_rows.is_for_all_rows(footnote):
                    self._notices[footnote] = None
        elif not is_machine_text(text):
            self._notices[text] = None

    def _promote_unreferenced_footnotes(self, rows: Iterable[NumberedRow]) -> None:
        """Apply a footnote to every row if its symbol is in the header, or in no row, which makes it a bullet."""
        referenced_markers = {
            marker
            for line, cells in rows
            if line > self._header.line and line not in self.note_lines and not isinstance(cells, RejectedEntry)
            for marker in self._iter_references(cells)
        }
        referenced_markers -= {*_SYMBOL_REFERENCE.findall(" ".join(column.name for column in self._header.columns))}
        for marker, footnotes in self._footnotes_by_marker.items():
            if marker not in referenced_markers and _SYMBOL_REFERENCE.fullmatch(marker):
                self._notices |= footnotes

    def _iter_references(self, cells: Cells) -> Iterator[str]:
        for column, cell in zip(self._header.columns, cells, strict=False):
            text = "" if cell is None else str(cell).strip()
            yield from _SYMBOL_REFERENCE.findall(text)
            is_code_cell = column.field in _CODE_COLUMN_FIELDS and _BARE_REFERENCE.fullmatch(text)
            for code_list in [text] if is_code_cell else _BRACKETED_REFERENCE.findall(text):
                yield from re.findall(r"\w+", code_list.upper())
