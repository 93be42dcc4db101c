"""Converts the subject of a warning, a denial or a code to what the dish contains."""

from collections.abc import Iterable
from functools import lru_cache

from plateclick_client.schemas.diet import ALLERGENS, DIETS, DietName
from plateclick_recipes.analysis.statements.scanner import Phrase
from plateclick_recipes.ingredients import Taxonomy
from plateclick_recipes.ingredients.taxonomy.allergens import expand_implied_allergens, find_ruled_out_diets
from plateclick_recipes.ingredients.taxonomy.food_graph import Composition

COMPOSITION_CACHE_SIZE = 1_024
STRICTER_DIETS: dict[DietName, tuple[DietName, ...]] = {
    "pescatarian": ("vegetarian", "vegan"),
    "vegetarian": ("vegan",),
}
"""A recipe that does not suit a diet does not suit these either."""


@lru_cache(COMPOSITION_CACHE_SIZE)
def build_stated_composition(taxonomy: Taxonomy, restrictions: tuple[str, ...], food: str) -> Composition:
    """Return the composition of allergens or a denied diet. `food` is what their name means in the taxonomy, if any."""
    foods = taxonomy.foods
    allergens = {allergen for allergen in ALLERGENS if allergen in restrictions}
    diets = {diet for diet in DIETS if diet in restrictions}
    families = [name for name, entry in foods.by_name.items() if not allergens.isdisjoint(entry.allergens)]
    # "Almonds" and "barley" name one food, but "milk" can be any dairy product, and "gluten" any cereal that has it.
    if food and food not in (*families, *ALLERGENS) and not foods.is_prepared(food):
        families = [food]
    elif "gluten" in allergens:
        allergens.add("wheat")
        families += [name for name, entry in foods.by_name.items() if "wheat" in entry.allergens]
    merged = merge_compositions(map(foods.get_composition, families))
    all_allergens = expand_implied_allergens(allergens)
    diets.update(*(STRICTER_DIETS.get(diet, ()) for diet in tuple(diets)), find_ruled_out_diets(all_allergens))
    return Composition(merged.foods, merged.possible_foods, all_allergens, merged.ruled_out_diets | diets)


def get_subject_composition(taxonomy: Taxonomy, subject: Phrase) -> Composition:
    if subject.restrictions:
        return build_stated_composition(taxonomy, subject.restrictions, subject.food)
    return taxonomy.foods.get_composition(subject.food)


def merge_compositions(compositions: Iterable[Composition]) -> Composition:
    merged = Composition(frozenset(), frozenset(), frozenset(), frozenset())
    for composition in compositions:
        merged = Composition(
            merged.foods | composition.foods,
            merged.possible_foods | composition.possible_foods,
            merged.allergens | composition.allergens,
            merged.ruled_out_diets | composition.ruled_out_diets,
        )
    return merged
