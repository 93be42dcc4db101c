"""Merges a two-row header, in which a group name such as "Tree nuts" or "Per 100 g" spans several columns."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from plateclick_recipes.imports.parsing.columns import LAYOUT_NEUTRAL_FIELDS, ColumnOverrides, TableColumn, map_column
from plateclick_recipes.imports.parsing.values.cells import parse_boolean

_GROUP_FIELDS = {*LAYOUT_NEUTRAL_FIELDS, "allergen", "nutrient", "nutrition", "declared_allergens", "diets"}
"""The fields whose column can be divided into subcolumns."""
_UNIT = re.compile(r"\W*(?:kcal|kj|m?g|grams|min(?:ute)?s?|hours)\W*", re.I)
_FREE_FROM_LABEL = re.compile(
    r"(?:free(?: from| of)?|does not contain|(?:suitable|safe) for .*(?:avoid|al+erg|intoleran).*)\W*", re.I
)
_DENIAL_LABEL = re.compile(r"(?:not |un)suitable for\W*", re.I)
_PER_100_GRAMS = re.compile(r"100 ?(?:g|ml)", re.I)


def is_subheader(upper_names: Sequence[str], lower_names: Sequence[str], overrides: ColumnOverrides) -> bool:
    """Return whether `lower_names` are subcolumns or units of the header above, and not a recipe without a title."""
    has_evidence = False
    for group_name, is_group_start, name in _zip_with_groups(upper_names, lower_names):
        if not name or name == group_name:
            continue
        is_unit = bool(_UNIT.fullmatch(name))
        is_subcolumn = map_column(group_name, overrides).field in _GROUP_FIELDS and any(map(str.isalpha, name))
        if not (group_name and (is_unit or is_subcolumn)):
            return False
        has_evidence |= is_unit or not is_group_start
    return has_evidence


def merge_header_rows(upper_names: Sequence[str], lower_names: Sequence[str], overrides: ColumnOverrides) -> list[str]:
    """Return the column names of an equivalent one-row header."""
    merged_names = []
    has_group_ended = False
    for group_name, is_group_start, name in _zip_with_groups(upper_names, lower_names):
        group = map_column(group_name, overrides)
        column = map_column(name, overrides)
        has_group_ended = (has_group_ended and not is_group_start) or _is_outside_group(column, group)
        if not name or name == group_name:
            merged_names.append(group_name if is_group_start or name else "")
        elif has_group_ended:
            merged_names.append(name)
        else:
            merged_names.append(_build_qualified_name(column, group, is_group_start))
    return merged_names


def _zip_with_groups(upper_names: Sequence[str], lower_names: Sequence[str]) -> Iterator[tuple[str, bool, str]]:
    """Yield (group name, is group start, column name). A merged range has its value only in its first cell."""
    group_name = ""
    for upper_name, name in zip_longest(upper_names, lower_names, fillvalue=""):
        is_group_start = upper_name not in ("", group_name)
        group_name = upper_name or group_name
        yield group_name, is_group_start, name


def _is_outside_group(column: TableColumn, group: TableColumn) -> bool:
    if _FREE_FROM_LABEL.fullmatch(group.name):
        return column.field != "allergen"
    if column.field and column.field in LAYOUT_NEUTRAL_FIELDS:
        return True
    if group.field != "allergen" or column.field in (None, "declared_allergens"):
        return False
    group_allergens = {*group.subjects, *(["wheat"] if "gluten" in group.subjects else [])}
    return group_allergens.isdisjoint(column.subjects)


def _build_qualified_name(column: TableColumn, group: TableColumn, is_group_start: bool) -> str:
    if column.field == "allergen" and _FREE_FROM_LABEL.fullmatch(group.name):
        return f"{column.name} free"
    if column.field == "diet" and _DENIAL_LABEL.fullmatch(group.name):
        return f"{group.name} {column.name}"
    if column.field == "nutrient" and _PER_100_GRAMS.search(group.name):
        return f"{column.name} ({group.name})"
    if group.field == "allergen" and column.field in (None, "declared_allergens"):
        is_free_from = _FREE_FROM_LABEL.fullmatch(column.name) or parse_boolean(column.name) is False
        return f"{group.name} free" if is_free_from else f"{group.name} ({column.name})"
    is_group_unit = group.field in ("nutrient", "price") or (is_group_start and _UNIT.fullmatch(column.name))
    return f"{group.name} ({column.name})" if is_group_unit and not column.field else column.name
