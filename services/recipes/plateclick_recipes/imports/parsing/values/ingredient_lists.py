"""Splits text into ingredient lines, and detects lists that may be incomplete."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from plateclick_recipes.imports.parsing.values.lists import (
    LITERAL_START,
    parse_literal,
    split_at_separators,
    split_lines,
)

MAX_INGREDIENT_LINE_LENGTH = 2_000
MAX_SINGLE_INGREDIENT_WORDS = 4
TRUNCATION_LENGTHS = (255, 32_767)
"""The lengths at which databases and spreadsheets truncate text."""

_BULLET = re.compile(r"^(?:[-*–]\s+|[•·▢□]\s*)")
_HEADING = re.compile(r"[^\d:]{1,60}:|#+ .*|\*\*[^\d*]+\*\*:?|[-=]{2,}[^\d]*|for the [^\d,:]{1,30}", re.I)
_TRUNCATION_MARKER = re.compile(
    r"(?:\.\.\.|…|\betc\.?|\b(?:and|&|\+) ?\d* ?(?:more|others)|\btruncated|\b(?:see|read|show) more)\W*$"
)
_PREPARATION_NOTE = re.compile(r"(?:\w+ly )?\w{2,}ed(?: (?:and )?\w+ed)?|to taste|optional|to serve|for \w+", re.I)


class IngredientList(NamedTuple):
    lines: list[str]
    incomplete_reason: str | None = None
    omitted_lines: Sequence[str] = ()
    """The text that is not in `lines`, such as headings."""


def parse_ingredient_cell(text: str) -> IngredientList:
    """Parse a list literal, or else split at line breaks, at semicolons and vertical bars, or lastly at commas."""
    literal = parse_literal(text)
    if isinstance(literal, list) and all(isinstance(line, str) for line in literal):
        return parse_ingredient_lines(literal)
    if LITERAL_START.match(text):
        omitted_lines = [text] if len(text) > MAX_INGREDIENT_LINE_LENGTH else []
        reason = "the cell is a malformed list literal"
        return IngredientList([text[:MAX_INGREDIENT_LINE_LENGTH]], reason, omitted_lines=omitted_lines)
    incomplete_reason = None
    if text.startswith("[") and text.count("[") == 1:  # A list literal whose quotes have been stripped.
        incomplete_reason = None if text.endswith("]") else "the list has no closing bracket"
        text = text[1:].removesuffix("]")
    if len(text) in TRUNCATION_LENGTHS:
        incomplete_reason = f"the cell has {len(text):,} characters, a length at which programs truncate text"
    lines = split_lines(text)
    if len(lines) == 1:
        lines = split_at_separators(text, ";|•")
    if len(lines) == 1:
        lines = _split_at_commas(text)
    if len(lines) == 1 and len(text.split()) > MAX_SINGLE_INGREDIENT_WORDS:
        incomplete_reason = "the cell could not be split into ingredients"
    ingredients = parse_ingredient_lines(lines)
    return ingredients._replace(incomplete_reason=ingredients.incomplete_reason or incomplete_reason)


def parse_ingredient_lines(lines: Iterable[str]) -> IngredientList:
    """Remove blank lines, bullets and headings. The last line is never a heading, because nothing follows it."""
    all_lines = [text for line in lines if (text := _BULLET.sub("", line.strip()))]
    food_lines = [line for line in all_lines[:-1] if not _HEADING.fullmatch(line)] + all_lines[-1:]
    headings = list(filter(_HEADING.fullmatch, all_lines[:-1])) if len(food_lines) < len(all_lines) else []
    return IngredientList(food_lines, detect_truncation(food_lines), headings)


def detect_truncation(lines: Sequence[str]) -> str | None:
    """Return the reason why the list is incomplete, if its last line shows that it was truncated."""
    last_line = lines[-1].strip().lower()[-200:] if lines else ""
    is_heading = last_line.endswith(":") or last_line.startswith("## ")
    if is_heading or _TRUNCATION_MARKER.search(last_line) or last_line.count("(") > last_line.count(")"):
        return "the last line appears to be truncated"
    return None


def _split_at_commas(text: str) -> list[str]:
    """Split at commas, except before a preparation note such as "finely chopped"."""
    lines: list[str] = []
    for part in split_at_separators(text, ",、"):
        if lines and _PREPARATION_NOTE.fullmatch(part) and not part.lower().endswith(("seed", "weed")):
            lines[-1] += f", {part}"
        else:
            lines.append(part)
    return lines
