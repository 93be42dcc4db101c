"""Parses a Markdown recipe, by combining its front matter with its body."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

import yaml
from msgspec import UNSET

from plateclick_recipes.imports.parsing.aliases import lookup_alias
from plateclick_recipes.imports.parsing.columns import map_columns, parse_column_overrides
from plateclick_recipes.imports.parsing.entries import (
    LINK_NOTE_NAME,
    SECTION_NOTE_NAME,
    ParsedEntry,
    ParsedRecipe,
    parse_or_reject,
)
from plateclick_recipes.imports.parsing.errors import UnsupportedContentError
from plateclick_recipes.imports.parsing.field_setters import (
    add_ingredient_links,
    add_ingredient_notes,
    set_description,
    set_ingredients,
)
from plateclick_recipes.imports.parsing.formats.markdown_body import TEXT_NOTE_NAME, MarkdownBody, parse_body
from plateclick_recipes.imports.parsing.input_file import InputFile
from plateclick_recipes.imports.parsing.tables.row_parser import RecipeRowParser
from plateclick_recipes.imports.parsing.values.ingredient_lists import parse_ingredient_cell, parse_ingredient_lines
from plateclick_recipes.imports.parsing.values.lists import flatten_to_lines

NON_RECIPE_FILE_STEMS = {"readme", "license", "contributing", "changelog", "example", "template", "default", "_index"}
MAX_MARKDOWN_LENGTH = 2**18
_TOML_DELIMITER = "+++"
_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(.*?)\n(?:\1|\.\.\.)[ \t]*(?:\n|$)", re.S)


def parse_markdown(input_file: InputFile) -> Iterator[ParsedEntry]:
    if input_file.archive_depth and PurePosixPath(input_file.name).stem.lower() in NON_RECIPE_FILE_STEMS:
        raise UnsupportedContentError("The file name indicates that it is not a recipe.")
    text = input_file.read_text().replace("\r\n", "\n")
    if len(text) > MAX_MARKDOWN_LENGTH:
        raise UnsupportedContentError(f"The file exceeds the limit of {MAX_MARKDOWN_LENGTH:,} characters for a recipe.")
    yield parse_or_reject(1, _parse_recipe, text, input_file)


def _parse_recipe(text: str, input_file: InputFile) -> ParsedEntry:
    match = _FRONT_MATTER.match(text)
    body = parse_body(text[match.end() :] if match else text)
    front_matter = _parse_front_matter(*match.groups()) if match else {}
    if body.ingredients:
        _move_ingredients_to_body(front_matter, body)
    front_matter_fields = {field for key in front_matter for field in lookup_alias("recipes", key)}
    if not body.ingredients and not body.incomplete_reason and "ingredients" not in front_matter_fields:
        raise UnsupportedContentError('The file has no "Ingredients" heading.')
    input_file.diagnostics.record_format("markdown")

    body_values = body.properties | ({"instructions": body.steps} if body.steps else {})
    values = {field: value for field, value in body_values.items() if field not in front_matter_fields} | front_matter
    if "title" not in values and "title" not in front_matter_fields:
        values["title"] = _derive_title(PurePosixPath(input_file.name))
    columns = map_columns(tuple(values), parse_column_overrides(input_file.options.map))
    entry = RecipeRowParser(columns, input_file.diagnostics).parse_row(list(values.values()))
    if isinstance(entry, ParsedRecipe):
        if "ingredients" not in front_matter_fields:
            _set_body_ingredients(entry, body, has_completeness_key="ingredients_complete" in front_matter_fields)
        _add_body_text(entry, body, input_file.options.url)
    return entry


def _add_body_text(recipe: ParsedRecipe, body: MarkdownBody, page_url: str | None) -> None:
    if not recipe.fields.description:
        set_description(recipe, body.introduction)
    recipe.source += [*body.source, ("description", body.introduction), ("instructions", body.steps)]
    recipe.named_notes += [*body.notes, *((LINK_NOTE_NAME, target) for target in body.other_link_targets)]
    recipe.note_names |= {TEXT_NOTE_NAME, SECTION_NOTE_NAME}
    add_ingredient_links(recipe, body.recipe_link_targets, page_url)


def _move_ingredients_to_body(front_matter: dict[str, Any], body: MarkdownBody) -> None:
    """Keep the longer list, because front matter often has only the main ingredients. The other becomes candidates."""
    for key in [key for key in front_matter if "ingredients" in lookup_alias("recipes", key)]:
        value = front_matter.pop(key)
        lines = parse_ingredient_cell(value).lines if isinstance(value, str) else flatten_to_lines(value)
        body.ingredients, shorter_list = sorted([body.ingredients, lines], key=len, reverse=True)
        body.candidate_ingredients += shorter_list
        body.source.append((key, value))


def _set_body_ingredients(recipe: ParsedRecipe, body: MarkdownBody, has_completeness_key: bool) -> None:
    if not has_completeness_key:  # The row parser has used any description as an incomplete list.
        recipe.fields.ingredients_complete = UNSET
    ingredients = parse_ingredient_lines(body.ingredients)
    set_ingredients(
        recipe, ingredients._replace(incomplete_reason=ingredients.incomplete_reason or body.incomplete_reason)
    )
    listed_lines = set(ingredients.lines)
    add_ingredient_notes(recipe, (line for line in body.candidate_ingredients if line not in listed_lines))


def _derive_title(path: PurePosixPath) -> str:
    """Use the file's stem or, for index.md, the name of its directory."""
    return ((path.stem == "index" and path.parent.name) or path.stem).replace("-", " ")


def _parse_front_matter(delimiter: str, text: str) -> dict[str, Any]:
    try:
        if delimiter == _TOML_DELIMITER:
            return tomllib.loads(text)
        if any(isinstance(token, yaml.AliasToken) for token in yaml.scan(text)):  # A few can expand to gigabytes.
            raise ValueError("the front matter uses YAML aliases, which are not supported")
        front_matter = yaml.load(text, yaml.BaseLoader)  # It loads every scalar as a string, even the title "No".
    except (yaml.YAMLError, tomllib.TOMLDecodeError) as error:
        language = "TOML" if delimiter == _TOML_DELIMITER else "YAML"
        raise ValueError(f"the front matter is not valid {language} ({' '.join(str(error).split())[:200]})") from error
    return front_matter if isinstance(front_matter, dict) else {}
