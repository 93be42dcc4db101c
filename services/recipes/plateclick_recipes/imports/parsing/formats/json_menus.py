"""Unwraps recipes from enclosing JSON objects: a document's top-level lists, and the sections of a menu."""

from typing import Any

from plateclick_recipes.imports.parsing.aliases import lookup_alias
from plateclick_recipes.imports.parsing.coded_names import format_legend
from plateclick_recipes.imports.parsing.columns import map_columns
from plateclick_recipes.imports.parsing.entries import NOTICE_NOTE_NAME, SECTION_NOTE_NAME
from plateclick_recipes.imports.parsing.notes.headings import to_heading_note
from plateclick_recipes.imports.parsing.values.lists import is_nested

type JsonObject = dict[str, Any]

WRAPPER_KEYS = ("recipes", "items", "dishes", "data", "results", "menu", "sections", "events")
SAMPLE_ITEM_COUNT = 100
MIN_LOOKUP_TABLE_SIZE = 10
_RECIPE_CONTENT_FIELDS = {"ingredients", "description", "instructions", "image", "declared_allergens"}


class WrappedObject(dict[str, Any]):
    """An item of a list, with the other members of the object that has the list."""

    def __init__(self, item: JsonObject, wrapper_members: list[tuple[str, object]]) -> None:
        super().__init__(item)
        self.wrapper_members = wrapper_members


def unwrap_document(document: JsonObject) -> list[JsonObject]:
    """Return the items of the document's first list and of any other list of recipes, or else the document itself."""
    item_lists = _find_item_lists(document)
    if not item_lists:
        return [document]
    first_list, *other_lists = item_lists
    members = list_document_members(document)
    recipe_lists = [first_list, *filter(_contains_recipes, other_lists)]
    return [WrappedObject(item, members) for items in recipe_lists for item in items]


def list_document_members(document: JsonObject) -> list[tuple[str, object]]:
    """Return the members that concern every recipe. Lists of other records, or of all allergens' names, do not."""
    members: list[tuple[str, object]] = []
    for key, value in document.items():
        key_kinds = lookup_alias("keys", key)
        if "legend" in key_kinds and (legend := format_legend(value)):
            members.append(("legend", legend))
        elif "heading" in key_kinds and isinstance(value, str | dict):
            members += _list_heading_members(key, value)
        elif "notice" in key_kinds or not _is_collection(value, is_legend_key="legend" in key_kinds):
            members.append((key, value))
    return members


def _list_heading_members(key: str, value: str | JsonObject) -> list[tuple[str, object]]:
    """Return the members that describe the restaurant or the document, with its names under a key of their own."""
    if isinstance(value, str):
        return [to_heading_note(value, NOTICE_NOTE_NAME)]
    names = {
        name: text for name, text in value.items() if isinstance(text, str) and "heading" in lookup_alias("keys", name)
    }
    other_members = {name: member for name, member in value.items() if name not in names}
    return [*list_document_members(names), (key, other_members)]


def _is_collection(value: object, is_legend_key: bool) -> bool:
    """Return whether `value` is a list or a lookup table of other records, or the list of all allergens' names."""
    if isinstance(value, dict):
        return sum(isinstance(member, dict) for member in value.values()) >= MIN_LOOKUP_TABLE_SIZE
    return isinstance(value, list) and (is_legend_key or is_nested(value))


def unwrap_section(value: object) -> list[JsonObject]:
    """Return the recipes of a menu section, or an empty list if `value` is not a section.

    If `value` has recipe content such as a description, items with only a name and a price are its portion sizes.
    """
    if not isinstance(value, dict) or "price" in value or not (item_lists := _find_item_lists(value)):
        return []
    is_recipe = _has_recipe_content([value])
    recipe_lists = [
        items
        for items in item_lists
        if _contains_recipes(items) or (not is_recipe and any(map(_is_priced_dish, items)))
    ]
    section_name = value.get("name", value.get("title"))
    members = [(key, member) for key, member in value.items() if not any(member is items for items in recipe_lists)]
    note_name, _ = to_heading_note(str(section_name), SECTION_NOTE_NAME, is_group_name=True)
    members = [(note_name if member is section_name else key, member) for key, member in members]
    course = {"section": section_name} if isinstance(section_name, str) else {}
    return [WrappedObject(course | item, members) for items in recipe_lists for item in items]


def _is_priced_dish(item: JsonObject) -> bool:
    """Return whether `item` has a price, and a name that is not a size such as "Large" or "12 inch"."""
    name = str(item.get("name"))
    return "price" in item and "size" not in lookup_alias("words", name) and not name[:1].isdigit()


def _find_item_lists(value: JsonObject) -> list[list[JsonObject]]:
    """Return the lists of objects under WRAPPER_KEYS.

    "sections" counts only if they have lists of their own, because a recipe's sections, such as its icing, have none.
    """
    if "ingredients" in value:
        return []
    item_lists = []
    for key in WRAPPER_KEYS:
        items = value.get(key)
        is_object_list = isinstance(items, list) and all(isinstance(item, dict) for item in items)
        if is_object_list and (key != "sections" or any(map(_find_item_lists, value[key]))):
            item_lists.append(value[key])
    return item_lists


def _has_recipe_content(items: list[JsonObject]) -> bool:
    return any(column.field in _RECIPE_CONTENT_FIELDS for item in items for column in map_columns(tuple(item)))


def _contains_recipes(items: list[JsonObject]) -> bool:
    sample = items[:SAMPLE_ITEM_COUNT]
    return _has_recipe_content(sample) or any(map(_find_item_lists, sample))
