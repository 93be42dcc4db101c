"""Converts a recipe's nutrition keys and units to the standard ones."""

from collections.abc import Mapping

from plateclick_client.schemas.diet import NUTRIENTS, Nutrient

NUTRIENT_ALIASES: dict[Nutrient, dict[str, float]] = {
    "calories_kcal": {"calories": 1, "energy_kcal": 1, "energy_kj": 1 / 4.184},
    "carbohydrate_g": {"carbohydrates_g": 1, "carbs_g": 1},
    "sugar_g": {"sugars_g": 1},
    "fibre_g": {"fiber_g": 1},
    "sodium_mg": {"sodium_g": 1000, "salt_g": 400},
}
"""Each nutrient's other keys in order of precedence, with the factor that converts to the nutrient's unit."""
MAX_NUTRIENT_AMOUNT = 1e9


def normalize_nutrition(nutrition: Mapping[str, float | None]) -> tuple[float | None, ...]:
    """Return the amounts in the order of NUTRIENTS, or () if `nutrition` has no values."""
    amounts = {key.lower(): amount for key, amount in nutrition.items() if amount is not None}
    return tuple(_find_amount(amounts, nutrient) for nutrient in NUTRIENTS) if amounts else ()


def _find_amount(amounts: Mapping[str, float], nutrient: Nutrient) -> float | None:
    for key, factor in ((nutrient, 1), *NUTRIENT_ALIASES.get(nutrient, {}).items()):
        if key in amounts:
            return min(amounts[key] * factor, MAX_NUTRIENT_AMOUNT)
    return None
