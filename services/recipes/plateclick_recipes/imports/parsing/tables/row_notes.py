"""Decides which of a row's cells may become notes, and under which names."""

from contextlib import suppress

from plateclick_client.schemas.allergen_codes import parse_code_legend
from plateclick_client.schemas.recipes import MAX_NOTE_COUNT
from plateclick_recipes.imports.parsing.allergens.restriction_columns import (
    ALLERGENS_NOTE_NAME,
)
from plateclick_recipes.imports.parsing.columns import IGNORE_FIELD, RESTRICTION_FIELDS, TableColumn
from plateclick_recipes.imports.parsing.entries import (
    ParsedRecipe,
)
from plateclick_recipes.imports.parsing.field_setters import (
    MAX_PARAGRAPH_LENGTH,
)
from plateclick_recipes.imports.parsing.notes.collector import format_note_name
from plateclick_recipes.imports.parsing.values.cells import (
    replace_invalid_characters,
)

UNMAPPED_FIELDS = (None, IGNORE_FIELD)
_FULLY_PARSED_FIELDS = {"id", "metadata", "review", "ingredients_complete", "more_ingredients", *RESTRICTION_FIELDS}
"""The code that parses one of these keeps all of its text."""
_SPLIT_TEXT_FIELDS = {"ingredients", "instructions", "tags", "menus", "sub_recipes", "image", "photo_file"}
"""These keep all of a string, but not of a nested value."""


def is_held_by_field(recipe: ParsedRecipe, field: str, value: object) -> bool:
    """Return True if `value` certainly needs no note. This is only a shortcut for the test in `collect_notes`."""
    if field in _FULLY_PARSED_FIELDS or isinstance(value, int | float) or getattr(recipe.fields, field, None) == value:
        return True
    return isinstance(value, str) and (field in _SPLIT_TEXT_FIELDS or value.replace(".", "").isdecimal())


def get_field_key(column: TableColumn) -> str:
    """Return a key that is an alias of the column's field, even if `map` chose the field."""
    if column.field == "nutrient":
        return column.subjects[0]
    return str(column.field) if column.is_overridden else column.name


def get_note_name(column: TableColumn) -> str | None:
    """Return the name of the notes that an empty cell in `column` removes from a stored recipe."""
    if column.field == "diet":
        return column.subjects[0].capitalize()
    if column.field == "declared_allergens" and column.is_overridden:
        return ALLERGENS_NOTE_NAME
    return format_note_name((column.name,)) if column.field in (*UNMAPPED_FIELDS, *RESTRICTION_FIELDS) else None


def set_native_field(recipe: ParsedRecipe, key: str, value: object) -> bool:
    """Set `notes` or `allergen_codes` if `value` is valid for that field. Other files use those keys for other data."""
    if key == "notes" and isinstance(value, list) and len(value) <= MAX_NOTE_COUNT:
        recipe.replaces_notes = all(isinstance(note, str) and len(note) <= MAX_PARAGRAPH_LENGTH for note in value)
        if recipe.replaces_notes:
            recipe.fields.notes = list(map(replace_invalid_characters, value))
        return recipe.replaces_notes
    if key == "allergen_codes" and isinstance(value, str):
        with suppress(ValueError):
            parse_code_legend(value)
            recipe.fields.allergen_codes = value
            return True
    return False
