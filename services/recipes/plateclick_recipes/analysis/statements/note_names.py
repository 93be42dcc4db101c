"""Interprets the name of a note that is written `Name: value`."""

import re

from plateclick_client.schemas.diet import DismissalReason
from plateclick_recipes.analysis.statements.vocabulary import NOTE_NAME_WORDS, WORD_LISTS, split_words

_NAMED_NOTE = re.compile(r"([^:\n]{1,100}):\s")
_DISMISSAL_REASONS: tuple[DismissalReason, ...] = (
    "comment", "attribution", "url", "serving_suggestion", "tool"
)  # fmt: skip
_DISMISSING_WORDS = frozenset[str]().union(*(NOTE_NAME_WORDS[reason] for reason in (*_DISMISSAL_REASONS, "generic")))
_QUANTITY_WORDS = NOTE_NAME_WORDS["quantity"] | NOTE_NAME_WORDS["generic"]


def split_note(note: str) -> tuple[list[str], str]:
    """Return the normalized words of the note's name, which may be [], and its value."""
    if match := _NAMED_NOTE.match(note):
        return list(filter(str.isalnum, split_words(match[1]))), note[match.end() :]
    return [], note


def find_dismissal_reason(name_words: list[str], value: str) -> DismissalReason | None:
    """Return why the foods under this name are not in the dish. Every word must agree: "protein source" has none."""
    if name_words and NOTE_NAME_WORDS["notice"].issuperset(name_words):
        words = split_words(value)
        is_title = not NOTE_NAME_WORDS["document"].isdisjoint(words) and NOTE_NAME_WORDS["sentence"].isdisjoint(words)
        return "category" if is_title else None
    name = " ".join(name_words)
    if name in NOTE_NAME_WORDS["related_names"]:
        return "attribution"
    if _has_suffix(name_words, "aisle_suffixes"):
        # "Sesame" may be an allergen label. "Dairy & Eggs" is an aisle, whose foods the ingredient need not have.
        return "other_meaning" if "&" in value else "category"
    if "breadcrumb" in name_words and not NOTE_NAME_WORDS["navigation"].isdisjoint(name_words):
        return "url"
    if not NOTE_NAME_WORDS["quantity"].isdisjoint(name_words) and _QUANTITY_WORDS.issuperset(name_words):
        words = split_words(value)
        if all(len(word) < 3 or not word.isalpha() or word in WORD_LISTS["yes"] | WORD_LISTS["no"] for word in words):
            return "other_meaning"
    other_words = {word for word in name_words if not word.isdigit()} - _DISMISSING_WORDS
    for reason in _DISMISSAL_REASONS:
        if not NOTE_NAME_WORDS[reason].isdisjoint(name_words):
            allowed_words = NOTE_NAME_WORDS["comment_generic"] if reason == "comment" else frozenset()
            return reason if other_words <= allowed_words else None
    return None


def is_ingredient_line(name_words: list[str]) -> bool:
    return _has_suffix(name_words, "line_suffixes")


def may_link_sub_recipe(note: str) -> bool:
    """Return False for "See also: [[Pesto]]" and "category: [[Dinner]]"."""
    name_words, value = split_note(note)
    return " ".join(name_words) not in NOTE_NAME_WORDS["index_names"] and not find_dismissal_reason(name_words, value)


def _has_suffix(name_words: list[str], role: str) -> bool:
    return any(" ".join(name_words[index:]) in NOTE_NAME_WORDS[role] for index in range(len(name_words)))


def is_marked(value: str) -> bool:
    return value.strip().lower() in WORD_LISTS["yes"]


def is_label_list(name_words: list[str]) -> bool:
    return _has_suffix(name_words, "label_list")
