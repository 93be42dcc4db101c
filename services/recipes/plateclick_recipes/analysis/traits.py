"""A recipe's traits, such as sweet or fried, which taste profiles report."""

import tomllib
from collections.abc import Set
from pathlib import Path
from typing import NamedTuple

from plateclick_recipes.ingredients import tokenize
from plateclick_recipes.ingredients.taxonomy.schema import split_names

_NOT_SWEET_PHRASES = ("sweet potato", "sweet corn", "sweet pepper")


class _TraitRule(NamedTuple):
    words: frozenset[str]
    foods: frozenset[str]
    courses: frozenset[str]


_RULES = {
    trait: _TraitRule(*(frozenset(split_names(table.get(key, ""))) for key in _TraitRule._fields))
    for trait, table in tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")).items()
}
TRAITS = tuple(_RULES)


def find_traits(title: str, families: Set[str], course: str | None) -> list[str]:
    """Return the sorted traits that match a word of `title`, one of the ingredients' `families`, or `course`."""
    title = title.lower()
    for phrase in _NOT_SWEET_PHRASES:
        title = title.replace(phrase, "")
    title_words = set(tokenize(title))
    return sorted(
        trait
        for trait, (words, foods, courses) in _RULES.items()
        if course in courses or not words.isdisjoint(title_words) or not foods.isdisjoint(families)
    )
