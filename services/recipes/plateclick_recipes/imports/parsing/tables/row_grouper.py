"""Groups the consecutive rows of one recipe, as in a table with one row per ingredient."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from plateclick_recipes.imports.parsing.allergens.restriction_columns import BLANK_MARKS, is_contains_mark
from plateclick_recipes.imports.parsing.columns import IGNORE_FIELD, TableColumn
from plateclick_recipes.imports.parsing.entries import ParsedEntry, ParsedRecipe, RejectedEntry, parse_or_reject
from plateclick_recipes.imports.parsing.field_setters import invalidate_partial_recipe
from plateclick_recipes.imports.parsing.values.cells import Cells, NumberedRow, get_cell_text, parse_boolean
from plateclick_recipes.imports.parsing.values.ingredient_lists import parse_ingredient_cell

type RecipeKey = tuple[str, ...]
"""The case-folded text of a row's id and title cells."""

LAYOUT_SAMPLE_ROW_COUNT = 500
_KEY_FIELDS = ("id", "title")
_CONCATENATED_FIELDS = {
    "ingredients",
    "more_ingredients",
    "instructions",
    "declared_allergens",
    "sub_recipes",
    IGNORE_FIELD,
    None,
}
_FOOD_FIELDS = {"ingredients", "more_ingredients", "declared_allergens", "allergen"}


@dataclass
class RowGroup:
    lines: list[int]
    key: RecipeKey
    rows: list[Cells]
    is_next_to_rejected_row: bool = False


class RowGrouper:
    def __init__(self, columns: Sequence[TableColumn], iter_rows: Callable[[], Iterator[NumberedRow]]) -> None:
        self._columns = columns
        self._iter_rows = iter_rows
        self._key_indexes = [index for index, column in enumerate(columns) if column.field in _KEY_FIELDS]
        self._has_row_per_ingredient = self._detect_row_per_ingredient(islice(iter_rows(), LAYOUT_SAMPLE_ROW_COUNT))

    def parse_groups(self, parse_row: Callable[[Cells], ParsedEntry]) -> Iterator[tuple[ParsedEntry, RowGroup | None]]:
        """Merge each group into one row, and parse that with `parse_row`. A rejected row has no group."""
        group_counts = Counter[RecipeKey]()
        if self._has_row_per_ingredient:
            group_counts.update(group.key for group in self._iter_groups() if isinstance(group, RowGroup))
        for group in self._iter_groups():
            if isinstance(group, RejectedEntry):
                yield group, None
                continue
            entry = parse_or_reject(group.lines[0], parse_row, self._merge_rows(group.rows))
            if isinstance(entry, ParsedRecipe):
                if len(group.rows) > 1:
                    entry.source += self._iter_conflicting_cells(group.rows)
                if len(group.rows) > 1 and not self._has_row_per_ingredient:
                    entry.warnings.append("the following rows have no title, and were merged into this recipe")
                if group.is_next_to_rejected_row:
                    invalidate_partial_recipe(entry, "an adjacent row was rejected")
                elif group_counts[group.key] > 1:
                    invalidate_partial_recipe(entry, "the recipe's rows are not consecutive")
            yield entry, group

    def _iter_groups(self) -> Iterator[RowGroup | RejectedEntry]:
        """Yield each group, followed by the rejected rows that lie within or after it."""
        group: RowGroup | None = None
        rejected_rows: list[RejectedEntry] = []
        follows_rejected_row = False
        for line, cells in self._iter_rows():
            if isinstance(cells, RejectedEntry):
                rejected_rows.append(RejectedEntry(cells.reason, line=line))
                follows_rejected_row = self._has_row_per_ingredient
                if group:
                    group.is_next_to_rejected_row |= follows_rejected_row
                continue
            key = self._get_key(cells)
            if group and any(group.key) and self._is_continuation(group.key, key, cells):
                group.lines.append(line)
                group.rows.append(cells)
            else:
                if group:
                    yield group
                yield from rejected_rows
                group = RowGroup([line], key, [cells], follows_rejected_row)
                rejected_rows = []
            follows_rejected_row = False
        if group:
            yield group
        yield from rejected_rows

    def _get_key(self, cells: Cells) -> RecipeKey:
        return tuple(get_cell_text(cells, index).casefold() for index in self._key_indexes)

    def _is_continuation(self, group_key: RecipeKey, key: RecipeKey, cells: Cells) -> bool:
        if self._has_row_per_ingredient:
            return _is_blank_or_equal(key, group_key)
        if any(key):
            return False
        texts = [
            (column.field, text) for index, column in enumerate(self._columns) if (text := get_cell_text(cells, index))
        ]
        is_remark = all(field in (None, IGNORE_FIELD) and any(map(str.isalpha, text)) for field, text in texts)
        return is_remark or any(field in _FOOD_FIELDS for field, _ in texts)

    def _detect_row_per_ingredient(self, rows: Iterable[NumberedRow]) -> bool:
        """Return True if, among recipes with several ingredient cells, most cells hold a single ingredient."""
        indexes = [index for index, column in enumerate(self._columns) if column.field == "ingredients"]
        if len(indexes) != 1:
            return False
        texts_by_key: dict[RecipeKey, set[str]] = {}
        group_key: RecipeKey = ()
        for _, cells in rows:
            if not isinstance(cells, RejectedEntry) and (text := get_cell_text(cells, indexes[0])):
                key = self._get_key(cells)
                if not (group_key and _is_blank_or_equal(key, group_key)):
                    group_key = key
                texts_by_key.setdefault(group_key, set()).add(text)
        grouped_texts = [text for texts in texts_by_key.values() if len(texts) > 1 for text in texts]
        return sum(len(parse_ingredient_cell(text).lines) == 1 for text in grouped_texts) > len(grouped_texts) / 2

    def _iter_conflicting_cells(self, rows: Sequence[Cells]) -> Iterator[tuple[str, object]]:
        """Yield the column name and the text of the cells that `_merge_column` may discard."""
        for index, column in enumerate(self._columns):
            texts = dict.fromkeys(filter(None, (get_cell_text(cells, index) for cells in rows)))
            if len(texts) > 1 and column.field not in _CONCATENATED_FIELDS:
                yield column.name, [text for text in texts if len(text) > 1 and parse_boolean(text) is None]

    def _merge_rows(self, rows: Sequence[Cells]) -> Cells:
        if len(rows) == 1:
            return rows[0]
        columns = self._columns[: max(map(len, rows))]
        return [_merge_column(column, index, rows) for index, column in enumerate(columns)]


def _is_blank_or_equal(key: RecipeKey, group_key: RecipeKey) -> bool:
    return all(part in ("", group_part) for part, group_part in zip(key, group_key, strict=True))


def _merge_column(column: TableColumn, index: int, rows: Sequence[Cells]) -> object:
    """Concatenate lists and keep any row's allergen mark. Any other value is None if the rows disagree."""
    value_by_text = {text: cells[index] for cells in rows if (text := get_cell_text(cells, index))}
    if column.field in _CONCATENATED_FIELDS:
        return "\n".join(value_by_text)
    if not value_by_text:
        return None
    if column.field in ("diet", "free_from"):
        flags = {parse_boolean(get_cell_text(cells, index)) for cells in rows}
        if flags == {True}:
            return "yes"
        # A claim that only some rows make is no claim, but neither is it a denial of the diet.
        return (
            "no"
            if False in flags or column.field == "free_from"
            else next((text for text in value_by_text if parse_boolean(text) is None), None)
        )
    if column.field == "allergen":
        marks = [value for text, value in value_by_text.items() if text not in BLANK_MARKS]
        return max(marks, key=is_contains_mark, default=None)
    return next(iter(value_by_text.values())) if len(value_by_text) == 1 or column.field in _KEY_FIELDS else None
