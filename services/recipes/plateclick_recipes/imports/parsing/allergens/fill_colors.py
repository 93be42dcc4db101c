"""Detects allergen cells that are marked only by a fill color. It may mean yes or no, so the row is rejected."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from plateclick_recipes.imports.parsing.allergens.restriction_columns import BLANK_MARKS, is_contains_mark
from plateclick_recipes.imports.parsing.columns import TableColumn
from plateclick_recipes.imports.parsing.values.cells import AnnotatedBlankCell, Cells, get_cell_text

MIN_BANDED_COLUMN_COUNT = 3
MIN_BANDED_ROW_COUNT = 3


class FillColorDetector:
    def __init__(self, columns: Sequence[TableColumn], rows: Iterable[Cells]) -> None:
        """Scan `rows` for column banding, which is ignored: several columns that each have one fill in every row."""
        self._column_names = {index: column.name for index, column in enumerate(columns) if column.field == "allergen"}
        if not self._column_names:
            return
        fills_by_index = defaultdict[int, list[object]](list)
        for cells in rows:
            for index, fill in self._get_unmarked_fills(cells).items():
                fills_by_index[index].append(fill)
        banded_indexes = [
            index
            for index, fills in fills_by_index.items()
            if len(fills) >= MIN_BANDED_ROW_COUNT and fills[0] and len(set(fills)) == 1
        ]
        if len(banded_indexes) >= MIN_BANDED_COLUMN_COUNT:
            for index in banded_indexes:
                del self._column_names[index]

    def find_rejection_reason(self, cells: Cells) -> str | None:
        """Return an error message if the row's unmarked allergen cells differ in their fill."""
        fills = self._get_unmarked_fills(cells)
        if len(set(fills.values())) < 2:
            return None
        column_name = next(self._column_names[index] for index, fill in fills.items() if fill)
        return f"{column_name}: the cell is colored but empty; type yes or no in such cells, or clear the fill"

    def _get_unmarked_fills(self, cells: Cells) -> dict[int, object]:
        fills = {}
        for index in self._column_names:
            text = get_cell_text(cells, index)
            if not text or text in BLANK_MARKS or not is_contains_mark(text):
                cell = cells[index] if index < len(cells) else None
                fills[index] = cell.fill if isinstance(cell, AnnotatedBlankCell) else None
        return fills
