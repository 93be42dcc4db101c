"""Determines a recipe's course from its label, or else from its title and ingredients."""

import tomllib
from collections.abc import Mapping, Sequence
from itertools import takewhile
from pathlib import Path

from plateclick_recipes.ingredients import Taxonomy
from plateclick_recipes.ingredients.taxonomy.schema import split_names
from plateclick_recipes.ingredients.text import pluralize, to_lookup_key, tokenize


def _index_courses_by_phrase(table: Mapping[str, str]) -> dict[str, str]:
    return {
        phrase: course
        for course, names in table.items()
        for name in map(to_lookup_key, split_names(names))
        for phrase in (name, *pluralize(name))
    }


_KEYWORDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_COURSE_BY_LABEL = _index_courses_by_phrase(_KEYWORDS["labels"])
_COURSE_BY_TITLE_PHRASE = _index_courses_by_phrase(_KEYWORDS["titles"])
_DISH_NAME_TERMINATORS = frozenset([*split_names(_KEYWORDS["words"]["prepositions"]), ":"])
MAX_PHRASE_WORDS = 3

_MAIN_FOODS = frozenset({"meat", "seafood", "pasta", "noodle", "tofu", "tempeh", "paneer", "meat substitute"})
_SIDE_FOODS = frozenset({"vegetable", "mushroom", "grain"})
_SAVORY_FOODS = _MAIN_FOODS.union(
    {"allium", "tomato", "potato", "mushroom", "stock", "black pepper", "soy sauce", "brassica"}
)
_SWEET_FOODS = frozenset({"sweetener", "honey", "chocolate", "confectionery", "ice cream", "condensed milk"})
_DRINK_FOODS = frozenset({"alcohol", "soft drink", "ice"})
_NON_DRINK_FOODS = frozenset({"starch", "egg", "butter", "grain", "oil"})


def parse_course_label(label: str) -> str | None:
    """Return the course that `label` names, if exactly one: "main" for "Main Course", None for "Soups & Salads"."""
    courses = set(_find_courses(tokenize(label), _COURSE_BY_LABEL))
    return courses.pop() if len(courses) == 1 else None


def infer_course(taxonomy: Taxonomy, title: str, ingredients: Sequence[str]) -> str | None:
    """Infer the course from `title` and from `ingredients`, which are canonical food names."""
    main_title, _, parenthetical = title.partition("(")
    tokens = _tokenize_dish_name(main_title)
    title_courses = _find_courses(tokens, _COURSE_BY_TITLE_PHRASE)
    if not title_courses:  # "Cullen Skink (Smoked Haddock Chowder)"
        tokens += _tokenize_dish_name(parenthetical)
        title_courses = _find_courses(tokens, _COURSE_BY_TITLE_PHRASE)
    title_families = taxonomy.foods.expand_ancestors(term.food for term in taxonomy.lexicon.scan_tokens(tokens))
    families = title_families | taxonomy.foods.expand_ancestors(ingredients)
    is_savory = bool(families & _SAVORY_FOODS)
    is_sweet = bool(families & _SWEET_FOODS)
    has_main_food = bool(families & _MAIN_FOODS)
    has_main_food_in_title = bool(title_families & _MAIN_FOODS)

    if title_courses:
        course = title_courses[-1]
        if course == "dessert" and is_savory and (has_main_food or not is_sweet):  # fish pie, potato cake
            return "main"
        if course in ("side", "bread", "drink", "sauce") and has_main_food_in_title:  # butter chicken, lobster roll
            return "main"
        return course
    if has_main_food_in_title:
        return "main"
    if is_savory:
        return "side" if title_families & _SIDE_FOODS or (title_families and not has_main_food) else "main"
    if families & _DRINK_FOODS and not families & _NON_DRINK_FOODS:
        return "drink"
    return "dessert" if is_sweet else None


def _tokenize_dish_name(title: str) -> list[str]:
    """Return the tokens of `title` before the first colon or preposition, such as "with"."""
    return list(takewhile(lambda token: token not in _DISH_NAME_TERMINATORS, tokenize(title)))


def _find_courses(tokens: list[str], course_by_phrase: Mapping[str, str]) -> list[str]:
    """Return the course of each longest matching phrase in `tokens`, from left to right."""
    courses = []
    index = 0
    while index < len(tokens):
        length = min(MAX_PHRASE_WORDS, len(tokens) - index)
        while length and (phrase := " ".join(tokens[index : index + length])) not in course_by_phrase:
            length -= 1
        if length:
            courses.append(course_by_phrase[phrase])
        index += length or 1
    return courses
