"""Merges imported notes with stored ones, so that one file never erases what another file stated."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from plateclick_client.schemas.recipes import MAX_NOTE_COUNT
from plateclick_recipes.analysis.analyzer import RecipeAnalyzer
from plateclick_recipes.analysis.assessment import get_stated_allergens
from plateclick_recipes.analysis.evidence import DECLARED_ALLERGENS_FIELD, REVIEW_FIELD
from plateclick_recipes.catalog.records import RecipeRecord
from plateclick_recipes.imports.parsing.entries import INGREDIENTS_NOTE_NAME, ParsedRecipe
from plateclick_recipes.imports.parsing.notes.collector import format_notes

ADDED_NOTE_PREFIX = "+ "
"""Starts a note that a partial update or a duplicate row added. Importing the recipe's own file again keeps it."""
NOTE_NAME_BY_FIELD = {
    "description": "Description", "ingredients": INGREDIENTS_NOTE_NAME, "sub_recipes": INGREDIENTS_NOTE_NAME,
    "instructions": "Method", "tags": "Tags",
}  # fmt: skip
"""The text fields that become notes if the stored recipe keeps its own value."""


def append_notes(stored_notes: Sequence[str], new_notes: Iterable[str]) -> list[str]:
    """Return `stored_notes`, followed by each of `new_notes` with ADDED_NOTE_PREFIX unless that is stored."""
    added_notes = dict.fromkeys(ADDED_NOTE_PREFIX + note.removeprefix(ADDED_NOTE_PREFIX) for note in new_notes)
    for note in stored_notes:
        added_notes.pop(note, None)
    return [*stored_notes, *added_notes]


def replace_notes(stored_notes: Sequence[str], new_notes: Sequence[str], recipe: ParsedRecipe) -> list[str]:
    """Return `new_notes`, and the stored notes that the source of `recipe` has no column or key for."""
    names = recipe.note_names | {INGREDIENTS_NOTE_NAME} if recipe.has_parsed_ingredients else recipe.note_names
    prefixes = tuple(f"{name}{separator}" for name in names for separator in ": ")

    def is_replaced(note: str) -> bool:
        has_name = ": " in note and note.startswith(prefixes)
        return (recipe.replaces_notes or has_name) and not note.startswith(ADDED_NOTE_PREFIX)

    notes = dict.fromkeys([*new_notes, *(note for note in stored_notes if not is_replaced(note))])
    return list(stored_notes if notes.keys() == set(stored_notes) else notes)


def convert_to_notes(fields: dict[str, Any], stored_fields: dict[str, Any], names: Iterable[str]) -> Iterator[str]:
    """Yield a note for each text that `fields` has under one of `names`, and `stored_fields` does not."""
    for name in names:
        value, stored_value = fields.get(name, []), stored_fields.get(name, [])
        stored_texts = [stored_value] if isinstance(stored_value, str) else stored_value
        for text in [value] if isinstance(value, str) else value:
            if text not in stored_texts:
                yield from format_notes(NOTE_NAME_BY_FIELD[name], text)


def apply_note_limit(record: RecipeRecord, analyzer: RecipeAnalyzer) -> RecipeRecord:
    """If `record` has no room for another note, some may be missing, so it is neither complete nor reviewed."""
    if len(record.fields.get("notes", ())) < MAX_NOTE_COUNT:
        return record
    fields = {name: value for name, value in record.fields.items() if name != REVIEW_FIELD}
    fields |= {"notes": fields["notes"][:MAX_NOTE_COUNT], "ingredients_complete": False}
    if stated_allergens := get_stated_allergens(record.fields):
        fields[DECLARED_ALLERGENS_FIELD] = stated_allergens
    return record if fields == record.fields else replace(record, fields=fields).with_analysis(analyzer)
