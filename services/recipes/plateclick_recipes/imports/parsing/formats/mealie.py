"""Parses Mealie's recipe exports, with keys in snake_case or, as its API writes them, in camelCase."""

import re
from collections.abc import Container, Iterable, Mapping
from functools import partial
from typing import IO, Any

from plateclick_recipes.imports.parsing.entries import ParsedRecipe, RawRecipeFields
from plateclick_recipes.imports.parsing.errors import UploadRejectedError
from plateclick_recipes.imports.parsing.field_setters import (
    add_sub_recipes,
    set_description,
    set_ingredients,
    set_servings,
    set_total_minutes,
)
from plateclick_recipes.imports.parsing.input_file import InputFile
from plateclick_recipes.imports.parsing.values.ingredient_lists import parse_ingredient_lines
from plateclick_recipes.imports.parsing.values.nutrition import parse_nutrition_mapping

_BACKUP_TABLE_NAMES = ("alembic_version", "recipes_ingredients")
_BACKUP_PATH_SUFFIXES = ("/database.json", "/mealie.db", "/users/users.json")
_BACKUP_ERROR_MESSAGE = (
    "This is a full Mealie backup, which contains password hashes, so none of it was stored. In Mealie, open Manage "
    "Data, select the recipes, choose Export, and import that zip file instead."
)


def reject_backup_document(keys: Container[str]) -> None:
    """Raise UploadRejectedError if `keys`, the keys of a JSON object, include a table of Mealie's database."""
    if any(table_name in keys for table_name in _BACKUP_TABLE_NAMES):
        raise UploadRejectedError(_BACKUP_ERROR_MESSAGE)


def reject_backup_file(file: IO[bytes]) -> None:
    """Like `reject_backup_document`, for a JSON file that is too large to decode at once."""
    file.seek(0)
    for chunk in iter(partial(file.read, 2**24), b""):
        reject_backup_document([name for name in _BACKUP_TABLE_NAMES if f'"{name}"'.encode() in chunk])


def reject_backup_archive(member_paths: Iterable[str]) -> None:
    if any(f"/{path}".endswith(_BACKUP_PATH_SUFFIXES) for path in member_paths):
        raise UploadRejectedError(_BACKUP_ERROR_MESSAGE)


def matches_format(document: Mapping[str, Any]) -> bool:
    has_ingredients = "recipe_ingredient" in document or "recipeIngredient" in document
    return "slug" in document and "@type" not in document and has_ingredients


def parse_recipe(document: Mapping[str, Any], input_file: InputFile) -> ParsedRecipe:
    document = {re.sub("(?<=[a-z])(?=[A-Z])", "_", key).lower(): value for key, value in document.items()}
    mealie_id = document.get("id")
    categories = _get_names(document.get("recipe_category"))
    recipe = ParsedRecipe(
        RawRecipeFields(
            # Early versions have integer ids that start at 1, and so are not unique.
            id=mealie_id if isinstance(mealie_id, str) else f"mealie-{document['slug']}"[:128],
            title=document.get("name"),
            instructions=[text for step in document.get("recipe_instructions") or [] if (text := _get_step_text(step))],
            course=next(iter(categories), None),
            tags=[*categories[1:], *_get_names(document.get("tags"))],
            nutrition=parse_nutrition_mapping(document.get("nutrition")),
            source_url=document.get("org_url") or None,
        )
    )
    items = document["recipe_ingredient"] or []
    set_ingredients(recipe, parse_ingredient_lines(map(_format_ingredient, items)))
    add_sub_recipes(recipe, _get_names([_get_referenced_recipe(item) for item in items if isinstance(item, dict)]))
    cook_time = document.get("perform_time") or document.get("cook_time")
    set_total_minutes(recipe, document.get("total_time"), document.get("prep_time"), cook_time)
    set_servings(recipe, document.get("recipe_servings") or document.get("recipe_yield"))
    set_description(recipe, document.get("description"))
    recipe.photo = input_file.find_photo("images/original") or input_file.find_photo("original")
    return recipe


def _format_ingredient(item: Any) -> str:
    if isinstance(item, str):
        return item
    food = _get_referenced_recipe(item) or item.get("food")
    if not food and not item.get("unit"):
        return str(item.get("note") or item.get("original_text") or item.get("originalText") or "")
    quantity = f"{item['quantity']:g}" if item.get("quantity") else ""
    line = " ".join(filter(None, [quantity, *_get_names([item.get("unit"), food])]))
    return (", " if food else " ").join(filter(None, [line, item.get("note")]))


def _get_referenced_recipe(item: Mapping[str, Any]) -> object:
    return item.get("referenced_recipe") or item.get("referencedRecipe")


def _get_step_text(step: Any) -> str:
    return str(step if isinstance(step, str) else step.get("text") or "").strip()


def _get_names(items: Any) -> list[str]:
    return [item if isinstance(item, str) else item["name"] for item in items or [] if item]
