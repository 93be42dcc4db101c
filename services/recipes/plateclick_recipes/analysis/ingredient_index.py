"""Compares the foods that a title, a heading or a step names with those of the ingredient list."""

from collections.abc import Iterable, Iterator
from itertools import filterfalse

from plateclick_recipes.ingredients import Taxonomy
from plateclick_recipes.ingredients.parser.mentions import FoodMention
from plateclick_recipes.ingredients.taxonomy.food_graph import Composition
from plateclick_recipes.ingredients.taxonomy.terms import Qualifier

MIN_DETAILED_LIST_FOODS = 5
"""A list with this many distinct foods is trusted to name the optional components of the dish in the title."""


class IngredientIndex:
    """The foods of a complete ingredient list, which take precedence over those of a title or a heading."""

    def __init__(self, taxonomy: Taxonomy, mentions: list[FoodMention]) -> None:
        self._taxonomy = taxonomy
        self._foods = taxonomy.foods
        self._mentions = mentions
        listed_foods = {mention.food for mention in mentions}
        self.families = self._foods.expand_ancestors(listed_foods)
        self._is_detailed = len(listed_foods) >= MIN_DETAILED_LIST_FOODS

    def find_unlisted_foods(self, mentions: Iterable[FoodMention]) -> Iterator[Composition]:
        """Yield what `mentions` add to the list. A title's "noodles" add nothing to a list with rice noodles."""
        for mention in mentions:
            if self._foods.by_name[mention.food].is_generic or mention.food in self.families:
                continue
            # A detailed list shows whether its chowder has clams, but may omit the ingredients of a side dish.
            is_described = mention.is_primary and (self._is_detailed or self._has_food_in_name(mention))
            is_homemade = self.is_made_from_list(mention.food)
            for food in self.find_unlisted_components(mention) if is_homemade else [mention.food]:
                yield self._foods.get_composition(
                    food,
                    mention.qualifiers | self._get_inherited_qualifiers(food),
                    include_substitutes=not self._mentions,
                    include_optional_components=not (is_described and self._foods.is_prepared(food)),
                )

    def _has_food_in_name(self, mention: FoodMention) -> bool:
        """Return whether a word of `mention` is listed. With leeks in the list, "leek soup" is not the canned kind."""
        return not self.families.isdisjoint(self._taxonomy.find_single_word_foods(mention.phrase))

    def _get_inherited_qualifiers(self, food: str) -> set[Qualifier]:
        """Return the qualifiers of listed foods in `food`: with gluten-free pasta, a title's spaghetti is too."""
        components = self._foods.get_composition(food).foods
        return {
            qualifier for mention in self._mentions if mention.food in components for qualifier in mention.qualifiers
        }

    def is_made_from_list(self, food: str) -> bool:
        """Return whether `food` is a prepared food with more than half of its components in the list.

        With eggs, butter and sugar, the recipe makes its own cake, which may be flourless. Garlic alone is not pesto.
        """
        if not self._foods.is_prepared(food):
            return False
        optional_components = filterfalse(self._taxonomy.is_staple, self._foods.by_name[food].optional_components)
        components = self._foods.get_components(food) or set(optional_components)
        return 2 * len(components & self.families) > len(components)

    def find_unlisted_components(self, mention: FoodMention) -> list[str]:
        """Return the unlisted components that the name states: "peanut sauce" has peanuts, whatever the list has."""
        composition = self._foods.get_composition(mention.food)
        components = self._taxonomy.find_named_components(mention.food, mention.phrase, composition)
        return [food for food in components if not self._foods.is_prepared(food) and food not in self.families]
