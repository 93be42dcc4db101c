"""File-level results of parsing, which become the summary of the import's report."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

MAX_NOTE_COUNT = 200
MAX_UNUSED_COLUMN_COUNT = 200
MAX_REPORTED_NAME_LENGTH = 100


@dataclass
class ImportDiagnostics:
    formats: Counter[str] = field(default_factory=Counter)
    unused_columns: Counter[str] = field(default_factory=Counter)
    notes: dict[str, None] = field(default_factory=dict)
    """An ordered set."""
    get_progress: Callable[[], float] = lambda: 0.0
    """Returns the fraction of the upload that has been parsed."""

    def record_format(self, format_name: str) -> None:
        self.formats[format_name] += 1

    def add_note(self, note: str) -> None:
        if len(self.notes) < MAX_NOTE_COUNT:
            self.notes[note] = None

    def record_unused_column(self, column_name: str) -> None:
        column_name = column_name[:MAX_REPORTED_NAME_LENGTH]
        if len(self.unused_columns) < MAX_UNUSED_COLUMN_COUNT or column_name in self.unused_columns:
            self.unused_columns[column_name] += 1
