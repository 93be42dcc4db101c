"""Splits the parser's output into batches, each of which is written in one transaction."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from plateclick_recipes.catalog.records import RecipeUpsert
from plateclick_recipes.imports.parsing.entries import (
    ParsedEntry,
    ParsedRecipe,
    RejectedEntry,
    get_dependency_rank,
)
from plateclick_recipes.imports.parsing.errors import FileParseError
from plateclick_recipes.imports.parsing.input_file import InputFile
from plateclick_recipes.imports.pipeline.report import summarize_diagnostics
lazy from plateclick_recipes.imports.parsing.detection import parse_file

MAX_BATCH_ENTRIES = 500
"""Other writes, such as quiz answers, wait for a batch's transaction, so it must be short."""
MAX_BATCH_BYTES = 8 * 2**20


@dataclass
class ImportBatch:
    first_number: int
    """The number of the first entry within the import. The mappings below are keyed by entry number."""
    entries: list[ParsedEntry]
    summary: dict[str, Any]
    """The file-level diagnostics so far."""
    progress: float = 1
    """The fraction of the file that had been parsed at the end of this batch."""
    upserts: dict[int, RecipeUpsert] = field(default_factory=dict)
    photo_hashes: dict[int, str] = field(default_factory=dict)
    photo_errors: dict[int, str] = field(default_factory=dict)

    def enumerate_entries(self) -> Iterator[tuple[int, ParsedEntry]]:
        return enumerate(self.entries, self.first_number)

    def list_recipes(self) -> list[tuple[int, ParsedRecipe]]:
        return [(number, entry) for number, entry in self.enumerate_entries() if isinstance(entry, ParsedRecipe)]

    def reject_entry(self, number: int, reason: str, recipe_id: str | None = None) -> None:
        index = number - self.first_number
        entry = self.entries[index]
        self.entries[index] = RejectedEntry(reason, recipe_id and recipe_id[:128], file=entry.file, line=entry.line)


class BatchReader:
    def __init__(self, input_file: InputFile, checkpoint: int) -> None:
        """`checkpoint` is the number of entries that an interrupted run has stored, which are skipped."""
        self.entry_count = checkpoint
        self.parse_error: FileParseError | None = None
        self.diagnostics = input_file.diagnostics
        self._input_file = input_file

    def iter_batches(self) -> Iterator[ImportBatch]:
        """Parse the file. The last batch may be empty, and has the final summary. An error is kept in `parse_error`."""
        file = self._input_file.file
        entries: list[ParsedEntry] = []
        attached_bytes = 0
        start_offset = 0
        try:
            for entry in islice(parse_file(self._input_file), self.entry_count, None):
                rank = get_dependency_rank(entry)
                if entries and rank and all(get_dependency_rank(earlier) < rank for earlier in entries):
                    # The recipes so far must be stored before `entry` can be matched to one of them.
                    yield self.create_batch(entries, self.diagnostics.get_progress())
                    entries = []
                entries.append(entry)
                if isinstance(entry, ParsedRecipe) and (entry.photo or entry.fields.notes):
                    attached_bytes += len(entry.photo or b"") + sum(map(len, entry.fields.notes or ()))
                parsed_bytes = file.tell() - start_offset
                if len(entries) == MAX_BATCH_ENTRIES or attached_bytes + parsed_bytes > MAX_BATCH_BYTES:
                    yield self.create_batch(entries, self.diagnostics.get_progress())
                    entries = []
                    attached_bytes = 0
                    start_offset = file.tell()
        except FileParseError as error:
            self.parse_error = error
        yield self.create_batch(entries)

    def create_batch(self, entries: list[ParsedEntry], progress: float = 1) -> ImportBatch:
        batch = ImportBatch(self.entry_count, entries, summarize_diagnostics(self.diagnostics), progress)
        self.entry_count += len(entries)
        return batch
