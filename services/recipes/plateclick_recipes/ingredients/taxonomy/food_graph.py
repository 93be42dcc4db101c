"""The graph of foods, with is-a edges to parents and has-a edges to components."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from plateclick_client.schemas.diet import AllergenName, DietName
from plateclick_recipes.ingredients.taxonomy.allergens import expand_implied_allergens, find_ruled_out_diets
from plateclick_recipes.ingredients.taxonomy.schema import ROOT_FOOD, InvalidTaxonomyError, TaxonomyFile
from plateclick_recipes.ingredients.taxonomy.terms import Qualifier

PREPARED_FOOD = "prepared food"
ADDITIVE_FUNCTION = "additive function"


@dataclass
class Food:
    is_generic: bool = False
    """Whether the name alone, such as "sauce", is too general to determine allergens."""
    is_staple: bool = False
    parents: list[str] = field(default_factory=list)
    components: list[str] = field(default_factory=list)
    optional_components: list[str] = field(default_factory=list)
    allergens: list[AllergenName] = field(default_factory=list)
    ruled_out_diets: list[DietName] = field(default_factory=list)


@dataclass(frozen=True)
class Composition:
    """Everything that one food contains."""

    foods: frozenset[str]
    """The food and its transitive components, with their ancestors."""
    possible_foods: frozenset[str]
    """`foods` plus the descendants that the food or a component could be: "cheese" could be cheddar."""
    allergens: frozenset[AllergenName]
    ruled_out_diets: frozenset[DietName]

    @property
    def restrictions(self) -> frozenset[str]:
        return self.allergens | self.ruled_out_diets


class FoodGraph:
    """The foods by canonical name. `ancestors[name]`, the food's families, includes `name` itself."""

    def __init__(self, files: Sequence[TaxonomyFile]) -> None:
        self.by_name = {name: Food() for file in files for table in file.document.foods.values() for name in table}
        for file in files:
            self._merge_entries(file)
        self.ancestors: dict[str, frozenset[str]] = {}
        self._descendants: dict[str, list[str]] = {name: [] for name in self.by_name}
        self._composition_cache: dict[tuple[str, frozenset[Qualifier], bool, bool], Composition] = {}
        try:
            for name in TopologicalSorter({name: food.parents for name, food in self.by_name.items()}).static_order():
                self.ancestors[name] = self.expand_ancestors(self.by_name[name].parents) | {name}
                for ancestor in self.ancestors[name]:
                    self._descendants[ancestor].append(name)
        except CycleError as error:
            cycle = error.args[1]
            reason = f"its parents form a cycle: {' > '.join(cycle)}"
            raise InvalidTaxonomyError(files[-1].path, cycle[0], reason) from error

    def validate_names(self, names: Iterable[str], path: Path, entry_name: str, role: str = "food") -> None:
        """Raise InvalidTaxonomyError unless all `names` are canonical. The other arguments go into its message."""
        for name in names:
            if name not in self.by_name:
                raise InvalidTaxonomyError(path, entry_name, f"unknown {role} {name!r}; use a food's canonical name")

    def is_prepared(self, name: str) -> bool:
        """Return whether the food is made from others, as pesto and cake are."""
        return PREPARED_FOOD in self.ancestors[name]

    def expand_ancestors(self, names: Iterable[str]) -> frozenset[str]:
        """Return `names` and their ancestors. Unknown names are omitted."""
        return frozenset[str]().union(*[self.ancestors.get(name, ()) for name in names])

    def get_components(self, name: str) -> set[str]:
        """Return the food's own and inherited components. Optional components are not inherited, and are omitted."""
        return {component for ancestor in self.ancestors[name] for component in self.by_name[ancestor].components}

    def get_composition(
        self,
        name: str,
        qualifiers: frozenset[Qualifier] = frozenset(),
        include_substitutes: bool = True,
        include_optional_components: bool = True,
    ) -> Composition:
        """Return what the food `name` contains under `qualifiers`.

        `include_substitutes` adds the foods that usually replace an excluded one, such as cashews in vegan cheese.
        `include_optional_components` applies to `name` only: those of its components are always included.
        What a qualifier keeps, such as the wheat of gluten-free flour, is an optional component.
        """
        # The cache saves 40% of the time to analyze 3,000 Epicurious recipes.
        cache_key = name, qualifiers, include_substitutes, include_optional_components
        if (composition := self._composition_cache.get(cache_key)) is None:
            composition = self._composition_cache[cache_key] = self._compute_composition(*cache_key)
        return composition

    def _compute_composition(
        self, name: str, qualifiers: frozenset[Qualifier], include_substitutes: bool, include_optional_components: bool
    ) -> Composition:
        substitutes = [pair for qualifier in qualifiers for pair in qualifier.substitutes]
        imitated_families = self.expand_ancestors(family for family, _ in substitutes if family in self.ancestors[name])
        excluded_families = {family for qualifier in qualifiers for family in qualifier.excluded_families}
        # A qualifier excludes the food's own family only if that has imitations: vegan cheese exists, halal pork not.
        excluded_families -= self.ancestors[name] - imitated_families

        def is_allowed(food: str) -> bool:
            return excluded_families.isdisjoint(self.ancestors[food])

        visited = {name}
        stack = [name]
        while stack:
            food = stack.pop()
            components = self.get_components(food)
            if include_optional_components or food != name:
                components.update(self.by_name[food].optional_components)
            if not is_allowed(food):  # an imitation keeps its allowed components; an excluded component keeps none
                components = set(filter(is_allowed, components)) if food == name else set()
            if include_substitutes:
                components.update(*(foods for family, foods in substitutes if family in self.ancestors[food]))
            stack.extend(components - visited)
            visited |= components

        present_foods = list(filter(is_allowed, visited))
        foods = self.expand_ancestors(present_foods)
        descendants = (descendant for food in present_foods for descendant in self._descendants[food])
        allergens = expand_implied_allergens(allergen for food in foods for allergen in self.by_name[food].allergens)
        diets = find_ruled_out_diets(allergens).union(*(self.by_name[food].ruled_out_diets for food in foods))
        possible_foods = self.expand_ancestors(filter(is_allowed, descendants))
        if include_optional_components:
            residues = _find_residual_families(qualifiers) & self.expand_ancestors(visited)
            allergens = allergens.union(*(self.by_name[family].allergens for family in residues))
            possible_foods |= self.expand_ancestors(residues)
        return Composition(foods, possible_foods, allergens, diets)

    def _merge_entries(self, file: TaxonomyFile) -> None:
        """Add the entries of `file`. A repeated entry only extends its food, so no file can remove an allergen."""
        for parent, table in file.document.foods.items():
            for name, entry in table.items():
                parents = entry.extra_parents if parent == ROOT_FOOD else (parent, *entry.extra_parents)
                self.validate_names(parents, file.path, name, "parent")
                self.validate_names(entry.components + entry.optional_components, file.path, name, "component")
                food = self.by_name[name]
                food.is_generic |= entry.is_generic
                food.is_staple |= entry.is_staple
                food.parents += parents
                food.components += entry.components
                food.optional_components += entry.optional_components
                food.allergens += entry.allergens
                food.ruled_out_diets += entry.ruled_out_diets


def _find_residual_families(qualifiers: frozenset[Qualifier]) -> set[str]:
    """Return the families that one of `qualifiers` keeps, and that no other one excludes entirely."""
    residual_families = {family for qualifier in qualifiers for family in qualifier.residual_families}
    return residual_families.difference(
        *(qualifier.excluded_families - qualifier.residual_families for qualifier in qualifiers)
    )
