"""Converts diagnostics and text from the uploaded file into values that an import's report can store."""

from collections.abc import Iterable
from heapq import nsmallest
from typing import Any

from plateclick_client.schemas.allergen_codes import CODE_SCHEMES
from plateclick_client.schemas.diet import RecipeWarningCode
from plateclick_client.schemas.recipes import MAX_NOTE_COUNT
from plateclick_common.messages.catalog import RecipeAttributes
from plateclick_recipes.analysis.analyzer import RecipeAnalyzer
from plateclick_recipes.catalog.records import RecipeRecord
from plateclick_recipes.imports.parsing.diagnostics import ImportDiagnostics
from plateclick_recipes.imports.parsing.field_setters import format_incomplete_warning
from plateclick_recipes.imports.parsing.notes.collector import NOTE_LIMIT_REASON
from plateclick_recipes.imports.parsing.values.cells import replace_invalid_characters

MAX_REPORT_TEXT_LENGTH = 2_000
MAX_REANALYZED_RECORD_COUNT = 25
"""Per batch, because the analysis runs in the batch's transaction."""
_ROW_WARNING_BY_CODE: dict[RecipeWarningCode, str] = {
    "unknown_allergen": "{words!r} is listed as an allergen but is not one of the standard ones, so it is kept as text",
    "unknown_food": "the review's free_from has {words!r}, which is not a known food",
    "review_overruled": "the review is overruled on {restrictions} by {cause}",
    "text_too_long": "{field}: is too long to analyze, so the recipe is withheld from users with restrictions",
}
_FILE_NOTE_BY_CODE: dict[RecipeWarningCode, str] = {
    "unread_codes": "Some recipes have allergen codes whose meaning is unknown, and are withheld from users with "
    f"restrictions. Import the file again with `allergen_codes` set to one of {', '.join(CODE_SCHEMES)}, or to a "
    "legend such as '1=gluten, 7=milk'.",
    "menu_description": "Some recipes have a price but few or no amounts, so their ingredients count as a menu "
    "description, and they are withheld from users with restrictions. If the lists are complete, add a column "
    "ingredients_complete that says yes.",
}


def sanitize_text(text: str) -> str:
    return replace_invalid_characters(text[:MAX_REPORT_TEXT_LENGTH])


def sanitize_row(row: dict[str, Any]) -> dict[str, Any]:
    return {name: sanitize_text(value) if isinstance(value, str) else value for name, value in row.items()}


def summarize_diagnostics(diagnostics: ImportDiagnostics) -> dict[str, Any]:
    """Return every key of the `imports.summary` column except "counts"."""
    return {
        "format": ", ".join(name for name, _ in diagnostics.formats.most_common()) or None,
        "unused_columns": {sanitize_text(name): count for name, count in diagnostics.unused_columns.most_common()},
        "notes": list(map(sanitize_text, diagnostics.notes)),
    }


def list_row_warnings(record: RecipeRecord) -> list[str]:
    """Return the warnings about one recipe as it is stored, after merging and analysis."""
    restrictions_by_cause: dict[tuple[RecipeWarningCode, str, str], list[str]] = {}
    for code, field, words, restriction in record.warnings:
        if code in _ROW_WARNING_BY_CODE:
            restrictions_by_cause.setdefault((code, field, words), []).append(restriction or "")
    warnings = [
        _ROW_WARNING_BY_CODE[code].format(
            field=field,
            words=words,
            cause=f"{field} {words!r}" if words else field,
            restrictions=", ".join(restrictions),
        )
        for (code, field, words), restrictions in restrictions_by_cause.items()
    ]
    if len(record.fields.get("notes", ())) == MAX_NOTE_COUNT and record.fields.get("ingredients_complete") is False:
        warnings.append(format_incomplete_warning(NOTE_LIMIT_REASON, "notes"))
    return warnings


def list_file_notes(record: RecipeRecord) -> list[str]:
    """Return the messages that the report shows once, however many recipes they apply to."""
    return [note for warning in record.warnings if (note := _FILE_NOTE_BY_CODE.get(warning.code))]


def list_notes_of_stored_records(records: Iterable[RecipeRecord], analyzer: RecipeAnalyzer) -> list[str]:
    """Like `list_file_notes`, for unchanged `records`, whose warnings are not stored.

    Only withheld recipes are analyzed again, starting with those that no unknown word explains.
    """
    withheld_records = (
        record
        for record in records
        if "allergens" not in RecipeAttributes.from_json(record.attributes_json).complete_categories
    )
    sample = nsmallest(
        MAX_REANALYZED_RECORD_COUNT,
        withheld_records,
        key=lambda record: (record.unknown_words is not None, "ingredients" not in record.fields),
    )
    return [note for record in sample for note in list_file_notes(record.with_analysis(analyzer))]
