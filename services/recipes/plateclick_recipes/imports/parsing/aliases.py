"""Looks up the aliases of columns, JSON keys, event types, allergens and diets."""

import re
import tomllib
import unicodedata
from functools import lru_cache
from importlib.resources import files
from itertools import pairwise
from typing import Literal, NamedTuple

from plateclick_recipes.analysis.restriction_names import RESTRICTION_ALIASES

type AliasSection = Literal["recipes", "nutrients", "history", "events", "words", "keys", "allergens", "diets"]

ALIASES: dict[str, dict[str, list[str]]] = (
    tomllib.loads((files(__package__) / "columns.toml").read_text("utf-8")) | RESTRICTION_ALIASES
)
MAX_NAME_LENGTH = 500
BRACKETED_TEXT = re.compile(r"\(.*?\)|\[.*?\]")
_ALLERGEN_SEPARATOR = re.compile(r"[/&,+]|\b(?:and|or|und|et)\b", re.I)
_INGREDIENTS_AFFIX = re.compile(r"^ingredients?(?:for)?(?:the)?|ingredients?$")


class AliasMatch(NamedTuple):
    canonical_names: tuple[str, ...]
    rank: int
    """The alias's position in its list. The lowest rank is preferred."""


# Without the cache, parsing a CSV file takes 12% to 16% more CPU time.
@lru_cache(maxsize=4096)
def normalize_name(text: str) -> str:
    """Remove case, accents, whitespace and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text[:MAX_NAME_LENGTH]).casefold())).replace(
        "œ", "oe"
    )


def _build_index(aliases_by_name: dict[str, list[str]]) -> dict[str, AliasMatch]:
    index: dict[str, AliasMatch] = {}
    for name, aliases in aliases_by_name.items():
        for rank, alias in enumerate(dict.fromkeys(map(normalize_name, [name, *aliases]))):
            earlier_names = index[alias].canonical_names if alias in index else ()
            index[alias] = AliasMatch((*earlier_names, name), rank)
    return index


_INDEXES = {section: _build_index(aliases_by_name) for section, aliases_by_name in ALIASES.items()}


def find_alias_match(section: AliasSection, text: str) -> AliasMatch | None:
    return _INDEXES[section].get(normalize_name(text))


def lookup_alias(section: AliasSection, text: str) -> tuple[str, ...]:
    """Return the canonical names in `section` for which `text` is an alias."""
    match = find_alias_match(section, text)
    return match.canonical_names if match else ()


def parse_allergen_label(text: str) -> tuple[str, ...]:
    """Parse a label such as "Milk / dairy" or "Nuts (almonds)". The result is empty unless every part is recognized."""
    parts = [lookup_alias("allergens", part) for part in _ALLERGEN_SEPARATOR.split(BRACKETED_TEXT.sub("", text))]
    if not all(parts):
        return ()
    parts += map(find_mentioned_allergens, BRACKETED_TEXT.findall(text))
    return tuple(dict.fromkeys(allergen for part in parts for allergen in part))


def find_mentioned_allergens(text: str) -> tuple[str, ...]:
    """Return the allergens that any word, or pair of adjacent words, in `text` names."""
    words = re.findall(r"\w+", text)
    phrases = [*words, *map(" ".join, pairwise(words))]
    return tuple(dict.fromkeys(allergen for phrase in phrases for allergen in lookup_alias("allergens", phrase)))


def is_component_name(name: str) -> bool:
    """Return whether `name` is a component of a recipe: "Sauce", "Topping 2" or "Ingredients for the filling"."""
    normalized_name = normalize_name(BRACKETED_TEXT.sub("", name)).rstrip("0123456789")
    return lookup_alias("recipes", _INGREDIENTS_AFFIX.sub("", normalized_name)) == ("more_ingredients",)
