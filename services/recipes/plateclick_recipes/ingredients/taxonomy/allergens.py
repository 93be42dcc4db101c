"""The allergens that an allergen implies, and the diets that it rules out."""

from collections.abc import Iterable

from plateclick_client.schemas.diet import AllergenName, DietName

_IMPLIED_ALLERGEN: dict[AllergenName, AllergenName] = {"wheat": "gluten"}
_RULED_OUT_DIETS: dict[AllergenName, tuple[DietName, ...]] = {
    "milk": ("vegan",),
    "egg": ("vegan",),
    "fish": ("vegetarian", "vegan"),
    "crustacean": ("vegetarian", "vegan", "kosher"),
    "mollusc": ("vegetarian", "vegan", "kosher"),
}


def expand_implied_allergens(allergens: Iterable[AllergenName]) -> frozenset[AllergenName]:
    """Return `allergens` and those that they imply: wheat implies gluten."""
    return frozenset(name for allergen in allergens for name in (allergen, _IMPLIED_ALLERGEN.get(allergen, allergen)))


def find_ruled_out_diets(allergens: Iterable[AllergenName]) -> frozenset[DietName]:
    """Return the diets that forbid at least one of `allergens`."""
    return frozenset(diet for allergen in allergens for diet in _RULED_OUT_DIETS.get(allergen, ()))
