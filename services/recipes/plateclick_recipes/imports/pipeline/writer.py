"""Writes a batch and its report rows in one transaction, so that a resumed import counts each entry once."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

from sqlalchemy import Connection

from plateclick_client.schemas.imports import ImportCounts, ImportOptions
from plateclick_common.errors import ServiceUnavailableError
from plateclick_common.web.auth import Caller
from plateclick_recipes.analysis.analyzer import RecipeAnalyzer
from plateclick_recipes.catalog import repository as catalog_repository
from plateclick_recipes.catalog.repository import RecipeUpdate, UpdateResults
from plateclick_recipes.events import recording
from plateclick_recipes.imports import repository
from plateclick_recipes.imports.parsing.entries import ParsedEvents, ParsedRecipe, RejectedEntry, SkippedEntry
from plateclick_recipes.imports.parsing.recipe_ids import is_content_id
from plateclick_recipes.imports.pipeline.batch import ImportBatch
from plateclick_recipes.imports.pipeline.merging import merge_duplicate, merge_recipe, remove_from_menu
from plateclick_recipes.imports.pipeline.report import (
    list_file_notes,
    list_notes_of_stored_records,
    list_row_warnings,
    sanitize_row,
)
from plateclick_recipes.imports.repository import RowLocation

type ReportRow = dict[str, Any]
"""Values for the columns of `import_rows`."""

MISSING_PHOTO_MESSAGE = "The photo is not in the upload. Send a zip that contains both the file and its photos."


@dataclass(frozen=True)
class BatchWriter:
    tenant_id: str
    import_id: str
    options: ImportOptions

    def write_batch(self, connection: Connection, batch: ImportBatch) -> None:
        self._advance_checkpoint(connection, batch.first_number, len(batch.entries))
        counts = Counter[str]()
        notes = dict.fromkeys(batch.summary["notes"])
        rows = self._write_recipes(connection, batch, counts, notes) | self._write_events(connection, batch, counts)
        for number, entry in batch.enumerate_entries():
            if isinstance(entry, RejectedEntry):
                rows[number] = {"outcome": "rejected", "id": entry.recipe_id, "problem": entry.reason}
            elif isinstance(entry, SkippedEntry):
                rows[number] = {"outcome": "skipped", "warning": entry.reason}
            if number in rows:
                rows[number] |= {"number": number, "file": entry.file, "line": entry.line}
        self._save_report(connection, list(rows.values()), counts, batch.summary | {"notes": list(notes)})

    def prune_recipes(
        self, connection: Connection, first_number: int, recipe_ids: Iterable[str], menu: str, analyzer: RecipeAnalyzer
    ) -> None:
        """Remove `recipe_ids` from `menu`, and report them as rows numbered from `first_number`."""
        updates: dict[str, RecipeUpdate] = dict.fromkeys(recipe_ids, partial(remove_from_menu, menu, analyzer))
        self._advance_checkpoint(connection, first_number, len(updates))
        rows = [
            {"number": number, "id": record.id, "title": record.fields["title"], "outcome": "pruned"}
            for number, (_, record) in enumerate(self._apply_updates(connection, updates).values(), first_number)
        ]
        self._save_report(connection, rows, Counter(), {})

    def _advance_checkpoint(self, connection: Connection, first_number: int, entry_count: int) -> None:
        new_count = first_number + entry_count
        if not repository.compare_and_set_checkpoint(connection, self.import_id, first_number, new_count):
            raise ServiceUnavailableError(
                f"The import's checkpoint is no longer at entry {first_number}. It will resume from the stored one."
            )

    def _apply_updates(self, connection: Connection, updates: dict[str, RecipeUpdate]) -> UpdateResults:
        apply = catalog_repository.preview_updates if self.options.dry_run else catalog_repository.apply_updates
        return apply(connection, self.tenant_id, updates)

    def _write_recipes(
        self, connection: Connection, batch: ImportBatch, counts: Counter[str], notes: dict[str, None]
    ) -> dict[int, ReportRow]:
        """Store the batch's recipes, add to `counts` and `notes`, and return the report rows by entry number."""
        rows: dict[int, ReportRow] = {}
        updates: dict[str, RecipeUpdate] = {}
        recipe_ids = [upsert.record.id for upsert in batch.upserts.values()]
        locations = repository.find_row_locations(connection, self.import_id, recipe_ids)
        for number, recipe in batch.list_recipes():
            upsert = batch.upserts[number]
            recipe_id = upsert.record.id
            rows[number] = {"id": recipe_id, "title": upsert.record.fields["title"]}
            earlier_location = locations.get(recipe_id)
            # An allergen matrix in another file or sheet may extend a recipe that this import has already stored.
            is_matrix_patch = recipe.is_patch and not recipe.photo_path and recipe_id not in updates
            if earlier_location and not (is_matrix_patch and earlier_location.file != recipe.file):
                problem = _describe_duplicate(recipe_id, recipe.file, earlier_location)
                rows[number] |= {"outcome": "rejected", "problem": problem}
                updates[recipe_id] = partial(merge_duplicate, upsert, updates.get(recipe_id))
            else:
                locations[recipe_id] = RowLocation(recipe.file, recipe.line)
                photo_hash = batch.photo_hashes.get(number)
                updates[recipe_id] = partial(merge_recipe, recipe, upsert, photo_hash, self.options.menu)
                rows[number] |= {"warning": recipe.warnings, **_describe_photo(batch, number, recipe)}
                for other_id in recipe.same_title_ids:
                    updates[other_id] = partial(merge_duplicate, upsert, updates.get(other_id))
        results = self._apply_updates(connection, updates) if updates else {}
        unchanged_records = []
        for number, row in rows.items():
            if "outcome" not in row:
                row["outcome"], record = results[row["id"]]
                analyzer = batch.upserts[number].analyzer
                if row["outcome"] == "unchanged":
                    unchanged_records.append(record)
                if record.sub_recipe_names:  # A recipe in the same batch may have resolved one.
                    record = record.with_current_analysis(analyzer)
                row["warning"] = "; ".join(dict.fromkeys([*row["warning"], *list_row_warnings(record)])) or None
                if record.warnings:
                    notes |= dict.fromkeys(list_file_notes(record))
                counts["warnings"] += bool(row["warning"])
                counts["failed_photos"] += "problem" in row
                counts["with_unknown_lines"] += record.unknown_words is not None
        if unchanged_records:
            notes |= dict.fromkeys(list_notes_of_stored_records(unchanged_records, analyzer))
        return rows

    def _write_events(self, connection: Connection, batch: ImportBatch, counts: Counter[str]) -> dict[int, ReportRow]:
        """Store the batch's events, add to `counts`, and return report rows for the rejected ones.

        The report has no user ids, so erasing a user does not need to change it.
        """
        numbered_events = [
            (number, event)
            for number, entry in batch.enumerate_entries()
            if isinstance(entry, ParsedEvents)
            for event in entry.events
        ]
        if not numbered_events:
            return {}
        entry_numbers, events = zip(*numbered_events, strict=True)
        with connection.begin_nested() as savepoint:
            outcome = recording.insert_events(
                connection, Caller(tenant_id=self.tenant_id), list(events), self.import_id
            )
            if self.options.dry_run:
                savepoint.rollback()
        counts.update(created=outcome.accepted, unchanged=outcome.duplicates)
        return {
            entry_numbers[rejection.index]: {"outcome": "rejected", "problem": rejection.reason}
            for rejection in outcome.rejected
        }

    def _save_report(
        self, connection: Connection, rows: list[ReportRow], counts: Counter[str], summary_changes: dict[str, Any]
    ) -> None:
        """Append `rows`, and add their outcomes and `counts` to the stored totals."""
        summary = repository.get_summary(connection, self.import_id)
        totals = ImportCounts(**summary.get("counts", {})).add_counts(counts + Counter(row["outcome"] for row in rows))
        notes = list(dict.fromkeys([*summary.get("notes", ()), *summary_changes.get("notes", ())]))
        summary = summary | summary_changes | {"counts": totals.model_dump(), "notes": notes}
        repository.save_report_rows(connection, self.import_id, map(sanitize_row, rows), summary)


def _describe_duplicate(recipe_id: str, file: str | None, earlier_location: RowLocation) -> str:
    location = f"line {earlier_location.line}"
    if earlier_location.file != file:
        location = f"{earlier_location.file}, {location}"
    conflict = "it is the same recipe as" if is_content_id(recipe_id) else "id: is also on"
    return f"{conflict} {location}, which was imported, with any allergens, menus and notes that this row adds"


def _describe_photo(batch: ImportBatch, number: int, recipe: ParsedRecipe) -> ReportRow:
    if error := batch.photo_errors.get(number):
        return {"problem": f"{recipe.photo_path}: {error}" if recipe.photo_path else error}
    if number in batch.photo_hashes:
        return {"has_photo": True}
    if recipe.photo_path:
        return {"photo_path": recipe.photo_path, "problem": f"{recipe.photo_path}: {MISSING_PHOTO_MESSAGE}"}
    return {"photo_url": batch.upserts[number].image}
