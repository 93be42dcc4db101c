"""Parses a decoded JSON value into recipes: an app's export, schema.org, a menu section or a generic object."""

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from plateclick_recipes.imports.parsing.columns import find_duplicate_column, map_columns, parse_column_overrides
from plateclick_recipes.imports.parsing.entries import ParsedEntry, ParsedRecipe, parse_or_reject
from plateclick_recipes.imports.parsing.errors import UnsupportedContentError
from plateclick_recipes.imports.parsing.field_setters import add_ingredient_links
from plateclick_recipes.imports.parsing.formats import json_menus, mealie, paprika, schema_org, tandoor
from plateclick_recipes.imports.parsing.input_file import InputFile
from plateclick_recipes.imports.parsing.tables.row_parser import RecipeRowParser
from plateclick_recipes.imports.parsing.values.links import find_markdown_link_targets


class AppExportFormat(NamedTuple):
    name: str
    matches: Callable[[Mapping[str, Any]], bool]
    parse_recipe: Callable[[Mapping[str, Any], InputFile], ParsedRecipe]


APP_EXPORT_FORMATS = (
    AppExportFormat("mealie", mealie.matches_format, mealie.parse_recipe),
    AppExportFormat("tandoor", tandoor.matches_format, tandoor.parse_recipe),
    AppExportFormat("paprika", paprika.matches_format, paprika.parse_recipe),
)
_APP_KEY_NAMES = {"comments": "reader comment"}
"""In an app, unlike a menu's table, comments are by readers."""


class JsonRecipeParser:
    def __init__(self, input_file: InputFile, format_name: str) -> None:
        self._input_file = input_file
        self._format_name = format_name
        self._overrides = parse_column_overrides(input_file.options.map)
        # A website's archive has many JSON files with a "name" key that are not recipes, so those need more evidence.
        self._is_recipe_file = not input_file.archive_depth or format_name == "jsonl"
        # Without the cache, parsing JSON Lines takes 18% more CPU time.
        self._get_row_parser = lru_cache(256)(self._create_row_parser)

    def parse_value(self, line: int, value: object) -> Iterator[ParsedEntry]:
        """Yield the entries in `value`. The text of the objects that enclose a recipe is part of its source."""
        for entry in self._parse_unwrapped_value(line, value):
            if isinstance(value, json_menus.WrappedObject) and isinstance(entry, ParsedRecipe):
                entry.source += value.wrapper_members
            yield entry

    def _parse_unwrapped_value(self, line: int, value: object) -> Iterator[ParsedEntry]:
        if isinstance(value, dict):
            mealie.reject_backup_document(value)
            for export_format in APP_EXPORT_FORMATS:
                if export_format.matches(value):
                    self._input_file.diagnostics.record_format(export_format.name)
                    entry = parse_or_reject(line, export_format.parse_recipe, value, self._input_file)
                    if isinstance(entry, ParsedRecipe):
                        entry.source += [(_APP_KEY_NAMES.get(key) or key, member) for key, member in value.items()]
                        steps = "\n".join(entry.fields.instructions or ())
                        add_ingredient_links(entry, find_markdown_link_targets(steps), page_url=None)
                    yield entry
                    return
        if schema_org.matches_format(value):
            for node in schema_org.find_recipe_nodes(value):
                yield parse_or_reject(line, schema_org.parse_recipe, node, self._input_file)
        elif section_items := json_menus.unwrap_section(value):
            for item in section_items:
                yield from self.parse_value(line, item)
        else:
            yield parse_or_reject(line, self._parse_generic_object, value)

    def _parse_generic_object(self, value: object) -> ParsedEntry:
        row_parser = self._get_row_parser(tuple(value) if isinstance(value, dict) else ())
        if not isinstance(value, dict):
            raise ValueError('a recipe must be an object, such as {"id": ..., "title": ...}')
        self._input_file.diagnostics.record_format(self._format_name)
        return row_parser.parse_row(list(value.values()))

    def _create_row_parser(self, keys: tuple[str, ...]) -> RecipeRowParser:
        columns = map_columns(keys, self._overrides)
        fields = {column.field for column in columns}
        self._is_recipe_file |= "title" in fields and bool(fields & {"id", "ingredients", "instructions", "image"})
        if not self._is_recipe_file:
            raise UnsupportedContentError("The file contains no recipes.")
        if duplicate_key := find_duplicate_column(columns):
            raise ValueError(f"{duplicate_key}: is a duplicate key")
        return RecipeRowParser(columns, self._input_file.diagnostics, is_json=True)
