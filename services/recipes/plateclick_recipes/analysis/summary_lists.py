"""Completes a summary list: an ingredient list without amounts, which a kitchen writes from memory."""

import re
import tomllib
from collections.abc import Sequence
from pathlib import Path

from plateclick_recipes.analysis.evidence import ANIMAL_PRODUCT
from plateclick_recipes.ingredients import Taxonomy, tokenize
from plateclick_recipes.ingredients.parser.mentions import FoodMention
from plateclick_recipes.ingredients.taxonomy.food_graph import Composition
from plateclick_recipes.ingredients.taxonomy.schema import split_names

MIN_QUANTIFIED_LINE_RATIO = 1 / 3
"""A list is a summary if fewer of its lines have a number. Some numbers are not amounts: "yellow 5", "2% milk"."""
_IMITATIONS = frozenset({"plant milk", "plant butter", "plant cheese", "egg replacer", "meat substitute", "tofu"})
_NUMBER = re.compile(r"[\d¼-¾⅐-⅞]")
_DOCUMENT = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def _index_foods_by_phrase() -> dict[str, list[str]]:
    foods_by_phrase: dict[str, list[str]] = {}
    for food, phrases in _DOCUMENT["omitted_foods"].items():
        for phrase in split_names(phrases):
            foods_by_phrase.setdefault(phrase, []).append(food)
    return foods_by_phrase


_VARIABLE_DISHES = frozenset(split_names(_DOCUMENT["variable_dishes"]))
OMITTED_FOODS_BY_PHRASE = _index_foods_by_phrase()
_MAX_PHRASE_WORDS = max(len(phrase.split()) for phrase in (*_VARIABLE_DISHES, *OMITTED_FOODS_BY_PHRASE))


def _list_title_phrases(title: str) -> list[str]:
    """Return the word n-grams of `title`, each with and without a final "s"."""
    words = tokenize(title)
    phrases = [
        " ".join(words[start:end])
        for start in range(len(words))
        for end in range(start + 1, min(start + _MAX_PHRASE_WORDS, len(words)) + 1)
    ]
    return phrases + [phrase[:-1] for phrase in phrases if phrase[-1] == "s"]


def has_number(line: str) -> bool:
    return bool(_NUMBER.search(line))


def is_summary_list(lines: Sequence[str]) -> bool:
    return sum(map(has_number, lines)) < MIN_QUANTIFIED_LINE_RATIO * len(lines)


def find_omitted_foods(
    taxonomy: Taxonomy, title: str, title_mentions: Sequence[FoodMention], listed_mentions: Sequence[FoodMention]
) -> list[Composition]:
    """Return what `title` suggests and a summary list lacks: the milk of waffles, or the sesame oil of a stir-fry.

    A food is left out if a qualifier excludes it, and an animal product if the list has an imitation of one.
    """
    foods = taxonomy.foods
    suggested_foods = [
        food for phrase in _list_title_phrases(title) for food in OMITTED_FOODS_BY_PHRASE.get(phrase, ())
    ]
    listed_families = foods.expand_ancestors(mention.food for mention in listed_mentions)
    for mention in title_mentions:
        if foods.is_prepared(mention.food) and mention.food not in listed_families:
            components = sorted(foods.get_components(mention.food))
            suggested_foods += [food for food in components if ANIMAL_PRODUCT in foods.ancestors[food]]
    excluded_families = {
        family
        for mention in (*title_mentions, *listed_mentions)
        for qualifier in mention.qualifiers
        for family in qualifier.excluded_families
    }
    if not _IMITATIONS.isdisjoint(listed_families):
        excluded_families.add(ANIMAL_PRODUCT)
    compositions = (foods.get_composition(food) for food in suggested_foods if food not in listed_families)
    return [composition for composition in compositions if excluded_families.isdisjoint(composition.foods)]


def is_partial_summary(title: str, lines: Sequence[str]) -> bool:
    """Return whether a summary list is cut off inside parentheses, or belongs to a dish that varies."""
    text = "".join(lines)
    is_truncated = text.count("(") + text.count("[") > text.count(")") + text.count("]")
    return is_truncated or not _VARIABLE_DISHES.isdisjoint(_list_title_phrases(title))
