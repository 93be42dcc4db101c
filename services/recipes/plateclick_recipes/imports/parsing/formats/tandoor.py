"""Parses Tandoor's default export: a zip of zip files, each with a recipe.json and its image."""

from collections.abc import Mapping
from typing import Any

from plateclick_recipes.imports.parsing.entries import ParsedRecipe, RawRecipeFields
from plateclick_recipes.imports.parsing.field_setters import (
    add_sub_recipes,
    mark_ingredients_incomplete,
    set_description,
    set_ingredients,
    set_servings,
    set_total_minutes,
)
from plateclick_recipes.imports.parsing.input_file import InputFile
from plateclick_recipes.imports.parsing.values.ingredient_lists import parse_ingredient_lines
from plateclick_recipes.imports.parsing.values.lists import split_lines
from plateclick_recipes.imports.parsing.values.nutrition import parse_nutrition_mapping


def matches_format(document: Mapping[str, Any]) -> bool:
    return "steps" in document and "working_time" in document


def parse_recipe(document: Mapping[str, Any], input_file: InputFile) -> ParsedRecipe:
    steps = document["steps"]
    recipe = ParsedRecipe(
        RawRecipeFields(
            title=document.get("name"),
            instructions=[line for step in steps for line in split_lines(step.get("instruction") or "")],
            tags=[keyword["name"] for keyword in document.get("keywords") or []],
            nutrition=parse_nutrition_mapping(document.get("nutrition")),
            source_url=document.get("source_url") or None,
        )
    )
    items = [item for step in steps for item in step.get("ingredients") or [] if not item.get("is_header")]
    set_ingredients(recipe, parse_ingredient_lines(map(_format_ingredient, items)))
    _set_sub_recipes(recipe, steps, items)
    set_total_minutes(recipe, None, document.get("working_time"), document.get("waiting_time"))
    set_servings(recipe, document.get("servings"))
    set_description(recipe, document.get("description"))
    recipe.photo = input_file.find_photo("image")
    return recipe


def _set_sub_recipes(recipe: ParsedRecipe, steps: list[Any], items: list[Any]) -> None:
    """The export omits a step's reference to another recipe, which leaves an empty step with only its name."""
    names = [_get_recipe_name((item.get("food") or {}).get("recipe")) for item in items]
    for step in steps:
        is_empty = not (step.get("instruction") or "").strip() and not step.get("ingredients")
        if step.get("step_recipe") or is_empty:
            names.append(name := _get_recipe_name(step.get("step_recipe_data")) or step.get("name") or "")
            if not name:
                mark_ingredients_incomplete(recipe, "a step without a name may be a reference to another recipe")
    add_sub_recipes(recipe, names)


def _get_recipe_name(reference: object) -> str:
    return str(reference.get("name") or "") if isinstance(reference, dict) else ""


def _format_ingredient(item: Mapping[str, Any]) -> str:
    amount = 0 if item.get("no_amount") else float(item.get("amount") or 0)
    words = [f"{amount:g}" if amount else "", *((item.get(key) or {}).get("name") for key in ("unit", "food"))]
    return ", ".join(filter(None, [" ".join(filter(None, words)), item.get("note")]))
