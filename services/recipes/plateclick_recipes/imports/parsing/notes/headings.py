"""Distinguishes a heading that only names a restaurant or a document from one that describes the dishes below it."""

import re
from functools import lru_cache

from plateclick_recipes.imports.parsing.aliases import find_mentioned_allergens, lookup_alias, parse_allergen_label
from plateclick_recipes.imports.parsing.coded_names import ALLERGEN_CODE
from plateclick_recipes.imports.parsing.entries import SOURCE_TITLE_NOTE_NAME

MAX_HEADING_LENGTH = 150
CONJUNCTION = re.compile(r"[&/+]|\b(?:and|und|et)\b", re.I)
_WORD = re.compile(r"[^\W\d_]+(?:['’]s)?")
_MARKER = re.compile(rf"[=*†‡]|[(\[]{ALLERGEN_CODE}(?: {ALLERGEN_CODE})*[)\]]|\b{ALLERGEN_CODE}, ?{ALLERGEN_CODE}\b")
_DOCUMENT_SUBJECT = re.compile(r"(?<!\S)al+erg\w+ ?", re.I)
"""Without this word, "Fish Bar allergen chart" is not read as a warning about fish."""
_PUBLICATION_PHRASE = re.compile(
    r"\b(?:all[ -]day (?=menu)|(?:all )?prices (?:are )?in\b|(?:updated|printed|issued|reviewed) (?:on|in)\b"
    r"|welcome to\b|may(?= \d)|(?<=\d )may\b)",
    re.I,
)
"""These have words of the `statement` list, but say nothing about the dishes."""
_COLLECTION_KINDS = {"section", "dishes", "document"}
_POSSESSIVE = re.compile(r"['’]s\b", re.I)
_MAX_UNCAPITALIZED_WORD_LENGTH = 3
"""Title case leaves a short word, such as "and" or "of", in lower case."""


@lru_cache(maxsize=256)
def to_heading_note(text: str, default_name: str, is_group_name: bool = False) -> tuple[str, str]:
    """Return a note's name and text. Under SOURCE_TITLE_NOTE_NAME, for a mere name, the analyzer reads only warnings.

    If `is_group_name` is set, `text` names a sheet or a section, so "Gourmet Burgers" says what its dishes are.
    """
    if not _is_proper_name(text) or (is_group_name and _ends_with_dish_type(text)):
        return default_name, text
    return SOURCE_TITLE_NOTE_NAME, _DOCUMENT_SUBJECT.sub("", text) or text


def list_word_kinds(text: str) -> set[str]:
    """Return the lists in the `words` section of columns.toml that have a word of `text`."""
    return {kind for word in _WORD.findall(text) for kind in lookup_alias("words", word)}


def _is_proper_name(text: str) -> bool:
    if len(text) > MAX_HEADING_LENGTH or _MARKER.search(text):
        return False
    text = _PUBLICATION_PHRASE.sub("", text)
    subject_parts = (part for part in re.findall(r"\w+|[&,/]", text) if not _is_collection_word(part))
    if _is_dish_type(text) or parse_allergen_label(" ".join(subject_parts)):  # "Allergen information - peanuts"
        return False
    word_kinds = list_word_kinds(text)
    if "statement" in word_kinds or find_mentioned_allergens(text.partition(":")[2]):
        return False
    words = _WORD.findall(text)
    allergen_words = [word for word in words if lookup_alias("allergens", word)]
    if len(allergen_words) > 2:  # A list of allergens, or a legend.
        return False
    is_title_case = all(word[0].isupper() or len(word) <= _MAX_UNCAPITALIZED_WORD_LENGTH for word in words)
    if _DOCUMENT_SUBJECT.search(text) and not list_word_kinds(_DOCUMENT_SUBJECT.sub("", text)) & {"venue", "document"}:
        return not allergen_words  # "Allergens nuts" is a warning.
    is_course = "section" in word_kinds and not allergen_words
    return is_course or bool(word_kinds & {"venue", "document"}) or (is_title_case and not text.islower())


def _is_collection_word(word: str) -> bool:
    return not _COLLECTION_KINDS.isdisjoint(lookup_alias("words", word))


def _is_dish_type(text: str) -> bool:
    return bool(parse_allergen_label(text)) or "dish_type" in lookup_alias("words", text)


def _ends_with_dish_type(text: str) -> bool:
    """Match "Gourmet Burgers" and "Fish Specials", but not "Soups & Sandwiches" or "Joe's Burgers"."""
    subject, _, last_word = text.rpartition(" ")
    if _is_collection_word(last_word) and _is_dish_type(subject):
        return True
    is_plural_type = last_word.lower().endswith("s") and "dish_type" in lookup_alias("words", last_word)
    return is_plural_type and not (CONJUNCTION.search(text) or _POSSESSIVE.search(text))
