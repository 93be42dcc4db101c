"""Identifies the source texts that need no note: those that cannot be language, and those that a field holds."""

import html
import re
from functools import cached_property, lru_cache

from plateclick_client.schemas.imports import PHOTO_SUFFIXES
from plateclick_recipes.imports.parsing.aliases import lookup_alias
from plateclick_recipes.imports.parsing.columns import RESTRICTION_FIELDS, map_column
from plateclick_recipes.imports.parsing.entries import INGREDIENTS_NOTE_NAME, ParsedRecipe
from plateclick_recipes.imports.parsing.notes.source_texts import KeyPath, SourceText

MIN_EXCERPT_WORD_COUNT = 5
"""A shorter text, such as a step's name, may mean something else than the same words within a step."""
_TEXT_FIELDS = (
    "id", "title", "description", "ingredients", "instructions", "course", "cuisine", "tags", "menus", "credit",
    "sub_recipes",
)  # fmt: skip
_UNCOPIED_FIELDS = {None, "more_ingredients", "metadata", *RESTRICTION_FIELDS}
_MACHINE_TEXT = re.compile(
    r"(?=[^\d]*\d)[0-9a-f-]{16,}(?:\.\w{3,4})?"  # A UUID or a hash, possibly as a file name.
    r"|\d{4}-\d\d-\d\d(?:[ T][\d:.]+ ?(?:Z|UTC|[+-][\d:]+)?)?"
    r"|(?:data:[\w/+.-]+;base64,)?(?=[a-z+/]*\d)[a-z0-9+/]{64}[a-z0-9+/=\r\n]*",
    re.I,
)
_ISO_DURATION = re.compile(r"P[\d.YMDTHS]+", re.I)
_ADDRESS = re.compile(r"(?:https?:/|\.{0,2}/|#)\S*")
_MARKUP = re.compile(r"</?(?:a|b|i|u|p|br|em|strong|span|div|li|ul|ol|img|h\d)(?:\s[^<>]{0,2000})?/?>", re.I)
_WORD = re.compile(r"[^\W_]+")
_LETTERS = re.compile(r"[^\W\d_]+")


def is_machine_text(text: str) -> bool:
    """Return whether `text` is a UUID, a hash, a timestamp or base64."""
    return _MACHINE_TEXT.fullmatch(text) is not None


@lru_cache(maxsize=4096)
def get_key_field(key: str) -> str | None:
    """Return the field that `key` is an alias of, if a parser copies such a key's text to the recipe."""
    field = map_column(key, ()).field
    return None if field in _UNCOPIED_FIELDS else field


def is_field_path(keys: KeyPath) -> bool:
    """Return whether `keys` only say where a field's value is. Any other key, such as "traces", adds a meaning."""
    return all(get_key_field(key) or "structure" in lookup_alias("keys", key) for key in keys)


def is_field_value(source_text: SourceText) -> bool:
    """Return whether a text under a field path is a setting, a quantity or an address, and so has nothing to read."""
    text = source_text.text
    if source_text.is_flag or _ISO_DURATION.fullmatch(text):
        return True
    if " " not in text and text.partition("?")[0].lower().endswith(PHOTO_SUFFIXES):
        return True
    if _ADDRESS.fullmatch(text):
        return "ingredients" not in map(get_key_field, source_text.keys)
    has_number = any(map(str.isnumeric, text))
    return has_number and all("quantity" in lookup_alias("words", word[0]) for word in _LETTERS.finditer(text))


class FieldTextIndex:
    """Tests whether a recipe's fields hold a text, ignoring case, punctuation and HTML."""

    def __init__(self, recipe: ParsedRecipe) -> None:
        self._recipe = recipe

    def __contains__(self, text: str) -> bool:
        return self._contains_phrase(text) or ("," in text and all(map(self._is_field_item, text.split(","))))

    def _contains_phrase(self, text: str) -> bool:
        phrase = _normalize_phrase(text)
        if phrase in self._phrases or phrase in self._ingredient_text:
            return True
        return len(phrase.split()) >= MIN_EXCERPT_WORD_COUNT and phrase in self._full_text

    def _is_field_item(self, text: str) -> bool:
        return _normalize_phrase(text) in self._phrases

    @cached_property
    def _phrases_by_field(self) -> dict[str, list[str]]:
        values = {name: getattr(self._recipe.fields, name) or [] for name in _TEXT_FIELDS}
        values["notes"] = [text for name, text in self._recipe.named_notes if name == INGREDIENTS_NOTE_NAME]
        return {
            name: [_normalize_phrase(str(item)) for item in (value if isinstance(value, list) else [value])]
            for name, value in values.items()
        }

    @cached_property
    def _phrases(self) -> set[str]:
        return {_normalize_phrase(""), *(phrase for phrases in self._phrases_by_field.values() for phrase in phrases)}

    @cached_property
    def _ingredient_text(self) -> str:
        return _join_phrases(self._phrases_by_field["ingredients"])

    @cached_property
    def _full_text(self) -> str:
        return "".join(map(_join_phrases, self._phrases_by_field.values()))


def _normalize_phrase(text: str) -> str:
    """Return the words of `text`, each with a space on both sides, so that a substring consists of whole words."""
    if "&" in text or "<" in text:
        text = _MARKUP.sub(" ", html.unescape(html.unescape(text)))
    return f" {' '.join(_WORD.findall(text.casefold()))} "


def _join_phrases(phrases: list[str]) -> str:
    return "".join(phrases).replace("  ", " ")
