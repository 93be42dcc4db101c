"""Recognizes the rows of a table that head a section of a menu."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from plateclick_recipes.imports.parsing.aliases import lookup_alias
from plateclick_recipes.imports.parsing.notes.headings import CONJUNCTION, MAX_HEADING_LENGTH
from plateclick_recipes.imports.parsing.tables.note_rows import is_warning_remark

MIN_UPPERCASE_HEADING_LENGTH = 5
"""A shorter text in upper case is an abbreviation, such as "BLT"."""
_REMARK_START = re.compile(r"[(\[:,–—]|-(?!\w)|(?<!\w)-")
_SECTION_START = re.compile(r"\W*from the\b", re.I)
_ALL_DISHES_REMARK = re.compile(r"\W*(?:all|alle|tous|toutes|todos|tutti)\b(?!.?(?:day|you|butter)\b)", re.I)


class SectionHeading(NamedTuple):
    line: int
    text: str


def find_section_heading(texts: Sequence[str], has_recipe_content: bool, has_uppercase_titles: bool) -> str | None:
    """Return the heading, if a row whose non-empty cells are `texts` is one: "Desserts (may contain nuts)".

    Unless the table `has_recipe_content`, such as ingredients, a title alone is normal, and only a course is a heading.
    """
    match texts:
        case [name, remark] if _is_course(name) and _ALL_DISHES_REMARK.match(remark):
            return f"{name}: {remark}"
        case [text]:
            name, *remarks = _REMARK_START.split(text[:MAX_HEADING_LENGTH], maxsplit=1)
            if _is_course(text) or (_is_course(name) and any(map(is_warning_remark, remarks))):
                return text
            is_heading = has_recipe_content and (
                _is_section_name(name)
                or any(map(_ALL_DISHES_REMARK.match, remarks))
                or (name.isupper() and len(name.strip()) >= MIN_UPPERCASE_HEADING_LENGTH and not has_uppercase_titles)
            )
            return text if is_heading else None
    return None


def _is_course(name: str) -> bool:
    return "section" in lookup_alias("words", name)


def _is_section_name(name: str) -> bool:
    """Match "Cold starters", "Burgers", "Pizza & Pasta", "Salad station" and "From the grill"."""
    last_word = "".join(name.split()[-1:])
    if _SECTION_START.match(name) or "venue" in lookup_alias("words", last_word):
        return True
    is_plural = last_word.lower().endswith("s")
    parts = CONJUNCTION.split(name)
    are_dish_types = all({"section", "dish_type"}.intersection(lookup_alias("words", part)) for part in parts)
    return (is_plural and _is_course(last_word)) or (are_dish_types and (is_plural or len(parts) > 1))
