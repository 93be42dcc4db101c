"""Chooses a drawing's form, color and toppings from a recipe's keywords."""

import re
import zlib
from collections.abc import Iterator, Sequence
from itertools import takewhile

from plateclick_recipes.drawings import keywords
from plateclick_recipes.drawings.assets import ANIMAL_TOPPINGS, CITRUS_TOPPINGS, COLORS, FORMS, PIECES, SWEET_TOPPINGS
from plateclick_recipes.drawings.keywords import KeywordMatcher, to_ascii_words
from plateclick_recipes.drawings.spec import SEED_COUNT, DrawingSpec

type TitleClause = list[list[str]]
"""The words of a dish, followed by the words of each of its side dishes."""

CONTEXT_WINDOW_SIZE = 6
"""How many words on each side of an animal keyword can change its meaning."""
_BOUNDARY = "|"
"""A sentinel word that prevents a phrase from matching across two clauses or two ingredient lines."""
_CLAUSE_SEPARATOR = re.compile(r"[,(\n]")
_SIDE_DISH_SEPARATOR = re.compile(r"\b(?:with|in|on|over)\b")
_LINE_COMMENT = re.compile(r"[,(][^\n]*")
_FORMS_WITH_VISIBLE_EGGS = frozenset({"ramen", "bowl", "salad", "eggs", "toast"})


def build_drawing_spec(title: str, ingredients: Sequence[str], course: str | None) -> DrawingSpec:
    clauses = [
        [dish.split() for dish in _SIDE_DISH_SEPARATOR.split(clause)]
        for clause in _CLAUSE_SEPARATOR.split(to_ascii_words(title))
    ]
    title_words = [word for clause in clauses for dish in clause for word in (*dish, _BOUNDARY)]
    ingredient_text = _LINE_COMMENT.sub("", to_ascii_words("\n".join(ingredients)))
    ingredient_words = f"{ingredient_text}\n".replace("\n", f" {_BOUNDARY} ").split()
    course_forms = keywords.COURSE_FORM_MATCHER.find_labels(to_ascii_words(course or "").split())

    title_toppings, ingredient_toppings = _select_toppings(title_words, ingredient_words)
    available_toppings = {*title_toppings, *ingredient_toppings}
    candidate_forms = _iter_candidate_forms(clauses, ingredient_words, course_forms)
    form = next(form for form in candidate_forms if _has_required_topping(form, available_toppings))
    is_sweet = FORMS[form].get("sweet", False) or "pudding" in course_forms

    # In most forms an egg from the ingredient list is mixed in, and not visible.
    visible_toppings = [
        topping for topping in ingredient_toppings if topping != "egg" or form in _FORMS_WITH_VISIBLE_EGGS
    ]
    return DrawingSpec.from_toppings(
        form=form,
        color=_select_color(form, title_words, ingredient_words, is_sweet),
        toppings=[
            topping for topping in title_toppings + visible_toppings if not is_sweet or topping in SWEET_TOPPINGS
        ],
        seed=zlib.crc32(title.encode(errors="replace")) % SEED_COUNT,
    )


def _select_toppings(title_words: list[str], ingredient_words: list[str]) -> tuple[list[str], list[str]]:
    """Return the title's toppings, and the ingredients' toppings with animal foods first and citrus last."""
    title_toppings = list(_iter_toppings(title_words, keywords.TITLE_FLAVORING_MATCHER))
    ingredient_toppings = list(_iter_toppings(ingredient_words, keywords.FLAVORING_MATCHER))
    ingredient_toppings.sort(key=lambda topping: (topping not in ANIMAL_TOPPINGS, topping in CITRUS_TOPPINGS))
    if keywords.MEATLESS_MATCHER.find_labels(title_words):
        title_toppings = [topping for topping in title_toppings if topping not in ANIMAL_TOPPINGS]
        ingredient_toppings = [
            topping for topping in ingredient_toppings if topping not in ANIMAL_TOPPINGS or topping == "egg"
        ]
    if "mince" in ingredient_toppings:
        is_shaped = "meatball" in title_toppings or "skewers" in keywords.TITLE_FORM_MATCHER.find_labels(title_words)
        mince_topping = "meatball" if is_shaped else "mince"
        minced_meats = {"beef", "pork"}.difference(ingredient_toppings) | {"mince"}
        title_toppings = [mince_topping if topping in minced_meats else topping for topping in title_toppings]
        ingredient_toppings = [mince_topping if topping == "mince" else topping for topping in ingredient_toppings]
    return title_toppings, ingredient_toppings


def _iter_candidate_forms(
    clauses: list[TitleClause], ingredient_words: list[str], course_forms: list[str]
) -> Iterator[str]:
    """Yield the forms that could depict the recipe, most likely first."""
    for dish, *_ in clauses:
        yield from reversed(keywords.TITLE_FORM_MATCHER.find_labels(dish))
    # Desserts have many forms, so that course ranks below the title's hints.
    yield from (form for form in course_forms if form != "pudding")
    for dish, *side_dishes in clauses:
        yield from keywords.HINT_FORM_MATCHER.find_labels(dish)
        for side_dish in side_dishes:
            yield from reversed(keywords.TITLE_FORM_MATCHER.find_labels(side_dish))
    yield from course_forms
    yield from keywords.INGREDIENT_FORM_MATCHER.find_labels(ingredient_words)
    yield "plate"


def _has_required_topping(form: str, toppings: set[str]) -> bool:
    required_toppings = FORMS[form].get("requires")
    return not required_toppings or not toppings.isdisjoint(required_toppings.split())


def _iter_toppings(words: list[str], flavorings: KeywordMatcher) -> Iterator[str]:
    """Yield the toppings in `words`, except those followed by one of `flavorings`, as in "chicken stock"."""
    for start, end, topping in keywords.TOPPINGS.iter_matches(words):
        if topping == keywords.FALSE_POSITIVE or words[end] in flavorings:
            continue
        if topping not in ANIMAL_TOPPINGS or _is_animal_food(words, start, flavorings):
            yield topping


def _is_animal_food(words: list[str], index: int, flavorings: KeywordMatcher) -> bool:
    """Return False for the animal keyword at `index` in "vegan ham", "bean burger" or "beef or vegetable stock"."""
    preceding_words = list(takewhile(_BOUNDARY.__ne__, reversed(words[max(index - CONTEXT_WINDOW_SIZE, 0) : index])))
    preceding_words.reverse()
    remaining_words = list(takewhile(_BOUNDARY.__ne__, words[index : index + CONTEXT_WINDOW_SIZE]))
    if keywords.MEATLESS_MATCHER.find_labels(preceding_words + remaining_words):
        return False
    if "or" in remaining_words and remaining_words[-1] in flavorings:
        return False
    return words[index] not in keywords.MEAT_CUT_MATCHER or not (
        keywords.MEAT_SUBSTITUTES.find_labels(preceding_words)
        or PIECES.keys() & keywords.TOPPINGS.find_labels(preceding_words)
    )


def _select_color(form: str, title_words: list[str], ingredient_words: list[str], is_sweet: bool) -> str:
    default_color: str = FORMS[form]["color"]
    if FORMS[form].get("fixed_color"):
        return default_color
    ingredient_matcher = (
        keywords.SWEET_INGREDIENT_COLOR_MATCHER if is_sweet else keywords.SAVORY_INGREDIENT_COLOR_MATCHER
    )
    matches = keywords.TITLE_COLOR_MATCHER.find_labels(title_words) or ingredient_matcher.find_labels(ingredient_words)
    return next((color for color in COLORS if color in matches), default_color)
