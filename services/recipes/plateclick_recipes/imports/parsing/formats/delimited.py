"""Parses CSV and TSV files."""

import csv
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import islice

from plateclick_recipes.imports.parsing.entries import ParsedEntry, RejectedEntry
from plateclick_recipes.imports.parsing.input_file import InputFile
from plateclick_recipes.imports.parsing.tables.headers import detect_header
from plateclick_recipes.imports.parsing.tables.table_parser import InputTable, parse_table
from plateclick_recipes.imports.parsing.values.cells import NumberedRow

DELIMITERS = ",;\t|"
SAMPLE_LINE_COUNT = 500
MAX_SAMPLE_LINE_LENGTH = 20_000


def parse_delimited(input_file: InputFile) -> Iterator[ParsedEntry]:
    delimiter = _detect_delimiter(input_file)
    table = InputTable(
        format_name="tsv" if delimiter == "\t" else "csv",
        iter_rows=lambda: _iter_rows(input_file.iter_lines(), delimiter),
        default_decimal_mark="." if delimiter == "," else None,
    )
    return parse_table(table, input_file)


def _detect_delimiter(input_file: InputFile) -> str:
    """Return the delimiter that gives the best header, or else the most frequent one in the first line."""
    sample_lines = [line[:MAX_SAMPLE_LINE_LENGTH] for line in islice(input_file.iter_lines(), SAMPLE_LINE_COUNT)]

    def score_delimiter(delimiter: str) -> tuple[int, int]:
        if header := detect_header(_iter_rows(sample_lines, delimiter), input_file.options):
            return header.recognized_count, header.named_count
        return 0, "".join(sample_lines[:1]).count(delimiter)

    return max(DELIMITERS, key=score_delimiter)


def _iter_rows(lines: Iterable[str], delimiter: str) -> Iterator[NumberedRow]:
    """Yield the rows. An unclosed quote would consume the following rows, so parsing restarts on the next line."""
    numbered_lines = enumerate(lines, 1)
    pushback_lines = deque[tuple[int, str]]()
    current_row_lines: list[tuple[int, str]] = []

    def iter_recorded_lines() -> Iterator[str]:
        while numbered_line := pushback_lines.popleft() if pushback_lines else next(numbered_lines, None):
            current_row_lines.append(numbered_line)
            yield numbered_line[1]

    cell_count_by_width = Counter[int]()
    expected_width = 0
    unclosed_quote_end_line = 0
    while True:
        try:
            for cells in csv.reader(iter_recorded_lines(), delimiter=delimiter, skipinitialspace=True, strict=True):
                line = current_row_lines[0][0]
                if line <= unclosed_quote_end_line and 0 < len(cells) < expected_width:
                    yield line, RejectedEntry("the line appears to continue an earlier cell with an unclosed quote")
                else:
                    cell_count_by_width[len(cells)] += len(cells)
                    yield line, cells
                current_row_lines.clear()
            return
        except csv.Error as error:
            (line, text), *later_lines = current_row_lines
            expected_width = max(cell_count_by_width, key=cell_count_by_width.__getitem__, default=0)
            cells = text.rstrip("\r\n").split(delimiter)
            has_literal_quotes = len(cells) == expected_width and all(cell.count('"') % 2 == 0 for cell in cells)
            if has_literal_quotes and "limit" not in str(error):
                yield line, cells
            else:
                yield line, RejectedEntry(f"a quoted cell is not closed properly, or is too long ({error})")
                unclosed_quote_end_line = max(unclosed_quote_end_line, current_row_lines[-1][0])
            pushback_lines.extendleft(reversed(later_lines))
            current_row_lines.clear()
