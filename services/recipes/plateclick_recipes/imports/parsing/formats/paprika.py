"""Parses Paprika's export: a zip of gzipped JSON files, each with its photo in base64."""

import re
from base64 import b64decode
from collections.abc import Mapping
from typing import Any

from plateclick_client.schemas.recipes import is_web_url
from plateclick_recipes.imports.parsing.entries import ParsedRecipe, RawRecipeFields
from plateclick_recipes.imports.parsing.field_setters import (
    add_sub_recipes,
    set_description,
    set_ingredients,
    set_servings,
    set_total_minutes,
)
from plateclick_recipes.imports.parsing.input_file import InputFile
from plateclick_recipes.imports.parsing.values.ingredient_lists import (
    IngredientList,
    parse_ingredient_cell,
    parse_ingredient_lines,
)
from plateclick_recipes.imports.parsing.values.lists import split_lines
from plateclick_recipes.imports.parsing.values.nutrition import parse_nutrition_mapping

_RECIPE_LINK = re.compile(r"\[recipe:([^\[\]\n]+)", re.I)


def matches_format(document: Mapping[str, Any]) -> bool:
    return {"uid", "directions", "hash"} <= document.keys()


def parse_recipe(document: Mapping[str, Any], input_file: InputFile) -> ParsedRecipe:
    recipe = ParsedRecipe(
        RawRecipeFields(
            id=document["uid"],
            title=document.get("name"),
            instructions=split_lines(document["directions"] or ""),
            tags=document.get("categories") or [],
            nutrition=_parse_nutrition(document.get("nutritional_info") or ""),
            source_url=document.get("source_url") or None,
            credit=document.get("source") or None,
        )
    )
    set_ingredients(recipe, _parse_ingredients(document.get("ingredients") or ""))
    set_total_minutes(recipe, document.get("total_time"), document.get("prep_time"), document.get("cook_time"))
    set_servings(recipe, document.get("servings"))
    set_description(recipe, document.get("description"))
    add_sub_recipes(recipe, _RECIPE_LINK.findall(f"{document.get('ingredients')}\n{document['directions']}"))
    if photo_base64 := document.get("photo_data"):
        recipe.photo = b64decode(photo_base64 + "==")
    elif is_web_url(image_url := document.get("image_url") or ""):
        recipe.fields.image = image_url
    return recipe


def _parse_nutrition(text: str) -> dict[str, float]:
    """Parse items such as "Fat: 12 g"."""
    items = (item.partition(":") for item in re.split(r"[\r\n|;]", text))
    return parse_nutrition_mapping({name: amount for name, _, amount in items})


def _parse_ingredients(text: str) -> IngredientList:
    ingredients = parse_ingredient_lines(split_lines(text))
    if len(ingredients.lines) == 1:
        split_list = parse_ingredient_cell(ingredients.lines[0])
        return split_list._replace(omitted_lines=[*ingredients.omitted_lines, *split_list.omitted_lines])
    return ingredients
