"""Parses nutrient amounts, and converts them to the unit in each nutrient's key."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from plateclick_recipes.imports.parsing.columns import map_columns
from plateclick_recipes.imports.parsing.values.lists import parse_if_literal
from plateclick_recipes.imports.parsing.values.numbers import DecimalMark, parse_number, parse_quantities

FOODCOM_DAILY_VALUES = {
    "fat_g": 65, "sugar_g": 25, "sodium_mg": 2400, "protein_g": 50, "saturated_fat_g": 20, "carbohydrate_g": 300,
}  # fmt: skip
"""The amounts that equal 100% in Food.com's nutrition lists, which have the calories and then these, in this order."""

_CONVERSION_FACTORS: dict[str, dict[str, float]] = {
    "kcal": {"kcal": 1, "cal": 1, "calorie": 1, "kilocalorie": 1, "kalorien": 1, "kj": 1 / 4.184},
    "g": {"g": 1, "gr": 1, "gram": 1, "mg": 0.001, "milligram": 0.001},
    "mg": {"g": 1000, "gr": 1000, "gram": 1000, "mg": 1, "milligram": 1},
}
"""By target unit, and then by source unit."""
_PER_100_GRAMS = re.compile(r"(?:/|per|pro|pour) ?100 ?(?:g|ml)", re.I)


def parse_nutrient(value: Any, nutrient_key: str, decimal_mark: DecimalMark = ".", column_unit: str = "") -> Any:
    """Convert `value` from its own unit, or else from `column_unit`, to the unit that ends `nutrient_key`.

    A value that is neither text nor a number is returned unchanged, for validation to reject.
    """
    unit = column_unit
    if isinstance(value, str):
        quantities = parse_quantities(value)
        quantity = next((quantity for quantity in quantities if quantity.unit.lower() == "kcal"), quantities[0])
        if _PER_100_GRAMS.search(value):
            raise ValueError(f"{value[:40]!r} is not an amount per serving")
        if "%" in value and not quantity.unit:
            raise ValueError(f"{value[:40]!r} is a percentage, not an amount")
        value = parse_number(quantity.upper_bound, decimal_mark)
        unit = quantity.unit or column_unit
    target_unit = nutrient_key.rpartition("_")[2]
    factor = _CONVERSION_FACTORS[target_unit].get(unit.lower().removesuffix("s")) if unit else 1
    if factor is None:
        raise ValueError(f"the unit {unit[:40]!r} cannot be converted to {target_unit}")
    return round(value * factor, 4) if factor != 1 and isinstance(value, int | float) else value


def parse_nutrition_mapping(amounts: object) -> dict[str, float]:
    """Parse a mapping with a site's or an app's own keys, such as `fatContent`. Invalid amounts are omitted."""
    nutrition: dict[str, float] = {}
    if not isinstance(amounts, Mapping):
        return nutrition
    for column in map_columns(tuple(amounts)):
        if column.field == "nutrient" and isinstance(value := amounts[column.name], str | int | float):
            key = column.subjects[0]
            may_be_thousands = not key.endswith("_g") and re.match(r"[1-9]\.\d{3}\b", str(value))
            with suppress(ValueError):
                nutrition[key] = parse_nutrient(value, key, None if may_be_thousands else ".", column.unit)
    return nutrition


def parse_nutrition_cell(value: object) -> dict[str, float]:
    """Parse a `nutrition` column: a mapping or a Food.com list. A mapping without strings keeps its keys."""
    value = parse_if_literal(value)
    if isinstance(value, list):
        return _convert_daily_value_percentages(value)
    if not isinstance(value, dict):
        raise ValueError("must be a JSON object")
    return parse_nutrition_mapping(value) if any(isinstance(amount, str) for amount in value.values()) else value


def _convert_daily_value_percentages(values: Sequence[Any]) -> dict[str, float]:
    expected_count = 1 + len(FOODCOM_DAILY_VALUES)
    if len(values) != expected_count or not all(isinstance(value, int | float) for value in values):
        raise ValueError(f"a list must have the {expected_count} numbers of Food.com's format")
    calories, *percentages = values
    return {"calories_kcal": calories} | {
        key: round(daily_value * percentage / 100, 2)
        for (key, daily_value), percentage in zip(FOODCOM_DAILY_VALUES.items(), percentages, strict=True)
    }
