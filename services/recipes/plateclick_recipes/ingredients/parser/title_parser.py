"""Parses a recipe's title, or a heading in its ingredient list."""

from plateclick_recipes.ingredients.parser.clauses import CLAUSE_SEPARATORS
from plateclick_recipes.ingredients.parser.context_words import HOMOGRAPHS
from plateclick_recipes.ingredients.parser.denials import discard_denied_qualifiers
from plateclick_recipes.ingredients.parser.disambiguation import MAX_TERMS, disambiguate_terms
from plateclick_recipes.ingredients.parser.homographs import find_foreign_mentions
from plateclick_recipes.ingredients.parser.mentions import NO_QUALIFIERS, FoodMention, extract_mentions
from plateclick_recipes.ingredients.parser.qualifiers import QualifiersByIndex
from plateclick_recipes.ingredients.taxonomy.taxonomy import Taxonomy
from plateclick_recipes.ingredients.taxonomy.terms import Term, TermKind
from plateclick_recipes.ingredients.text import tokenize


def parse_title(taxonomy: Taxonomy, title: str) -> list[FoodMention]:
    """Return the foods in `title`, ignoring unknown words. Those after "with" are side dishes, and not primary."""
    terms = taxonomy.lexicon.scan_tokens(tokenize(title))
    phrases = [term.phrase for term in terms]
    foreign_mentions = [] if HOMOGRAPHS.keys().isdisjoint(phrases) else find_foreign_mentions(terms)
    if any(term.qualifier for term in terms):
        discard_denied_qualifiers(terms)
    if "with" not in phrases:
        return _parse_segment(taxonomy, terms) + foreign_mentions
    side_index = phrases.index("with")
    side_mentions = [mention._replace(is_primary=False) for mention in _parse_segment(taxonomy, terms[side_index:])]
    return _parse_segment(taxonomy, terms[:side_index]) + side_mentions + foreign_mentions


def _parse_segment(taxonomy: Taxonomy, terms: list[Term]) -> list[FoodMention]:
    if len(terms) <= MAX_TERMS:
        disambiguate_terms(taxonomy, terms, {term.kind for term in terms})
    return extract_mentions(taxonomy, terms, _find_title_qualifiers(terms))


def _find_title_qualifiers(terms: list[Term]) -> QualifiersByIndex:
    """Apply each qualifier to all the foods that follow it, up to a clause separator such as a comma."""
    qualifiers: QualifiersByIndex = {}
    active_qualifiers = NO_QUALIFIERS
    for index, term in enumerate(terms):
        if term.qualifier and not term.phrase:  # inserted by a compound rule, for the next food only
            qualifiers[index + 1] = frozenset({term.qualifier})
        elif term.qualifier and not (index and terms[index - 1].kind is TermKind.PREFERENCE):
            active_qualifiers |= {term.qualifier}
        elif term.kind is TermKind.FOOD:
            qualifiers[index] = qualifiers.get(index, NO_QUALIFIERS) | active_qualifiers
        elif term.phrase in ("and", "&"):
            # The qualifier continues in "vegan mac and cheese", but not in "vegan and chicken tacos".
            active_qualifiers = active_qualifiers if qualifiers else NO_QUALIFIERS
        elif qualifiers and term.kind in CLAUSE_SEPARATORS:
            active_qualifiers = NO_QUALIFIERS
    return qualifiers
