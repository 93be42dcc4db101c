"""Builds a recipe's `notes` from its source record. Every format's recipes pass through `collect_notes`."""

import html
import re
from collections.abc import Iterator
from functools import lru_cache

from plateclick_client.schemas.recipes import MAX_NOTE_COUNT
from plateclick_recipes.imports.parsing.aliases import lookup_alias
from plateclick_recipes.imports.parsing.entries import INGREDIENTS_NOTE_NAME, LINK_NOTE_NAME, ParsedRecipe
from plateclick_recipes.imports.parsing.field_setters import MAX_PARAGRAPH_LENGTH, invalidate_partial_recipe
from plateclick_recipes.imports.parsing.notes.redundancy import (
    FieldTextIndex,
    get_key_field,
    is_field_path,
    is_field_value,
    is_machine_text,
)
from plateclick_recipes.imports.parsing.notes.source_texts import KeyPath, iter_source_texts
from plateclick_recipes.imports.parsing.values.cells import replace_invalid_characters
from plateclick_recipes.imports.parsing.values.links import find_html_link_targets
from plateclick_recipes.imports.parsing.values.lists import split_lines

MAX_REPEATED_NAME_LENGTH = 200
MAX_NOTE_LENGTH = MAX_PARAGRAPH_LENGTH - 100
"""Leaves room for the prefix that merging may add."""
MAX_TOTAL_NOTE_LENGTH = 500_000
"""Per recipe. A table's notices are copied to each of its recipes."""
NOTE_LIMIT_REASON = f"the text exceeds the limit of {MAX_NOTE_COUNT:,} notes or {MAX_TOTAL_NOTE_LENGTH:,} characters"
_KEY_WORD_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])|_+")
_SCHEMA_ORG_TERM = re.compile(r"(?:https?://schema\.org/|(?=\w+Diet$))(\w+)")
_HTML_ENTITY = re.compile(r"&#?\w{1,10};")


def collect_notes(recipe: ParsedRecipe) -> None:
    """Set `notes` from the recipe's `source` and `named_notes`, and then release both."""
    if not recipe.source and not recipe.named_notes:
        return
    given_notes = recipe.fields.notes or []
    notes = dict.fromkeys(given_notes)
    total_length = 0
    for note in (note for name, text in _iter_named_texts(recipe) for note in format_notes(name, text)):
        if note in notes:
            continue
        total_length += len(note)
        if len(notes) >= MAX_NOTE_COUNT or total_length > MAX_TOTAL_NOTE_LENGTH:
            invalidate_partial_recipe(recipe, NOTE_LIMIT_REASON, "notes")
            break
        notes[note] = None
    if notes:
        recipe.fields.notes = list(notes)
    recipe.note_names |= {format_note_name((key,)) for key, _ in recipe.source}
    recipe.note_names |= {name for name, _ in recipe.named_notes if name}
    recipe.source = []
    recipe.named_notes = []


@lru_cache(maxsize=4096)
def format_note_name(keys: KeyPath) -> str:
    """Join `keys` as words, without those such as "text" that add no meaning: "free from gluten"."""
    root_key, *inner_keys = keys
    if get_key_field(root_key) == "ingredients":
        root_key = INGREDIENTS_NOTE_NAME
    meaningful_keys = [root_key, *(key for key in inner_keys if "generic" not in lookup_alias("keys", key))]
    return " ".join(map(_split_identifier, meaningful_keys))


def _iter_named_texts(recipe: ParsedRecipe) -> Iterator[tuple[str, str]]:
    yield from recipe.named_notes
    field_texts = FieldTextIndex(recipe)
    for key, value in recipe.source:
        for source_text in iter_source_texts(key, value):
            keys, text, label, _ = source_text
            if is_machine_text(text):
                continue
            text = _HTML_ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
            if not is_field_path(keys):
                term = _SCHEMA_ORG_TERM.fullmatch(text)
                yield f"{format_note_name(keys)} {label}".strip(), _split_identifier(term[1]) if term else text
            elif not is_field_value(source_text):
                yield from ((LINK_NOTE_NAME, target) for target in find_html_link_targets(text))
                if text not in field_texts:
                    yield (
                        format_note_name(keys),
                        "\n".join(line for line in split_lines(text) if line not in field_texts),
                    )


def format_notes(name: str, text: str) -> Iterator[str]:
    """Yield "name: text", split after a line, a sentence or a word if it is too long. Each part repeats the name."""
    if not text.strip():
        return
    note = replace_invalid_characters(f"{name}: {text}" if name else text)
    repeated_name = f"{note[: min(len(name), MAX_REPEATED_NAME_LENGTH)]}: " if name else ""
    prefix = ""
    start = 0
    while len(note) - start > (length := MAX_NOTE_LENGTH - len(prefix)):
        boundaries = (note.rfind(separator, start + length // 2, start + length) for separator in ("\n", ". ", " "))
        end = next((index + 1 for index in boundaries if index > 0), start + length)
        yield prefix + note[start:end].strip()
        prefix, start = repeated_name, end
    yield prefix + note[start:].strip()


def _split_identifier(identifier: str) -> str:
    text, boundary_count = _KEY_WORD_BOUNDARY.subn(" ", identifier)
    return text.strip().lower() if boundary_count else text
