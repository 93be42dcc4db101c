"""Recognizes an ingredient list that is a menu's summary of a dish, such as "chicken, bacon, lettuce"."""

import re
from collections.abc import Mapping
from typing import Any

from plateclick_recipes.analysis.evidence import INGREDIENTS_FIELD, NOTES_FIELD, TITLE_FIELD
from plateclick_recipes.analysis.summary_lists import has_number
from plateclick_recipes.ingredients import Taxonomy
from plateclick_recipes.ingredients.parser.line_parser import parse_line

MAX_PRICE_LENGTH = 12
_NON_AMOUNT = re.compile(r"[(\[][\d,. ]{1,40}[)\]]|\d{1,3} ?%|\d{1,2}[ -](?:day|hour|month|year)")
_FINAL_PRICE = re.compile(r"(?:[£$€] ?\d[\d.,]*|\d ?€)[).]?$")
_PRICE_NOTE = re.compile(r"[^:]{0,30}\b(?:prices?|preise?|prix|precio|prezzo)\b[^:]{0,30}:", re.I)


def is_priced_summary(taxonomy: Taxonomy, fields: Mapping[str, Any]) -> bool:
    """Return whether the recipe has a price, does not state `ingredients_complete`, and mostly lacks amounts.

    A menu also has the odd amount, as in "8 oz sirloin, chips, peas". Staples such as salt rarely have one anywhere.
    """
    if not _is_priced(fields) or "ingredients_complete" in fields or not fields.get(INGREDIENTS_FIELD):
        return False
    amount_count = 0
    summary_count = 0
    for line in fields[INGREDIENTS_FIELD]:
        parsed_line = parse_line(taxonomy, line)
        if has_number(_NON_AMOUNT.sub("", line)):
            amount_count += 1
            summary_count += _count_foods_without_amounts(taxonomy, line)
        elif parsed_line.line_type == "ingredient":
            summary_count += not all(taxonomy.is_staple(mention.food) for mention in parsed_line.mentions)
    return amount_count <= summary_count


def _is_priced(fields: Mapping[str, Any]) -> bool:
    return (
        fields.get("price") is not None
        or bool(_FINAL_PRICE.search(fields[TITLE_FIELD][-MAX_PRICE_LENGTH:]))
        or bool(_FINAL_PRICE.search((fields.get("description") or "")[-MAX_PRICE_LENGTH:]))
        or any(map(_PRICE_NOTE.match, fields.get(NOTES_FIELD, ())))
    )


def _count_foods_without_amounts(taxonomy: Taxonomy, line: str) -> int:
    """Count the later items of a `line` that is a whole list, such as "8 oz sirloin, chips, peas"."""
    return sum(
        not has_number(item) and any(not taxonomy.is_staple(food) for food, *_ in parse_line(taxonomy, item).mentions)
        for item in line.partition("(")[0].split(",")[1:]
    )
