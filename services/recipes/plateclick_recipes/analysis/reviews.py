"""Decides what an operator's review cannot override.

A review overrides a food's usual components, but not the food itself: pesto may be nut-free, but butter is milk.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from plateclick_client.schemas.diet import DietName
from plateclick_recipes.analysis.evidence import INGREDIENTS_FIELD, REVIEW_FIELD, TITLE_FIELD, TextEvidence
from plateclick_recipes.analysis.ingredient_analysis import IngredientAnalysis
from plateclick_recipes.analysis.kosher import MEAT
from plateclick_recipes.analysis.statements.options import offers_option
from plateclick_recipes.analysis.statements.vocabulary import WORD_LISTS, Cue
from plateclick_recipes.analysis.text_parser import parse_text
from plateclick_recipes.ingredients import Taxonomy
from plateclick_recipes.ingredients.parser.list_parser import parse_lines
from plateclick_recipes.ingredients.parser.mentions import NO_QUALIFIERS, FoodMention
from plateclick_recipes.ingredients.parser.title_parser import parse_title
from plateclick_recipes.ingredients.taxonomy.terms import Qualifier
from plateclick_recipes.ingredients.text import to_lookup_key

SEAFOOD = "seafood"
SOY_DERIVATIVE = "soy derivative"
"""An additive that only some brands of a food have, so a review can rule it out."""
NUTS_OUTSIDE_EU_LIST = frozenset({"pine nut", "chestnut"})
"""Tree nuts that Annex II of Regulation (EU) No 1169/2011 does not list, so that "Nuts: no" says nothing about them."""
_IMPLIED_DIETS: dict[DietName, tuple[DietName, ...]] = {
    "vegan": ("vegetarian", "pescatarian"),
    "vegetarian": ("pescatarian",),
}


def expand_implied_diets(diets: Iterable[DietName]) -> set[DietName]:
    """Return `diets` and those that they imply: a vegan recipe is also vegetarian."""
    return {name for diet in diets for name in (diet, *_IMPLIED_DIETS.get(diet, ()))}


@dataclass
class CertainContents:
    """The allergens, ruled-out diets and foods that a review cannot remove, each with its first cause."""

    restrictions: dict[str, str] = field(default_factory=dict)
    foods: dict[str, str] = field(default_factory=dict)

    def add_contents(self, cause: str, restrictions: Iterable[str], foods: Iterable[str]) -> None:
        for restriction in restrictions:
            self.restrictions.setdefault(restriction, cause)
        for food in foods:
            self.foods.setdefault(food, cause)


def find_vouched_foods(taxonomy: Taxonomy, review: Mapping[str, Any]) -> dict[str, str | None]:
    """Map each name in the review's `free_from` to its canonical name, or to None if it is unknown."""
    return {name: taxonomy.find_food(name) for name in review.get("free_from") or ()}


def find_certain_contents(
    taxonomy: Taxonomy, fields: Mapping[str, Any], analysis: IngredientAnalysis, evidence: TextEvidence
) -> CertainContents:
    """Return what the recipe has whatever its review says.

    For a statement, or an unprepared food outside the title, that is its whole composition. For another food, it is
    its ancestors and the components that its name states, such as the fish of "fish sauce".
    """
    foods = taxonomy.foods
    review = fields[REVIEW_FIELD]
    contents = CertainContents()
    uncovered_nuts = NUTS_OUTSIDE_EU_LIST if review.get("standard") == "eu" else frozenset()
    vouched_foods = set(find_vouched_foods(taxonomy, review).values())
    uncovered_nuts = frozenset(nut for nut in uncovered_nuts if vouched_foods.isdisjoint(foods.ancestors[nut]))
    for finding in evidence.findings:
        if finding.is_certain and finding.mention is None:
            contents.add_contents(finding.cause, finding.composition.restrictions, finding.composition.foods)
    for cause, mention, is_title in _iter_mentions(taxonomy, fields, analysis, evidence):
        # The usual substitutes of an imitation, such as the cashews of vegan cheese, are not certain.
        is_plain = not mention.qualifiers
        composition = foods.get_composition(mention.food, mention.qualifiers, is_plain, is_plain)
        if not is_title and not foods.is_prepared(mention.food):
            uncertain_names = {"soy", SOY_DERIVATIVE} if SOY_DERIVATIVE in composition.foods else set()
            contents.add_contents(
                cause, composition.restrictions - uncertain_names, composition.foods - uncertain_names
            )
        named_components = taxonomy.find_named_components(mention.food, mention.phrase, composition)
        for name in foods.expand_ancestors([mention.food, *named_components]) & composition.foods:
            family = foods.by_name[name]
            restrictions = composition.restrictions.intersection([*family.allergens, *family.ruled_out_diets])
            contents.add_contents(cause, restrictions, [name])
        for component in named_components:
            if not foods.is_prepared(component):
                contents.add_contents(cause, composition.restrictions & taxonomy.get_restrictions(component), ())
        if not uncovered_nuts.isdisjoint(composition.foods):
            contents.add_contents(cause, ["tree_nut"], ())
    return contents


def _iter_mentions(
    taxonomy: Taxonomy, fields: Mapping[str, Any], analysis: IngredientAnalysis, evidence: TextEvidence
) -> Iterator[tuple[str, FoodMention, bool]]:
    """Yield (cause, mention, is in the title) for each food that counts, with the qualifiers that the review confirms.

    If the title claims a diet that the review approves, the foods in the title, the description and the tags are
    imitations, and so is a patty or a sausage anywhere. A sentence's claim does the same for its own foods. Neither
    applies to a title or a sentence that offers an option.
    """
    approved_diets = expand_implied_diets(fields[REVIEW_FIELD].get("diets") or ())
    title = fields[TITLE_FIELD]
    title_qualifiers = _find_confirmed_qualifiers(taxonomy, title, approved_diets, is_title=True)
    parsed_lines = parse_lines(taxonomy, fields.get(INGREDIENTS_FIELD, ()))
    mentions = [(line, mention, False) for line, parsed_line in parsed_lines for mention in parsed_line.mentions]
    mentions += [(cause, mention, False) for mention, cause in analysis.method.causes.items()]
    qualifiers = NO_QUALIFIERS if title_qualifiers and offers_option(title) else title_qualifiers
    for mention in parse_title(taxonomy, evidence.cleaned_texts.get(title, title)):
        mentions.append((title, _add_qualifiers(mention, qualifiers), True))
    for finding in evidence.findings:
        if finding.mention and finding.kind == "food" and finding.field in ("description", "tags"):
            qualifiers = title_qualifiers | _find_confirmed_qualifiers(taxonomy, finding.words, approved_diets)
            qualifiers = NO_QUALIFIERS if qualifiers and offers_option(finding.words) else qualifiers
            mentions.append((finding.cause, _add_qualifiers(finding.mention, qualifiers), False))
        elif finding.mention:
            mentions.append((finding.cause, finding.mention, False))
    for cause, mention, is_title in mentions:
        if "vegetarian" in approved_diets and _may_be_imitation(taxonomy, cause, mention, bool(title_qualifiers)):
            yield cause, _add_qualifiers(mention, _get_qualifiers(taxonomy, approved_diets)), is_title
        else:
            yield cause, mention, is_title


def _may_be_imitation(taxonomy: Taxonomy, text: str, mention: FoodMention, has_title_claim: bool) -> bool:
    """Match "mock chicken", "chicken-style" and "pea patty". A plain "patty" needs `has_title_claim`."""
    foods = taxonomy.foods
    before, _, after = f" {to_lookup_key(text)} ".partition(f" {mention.phrase} ")
    previous_word = before.rpartition(" ")[2]
    if f"{previous_word} {mention.phrase}" in WORD_LISTS["imitation_names"]:
        return True
    if MEAT not in foods.ancestors[mention.food] and SEAFOOD not in foods.ancestors[mention.food]:
        return False
    if previous_word in WORD_LISTS["imitation_prefixes"] or after.partition(" ")[0] in WORD_LISTS["imitation_suffixes"]:
        return True
    # The name of a shape, such as a patty or a sausage, does not state the animal.
    optional_families = foods.expand_ancestors(foods.by_name[mention.food].optional_components)
    is_shape = mention.food != MEAT and MEAT in optional_families
    modifiers = taxonomy.find_single_word_foods(previous_word)
    has_plant_modifier = any("vegan" not in taxonomy.get_restrictions(food) for food in modifiers)
    return is_shape and not foods.get_components(mention.food) and (has_title_claim or has_plant_modifier)


def _add_qualifiers(mention: FoodMention, qualifiers: frozenset[Qualifier]) -> FoodMention:
    return mention._replace(qualifiers=mention.qualifiers | qualifiers)


def _get_qualifiers(taxonomy: Taxonomy, diets: Iterable[str]) -> frozenset[Qualifier]:
    """Return the qualifiers of the meatless diets among `diets`."""
    terms = [taxonomy.lexicon.terms[diet] for diet in diets if diet in ("vegetarian", "vegan")]
    return frozenset(term.qualifier for term in terms if term.qualifier)


def _find_confirmed_qualifiers(
    taxonomy: Taxonomy, text: str, approved_diets: set[DietName], is_title: bool = False
) -> frozenset[Qualifier]:
    """Return the qualifiers for the diets that `text` claims of the whole dish, unlike "burger with vegan mayo"."""
    diets: list[str] = []
    for sentence in parse_text(taxonomy, text, includes_foods=False) if approved_diets else ():
        phrases = sentence.parsed.phrases
        for kind, subject in sentence.parsed.statements:
            if kind == "claim" and subject.cue is Cue.CLAIM and subject.restrictions[0] in approved_diets:
                index = phrases.index(subject)
                is_before_food = any(phrase.food for phrase in phrases[index + 1 : index + 2])
                follows_food = any(phrase.food for phrase in phrases[:index])
                if not is_before_food or (is_title and not follows_food):
                    diets += subject.restrictions
    return _get_qualifiers(taxonomy, diets)
