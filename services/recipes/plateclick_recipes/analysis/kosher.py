"""The kosher rule against meat with milk. It applies to a whole recipe; rules for one food are in the taxonomy."""

from collections.abc import Iterable, Mapping

from plateclick_client.schemas.diet import AllergenName, DietName

KOSHER: DietName = "kosher"
MEAT = "meat"
"""The family of all meat and poultry in the taxonomy."""


def apply_kosher_rule(
    allergen_causes: Mapping[AllergenName, Iterable[str]], *, has_meat: bool
) -> dict[DietName, list[str]]:
    """Return {KOSHER: the causes of milk} if the recipe has both meat and milk, and otherwise {}."""
    return {KOSHER: list(allergen_causes["milk"])} if has_meat and "milk" in allergen_causes else {}
