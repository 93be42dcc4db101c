"""The built-in food graph and lexicon, optionally extended by an operator's file."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path

from plateclick_client.schemas import diet
from plateclick_recipes.ingredients.taxonomy.food_graph import Composition, FoodGraph
from plateclick_recipes.ingredients.taxonomy.lexicon import Lexicon
from plateclick_recipes.ingredients.taxonomy.schema import (
    InvalidTaxonomyError,
    ProseVocabulary,
    TaxonomyDocument,
    TaxonomyFile,
)
from plateclick_recipes.ingredients.taxonomy.terms import MODIFIER_KINDS, TermKind
from plateclick_recipes.ingredients.text import pluralize, to_lookup_key, tokenize
from plateclick_recipes.ingredients.versioning import compute_version, list_package_files

DATA_DIRECTORY = Path(__file__).parent / "data"
VERSIONED_FILES = (*list_package_files(Path(__file__).parents[1]), Path(diet.__file__))
"""The files that affect parsing: the whole `ingredients` package, and the names of allergens, diets and nutrients."""
MAX_SUGGESTIONS = 5
MAX_SUGGESTION_QUERY_LENGTH = 80
MIN_SUGGESTION_SIMILARITY = 0.72


class Taxonomy:
    """`version` is a hash of VERSIONED_FILES and of the loaded taxonomy files."""

    def __init__(self, files: Sequence[TaxonomyFile]) -> None:
        self.foods = FoodGraph(files)
        self.lexicon = Lexicon(files, self.foods)
        self.prose = ProseVocabulary()
        for file in files:
            if file.document.prose:
                self.prose = file.document.prose
                for food, sources in self.prose.results.items():
                    self.foods.validate_names([food, *sources], file.path, "prose.results")
                for entry in self.prose.implications:
                    names = [*entry.implied_foods, *entry.explaining_families]
                    self.foods.validate_names(names, file.path, "prose.implications")
        self.version = compute_version([*map(Path.read_bytes, VERSIONED_FILES), *(file.content for file in files)])

    @classmethod
    def load(cls, extension_path: Path | None = None) -> Taxonomy:
        """Load the built-in files, and the operator's at `extension_path`. Raise InvalidTaxonomyError if invalid."""
        built_in_files = [TaxonomyFile.from_path(path) for path in sorted(DATA_DIRECTORY.glob("*/*.toml"))]
        built_in = cls(built_in_files)
        if extension_path is None:
            return built_in
        extension = TaxonomyFile.from_path(extension_path)
        if extension.document.compounds or extension.document.abbreviations:
            reason = "these rules could hide an allergen and are not allowed; list each name under [foods]"
            raise InvalidTaxonomyError(extension_path, "compounds, short_for", reason)
        if extension.document.prose:
            raise InvalidTaxonomyError(
                extension_path, "prose", "these lists could hide an allergen and are not allowed"
            )
        extended = cls([*built_in_files, extension])
        _validate_no_shadowing(built_in, extended, extension)
        return extended

    def find_food(self, name: str) -> str | None:
        """Return the canonical name of the one food or family that `name` means, as in an avoid list."""
        exact_match = self.lexicon.terms.get(to_lookup_key(name))
        if exact_match and exact_match.food:
            return exact_match.food
        # "Cheddar cheese" and "fresh basil" are not in the lexicon, but each still means a single food.
        foods = {term.food for term in self.lexicon.scan_tokens(tokenize(name)) if term.kind not in MODIFIER_KINDS}
        return next((food for food in foods if food and foods <= self.foods.ancestors[food]), None)

    def suggest_foods(self, name: str) -> list[str]:
        """Return foods that a `name` unknown to `find_food` might mean, most likely first."""
        tokens = tokenize(name[:MAX_SUGGESTION_QUERY_LENGTH])
        food_by_phrase = {phrase: term.food for phrase, term in self.lexicon.terms.items() if term.food}
        phrases = get_close_matches(" ".join(tokens), food_by_phrase, 3 * MAX_SUGGESTIONS, MIN_SUGGESTION_SIMILARITY)
        similar_foods = [food_by_phrase[phrase] for phrase in phrases]
        contained_foods = [term.food for term in self.lexicon.scan_tokens(tokens) if term.food]
        return list(dict.fromkeys(similar_foods[:1] + contained_foods + similar_foods))[:MAX_SUGGESTIONS]

    def find_single_word_foods(self, phrase: str) -> list[str]:
        """Return the foods that the individual words of `phrase` name: "fish sauce" gives fish and sauce."""
        return [term.food for word in phrase.split() if (term := self.lexicon.terms.get(word)) and term.food]

    def find_named_components(self, food: str, phrase: str, composition: Composition) -> list[str]:
        """Return the other foods in `composition` that `phrase`, a name of `food`, states: fish for "fish sauce"."""
        return [name for name in self.find_single_word_foods(phrase) if name != food and name in composition.foods]

    def is_staple(self, food: str) -> bool:
        """Return whether `food` is too common to indicate a preference, as salt is."""
        return food in self.foods.by_name and self.foods.by_name[food].is_staple

    def get_restrictions(self, food: str) -> frozenset[str]:
        """Return the allergens of `food` and the diets that it rules out."""
        return self.foods.get_composition(food).restrictions


def _validate_no_shadowing(built_in: Taxonomy, extended: Taxonomy, extension: TaxonomyFile) -> None:
    """Reject a phrase of `extension` that redefines a built-in food, or drops a restriction of a food inside it.

    The longest phrase wins, so "peanut water" would hide peanuts. The entry's `despite` key allows that explicitly.
    """
    for entry_name, name, waived_restrictions in _iter_defined_names(extension.document):
        term = extended.lexicon.terms[to_lookup_key(name)]
        for phrase in (term.phrase, *pluralize(term.phrase)):
            old_term = built_in.lexicon.terms.get(phrase)
            new_term = extended.lexicon.terms.get(phrase)
            if (
                old_term
                and old_term.food
                and new_term
                and (new_term.food, new_term.kind) != (old_term.food, old_term.kind)
            ):
                reason = f"{phrase!r} already means {old_term.describe_meaning()}"
                raise InvalidTaxonomyError(extension.path, entry_name, reason)
        if term == built_in.lexicon.terms.get(term.phrase):
            continue
        covered_restrictions = set(waived_restrictions)
        if term.kind is TermKind.FOOD:
            covered_restrictions |= extended.get_restrictions(term.food)
        elif term.qualifier:  # "lupin-free" names the food that it excludes
            covered_restrictions.update(*map(extended.get_restrictions, term.qualifier.excluded_families))
        for inner_term in built_in.lexicon.scan_tokens(tokenize(name)):
            if inner_term.food and (dropped := built_in.get_restrictions(inner_term.food) - covered_restrictions):
                setting = f'despite = "{", ".join(sorted(dropped))}"'
                reason = f"{name!r} would hide {inner_term.food!r}; if that is intended, set `{setting}` on the food"
                raise InvalidTaxonomyError(extension.path, entry_name, reason)


def _iter_defined_names(document: TaxonomyDocument) -> Iterator[tuple[str, str, tuple[str, ...]]]:
    """Yield (entry name, defined name, waived restrictions) for each name in `document`."""
    for table in document.foods.values():
        for food, food_entry in table.items():
            yield from ((food, name, food_entry.waived_restrictions) for name in (food, *food_entry.names))
    for food, names in document.names.items():
        yield from ((f"names.{food}", name, ()) for name in names)
    for kind, words in document.words.items():
        yield from ((f"words.{kind}", word, ()) for word in words)
    for parts_entry in document.parts:
        yield from (("parts", word, ()) for word in parts_entry.words)
    for qualifier_name, qualifier_entry in document.qualifiers.items():
        yield from ((f"qualifiers.{qualifier_name}", name, ()) for name in qualifier_entry.names)
