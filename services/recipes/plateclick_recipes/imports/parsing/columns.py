"""Maps column names and JSON keys to fields."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from plateclick_recipes.imports.parsing.aliases import (
    ALIASES,
    BRACKETED_TEXT,
    find_alias_match,
    is_component_name,
    lookup_alias,
    normalize_name,
    parse_allergen_label,
)
from plateclick_recipes.imports.parsing.coded_names import remove_code

type TableKind = Literal["recipes", "history"]
type ColumnOverrides = tuple[tuple[str, str], ...]
"""The `map` option, as pairs of normalized column name and field."""

IGNORE_FIELD = "ignore"
MAPPABLE_FIELDS = {
    IGNORE_FIELD,
    *(field for section in ("recipes", "nutrients", "history", "allergens", "diets") for field in ALIASES[section]),
}
RESTRICTION_FIELDS = {"declared_allergens", "allergen", "free_from", "diet", "diets"}
LAYOUT_NEUTRAL_FIELDS = {None, "price", "summary", "sub_recipes"}
"""A column for one of these is no evidence of a table's kind: an order history has prices too."""
OVERRIDE_RANK = -1
SINGLE_ITEM_UNIT = "item"
"""The unit of a numbered column, such as "Ingredient 2", whose cells each hold one list item."""

_REPEATABLE_FIELDS = {
    "declared_allergens",
    "metadata",
    "ingredients",
    "more_ingredients",
    "instructions",
    IGNORE_FIELD,
    *LAYOUT_NEUTRAL_FIELDS,
}
_CUMULATIVE_FIELDS = {"declared_allergens", "more_ingredients"}
"""Every column for one of these is used, whatever its rank."""
_CURRENCY_SYMBOLS = set("$£€¥₹")
_NUMBERED_NAME = re.compile(r"(\D+?)s?\d+")
_NUTRIENT_NAME = re.compile(
    r"(?:nutrition)?(.+?)(?:content)?(?:(?<!prote)in)?(kcal|kj|(?<!iu)mg|g|grams)?(?:perserving|perportion)?"
)
_CHECKBOX_NAME = re.compile(r"(?:contains|maycontain|has|is|allergens?|suitablefor)?(.+?)(free)?")


class TableColumn(NamedTuple):
    name: str
    field: str | None = None
    """A field name, or "nutrient", "allergen", "free_from" or "diet". None if the column is unused."""
    subjects: tuple[str, ...] = ()
    """The nutrient, the allergens or the diet that the column describes."""
    unit: str = ""
    rank: int = 0
    """Among columns for the same field, those with the lowest rank are used."""

    @property
    def is_overridden(self) -> bool:
        return self.rank == OVERRIDE_RANK


def parse_column_overrides(assignments: Iterable[str]) -> ColumnOverrides:
    """Parse FIELD=COLUMN strings. COLUMN=FIELD is accepted too, if only its right side is a field.

    In price=metadata, the left side is also the column.
    """
    overrides = []
    for assignment in assignments:
        field, _, column_name = map(str.strip, assignment.partition("="))
        is_reversed = field in LAYOUT_NEUTRAL_FIELDS and column_name in ("metadata", IGNORE_FIELD)
        if is_reversed or (field not in MAPPABLE_FIELDS and column_name in MAPPABLE_FIELDS):
            field, column_name = column_name, field
        if field not in MAPPABLE_FIELDS or not column_name:
            raise ValueError(
                f"{assignment!r} is not FIELD=COLUMN, where FIELD is one of {', '.join(sorted(MAPPABLE_FIELDS))}"
            )
        overrides.append((normalize_name(column_name) or column_name, field))
    return tuple(overrides)


# Without the cache, parsing takes 40% more CPU time for Paprika recipes, and 3 times as much for a 30-row CSV file.
@lru_cache(maxsize=256)
def map_columns(
    names: tuple[str, ...], overrides: ColumnOverrides = (), table_kind: TableKind = "recipes"
) -> tuple[TableColumn, ...]:
    """Map a header's `names`. Of several columns for one field, those with the best rank keep it.

    Equal names both keep their field; `find_duplicate_column` reports them.
    """
    columns = [map_column(name, overrides, table_kind) for name in names]
    best_ranks: dict[str | None, int] = {}
    for column in columns:
        best_ranks[column.field] = min(column.rank, best_ranks.get(column.field, column.rank))

    def is_used(column: TableColumn) -> bool:
        return bool(column.subjects) or column.field in _CUMULATIVE_FIELDS or column.rank == best_ranks[column.field]

    columns = [column if is_used(column) else TableColumn(column.name) for column in columns]
    return tuple(_disambiguate_allergen_columns(columns))


def map_column(name: str, overrides: ColumnOverrides, table_kind: TableKind = "recipes") -> TableColumn:
    """Map one column name, without regard to the other columns."""
    if field := dict(overrides).get(normalize_name(name) or name.strip()):
        return _map_overridden_column(name, field)
    if table_kind == "history":
        return _match_alias_column(name, table_kind) or TableColumn(name)
    if column := _match_nutrient_column(name):
        return column
    if is_component_name(name):
        return TableColumn(name, "more_ingredients")
    if column := _match_alias_column(name, table_kind) or _match_numbered_column(name):
        return column
    if name.lower().startswith("metadata."):
        return TableColumn(name, "metadata")
    return _match_checkbox_column(name) or TableColumn(name)


def find_duplicate_column(columns: Sequence[TableColumn]) -> str | None:
    """Return the name of a column whose field allows one column but has several."""
    single_valued = [
        column for column in columns if column.field and column.field not in _REPEATABLE_FIELDS and not column.subjects
    ]
    fields = [column.field for column in single_valued]
    return next((column.name for column in single_valued if fields.count(column.field) > 1), None)


def _map_overridden_column(name: str, field: str) -> TableColumn:
    for section, column_field in (("nutrients", "nutrient"), ("allergens", "allergen"), ("diets", "diet")):
        if field in ALIASES[section]:
            return TableColumn(name, column_field, (field,))
    return TableColumn(name, field, rank=0 if field in ("metadata", IGNORE_FIELD) else OVERRIDE_RANK)


def _match_alias_column(name: str, table_kind: TableKind) -> TableColumn | None:
    name_alias = "price" if name.strip() in _CURRENCY_SYMBOLS else name
    match = find_alias_match(table_kind, name_alias) or find_alias_match(table_kind, BRACKETED_TEXT.sub("", name))
    if not match:
        return None
    unit = "".join(BRACKETED_TEXT.findall(name)).strip("()[]")
    return TableColumn(name, match.canonical_names[0], unit=unit, rank=match.rank)


def _match_numbered_column(name: str) -> TableColumn | None:
    match = _NUMBERED_NAME.fullmatch(normalize_name(BRACKETED_TEXT.sub("", name)))
    if not match or match[1] not in ("ingredient", "step", "instruction"):
        return None
    return TableColumn(name, "ingredients" if match[1] == "ingredient" else "instructions", unit=SINGLE_ITEM_UNIT)


def _match_nutrient_column(name: str) -> TableColumn | None:
    match = _NUTRIENT_NAME.fullmatch(normalize_name(name))
    if not match or "%" in name:
        return None
    nutrients = lookup_alias("nutrients", match[1]) or lookup_alias("nutrients", name)
    return TableColumn(name, "nutrient", nutrients, match[2] or "") if nutrients else None


def _match_checkbox_column(name: str) -> TableColumn | None:
    if allergens := parse_allergen_label(name) or parse_allergen_label(str(remove_code(name))):
        return TableColumn(name, "allergen", allergens)
    if match := _CHECKBOX_NAME.fullmatch(normalize_name(BRACKETED_TEXT.sub("", name))):
        subject, free_suffix = match.groups()
        if allergens := lookup_alias("allergens", subject):
            return TableColumn(name, "free_from" if free_suffix else "allergen", allergens)
        if (diets := lookup_alias("diets", subject)) and not free_suffix:
            return TableColumn(name, "diet", diets)
    return None


def _disambiguate_allergen_columns(columns: list[TableColumn]) -> list[TableColumn]:
    """Narrow "Nuts" to tree nuts if peanuts have a column, and "Shellfish" to crustaceans if molluscs have one."""
    subjects = {column.subjects for column in columns if column.field == "allergen"}
    for specific, group in (("peanut", ("peanut", "tree_nut")), ("mollusc", ("crustacean", "mollusc"))):
        if (specific,) in subjects:
            remaining = tuple(allergen for allergen in group if allergen != specific)
            columns = [
                column._replace(subjects=remaining) if column.subjects == group else column for column in columns
            ]
    return columns
