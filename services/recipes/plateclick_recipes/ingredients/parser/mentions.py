"""Extracts the foods that disambiguated terms mention."""

from typing import NamedTuple

from plateclick_recipes.ingredients.parser.qualifiers import QualifiersByIndex
from plateclick_recipes.ingredients.taxonomy.taxonomy import Taxonomy
from plateclick_recipes.ingredients.taxonomy.terms import Qualifier, Term, TermKind

NO_QUALIFIERS: frozenset[Qualifier] = frozenset()
_SECONDARY_CLAUSE_PREFIXES = frozenset(
    {TermKind.ALTERNATIVE, TermKind.EXAMPLE, TermKind.PREFERENCE, TermKind.CONDITION, TermKind.PURPOSE}
)


class FoodMention(NamedTuple):
    food: str
    phrase: str
    qualifiers: frozenset[Qualifier]
    is_primary: bool
    """False for a later alternative, an example, a parenthetical or a title's side dish."""


def extract_mentions(taxonomy: Taxonomy, terms: list[Term], qualifiers: QualifiersByIndex) -> list[FoodMention]:
    ancestors = taxonomy.foods.ancestors
    mentions: list[FoodMention] = []
    is_primary_clause = True
    previous_food = ""
    for index, term in enumerate(terms):
        if term.kind is not TermKind.FOOD:
            previous_food = ""
            if mentions and (term.kind in _SECONDARY_CLAUSE_PREFIXES or term.phrase in ("(", "in", ";")):
                is_primary_clause = False
        elif not previous_food or term.food not in ancestors[previous_food]:  # "cheddar cheese" is only cheddar
            if previous_food in ancestors[term.food]:  # and so is "cheese cheddar"
                mentions.pop()
            is_primary = is_primary_clause and bool(term.phrase)  # an expanded abbreviation has no phrase
            mentions.append(FoodMention(term.food, term.phrase, qualifiers.get(index, NO_QUALIFIERS), is_primary))
            previous_food = term.food
    return mentions
