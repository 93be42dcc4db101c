"""Sets the fields of a parsed recipe whose parsing can add a warning or a note."""

from collections.abc import Callable, Iterable, Sequence
from itertools import zip_longest
from typing import Any

from msgspec import UNSET

from plateclick_recipes.imports.parsing.entries import INGREDIENTS_NOTE_NAME, LINK_NOTE_NAME, Omittable, ParsedRecipe
from plateclick_recipes.imports.parsing.values.cells import replace_invalid_characters
from plateclick_recipes.imports.parsing.values.durations import sum_minutes
from plateclick_recipes.imports.parsing.values.ingredient_lists import MAX_INGREDIENT_LINE_LENGTH, IngredientList
from plateclick_recipes.imports.parsing.values.links import find_linked_recipe
from plateclick_recipes.imports.parsing.values.numbers import DecimalMark, parse_servings
from plateclick_recipes.imports.parsing.values.prices import parse_price

MAX_PARAGRAPH_LENGTH = 20_000
MAX_SUB_RECIPE_COUNT = 100


def parse_or_warn[Value, *Arguments](
    recipe: ParsedRecipe,
    field_name: str,
    parse: Callable[[Any, *Arguments], Value],
    value: object,
    *arguments: *Arguments,
) -> Omittable[Value]:
    """Return `parse(value, *arguments)`, or UNSET if `value` is blank or invalid. An invalid one adds a warning."""
    if value is None or value == "":
        return UNSET
    try:
        return parse(value, *arguments)
    except ValueError as error:
        recipe.warnings.append(f"{field_name}: {error}, so it was ignored")
        return UNSET


def set_description(recipe: ParsedRecipe, value: object) -> None:
    """Set `description` if `value` is text. A value that is too long, or of another type, must be in `source` too."""
    text = replace_invalid_characters(value.strip()[:MAX_PARAGRAPH_LENGTH]) if isinstance(value, str) else ""
    recipe.fields.description = text or None


def set_price(recipe: ParsedRecipe, value: object, decimal_mark: DecimalMark = ".", column_unit: str = "") -> None:
    price = parse_or_warn(recipe, "price", parse_price, value, decimal_mark, column_unit)
    recipe.fields.price = None if price is UNSET else price


def set_ingredients(recipe: ParsedRecipe, ingredients: IngredientList) -> None:
    recipe.fields.ingredients = ingredients.lines
    recipe.has_parsed_ingredients = True
    recipe.lacks_ingredient_column = False
    add_ingredient_notes(recipe, ingredients.omitted_lines)
    if ingredients.incomplete_reason:
        mark_ingredients_incomplete(recipe, ingredients.incomplete_reason)


def add_ingredient_notes(recipe: ParsedRecipe, lines: Iterable[str]) -> None:
    """Keep `lines` that are not in the ingredient list, but may name an ingredient."""
    recipe.named_notes += [(INGREDIENTS_NOTE_NAME, line) for line in lines]


def add_sub_recipes(recipe: ParsedRecipe, references: Iterable[str]) -> None:
    """Add `references`, the titles or ids of the recipes that are ingredients of this one, to `sub_recipes`."""
    names = (replace_invalid_characters(reference.strip()[:MAX_INGREDIENT_LINE_LENGTH]) for reference in references)
    sub_recipes = list(dict.fromkeys([*(recipe.fields.sub_recipes or ()), *filter(None, names)]))
    recipe.fields.sub_recipes = sub_recipes[:MAX_SUB_RECIPE_COUNT]
    if len(sub_recipes) > MAX_SUB_RECIPE_COUNT:
        add_ingredient_notes(recipe, sub_recipes[MAX_SUB_RECIPE_COUNT:])
        mark_ingredients_incomplete(recipe, f"it refers to more than {MAX_SUB_RECIPE_COUNT} other recipes")


def add_ingredient_links(recipe: ParsedRecipe, targets: Sequence[str], page_url: str | None) -> None:
    """Keep the `targets` of the links in the ingredients or steps as notes, and those of recipes as sub-recipes."""
    recipe.named_notes += [(LINK_NOTE_NAME, target) for target in targets]
    recipe.note_names |= {LINK_NOTE_NAME}
    add_sub_recipes(recipe, filter(None, (find_linked_recipe(target, page_url) for target in targets)))


def invalidate_partial_recipe(recipe: ParsedRecipe, reason: str, column_name: str = "ingredients") -> None:
    """Prevent a recipe that may lack some of its text from counting as complete or reviewed."""
    mark_ingredients_incomplete(recipe, reason, column_name)
    if isinstance(review := recipe.fields.review, dict) and isinstance(allergens := review.get("allergens"), list):
        recipe.fields.declared_allergens = [*(recipe.fields.declared_allergens or ()), *allergens] or UNSET
    recipe.fields.review = None


def mark_ingredients_incomplete(recipe: ParsedRecipe, reason: str, column_name: str = "ingredients") -> None:
    recipe.fields.ingredients_complete = False
    recipe.warnings.append(format_incomplete_warning(reason, column_name))


def format_incomplete_warning(reason: str, column_name: str) -> str:
    return f"{column_name}: {reason}, so the ingredient list is marked as incomplete"


def set_servings(recipe: ParsedRecipe, value: object, decimal_mark: DecimalMark = ".") -> None:
    recipe.fields.servings = parse_or_warn(recipe, "servings", parse_servings, value, decimal_mark)


def set_total_minutes(
    recipe: ParsedRecipe, total: object, *parts: object, decimal_mark: DecimalMark = ".", units: Sequence[str] = ()
) -> None:
    """Use the duration `total`, or else the sum of `parts`. `units` has the default unit of each, in that order."""
    total_with_unit, *parts_with_units = zip_longest([total, *parts], units, fillvalue="")
    if total or (total == 0 and not any(parts)):
        durations = [total_with_unit]
    else:
        durations = [(part, unit) for part, unit in parts_with_units if part]
    recipe.fields.total_minutes = parse_or_warn(recipe, "total_minutes", sum_minutes, durations or None, decimal_mark)
