"""Finds the qualifiers that a line or a title denies: "fries (not gluten-free)", "non-halal chicken"."""

from itertools import takewhile

from plateclick_recipes.ingredients.parser.clauses import is_within_clause
from plateclick_recipes.ingredients.parser.context_words import DENIALS
from plateclick_recipes.ingredients.taxonomy.terms import MODIFIER_KINDS, Term, TermKind

MAX_DENIAL_DISTANCE = 12
"""How many terms are searched for a denial on each side of a qualifier."""


def discard_denied_qualifiers(terms: list[Term]) -> None:
    """Turn every occurrence of a denied qualifier into a stop word, in place."""
    denied_qualifiers = {
        term.qualifier
        for index, term in enumerate(terms)
        if term.qualifier and (_follows_denial(terms, index) or _precedes_denial(terms, index))
    }
    for index, term in enumerate(terms):
        if term.qualifier in denied_qualifiers:
            terms[index] = Term(term.phrase, TermKind.STOP_WORD)


def _follows_denial(terms: list[Term], qualifier_index: int) -> bool:
    """Match "not certified gluten-free", "(not) vegan" and each qualifier of "not vegan, halal or kosher"."""
    has_crossed_punctuation = False
    for term in reversed(terms[max(qualifier_index - MAX_DENIAL_DISTANCE, 0) : qualifier_index]):
        if term.phrase in DENIALS:
            return True
        if term.kind is TermKind.PUNCTUATION:
            has_crossed_punctuation = True
        elif term.qualifier:
            has_crossed_punctuation = False
        elif term.food or has_crossed_punctuation:
            break
    return False


def _precedes_denial(terms: list[Term], qualifier_index: int) -> bool:
    """Match "vegan: no" and "gluten-free not guaranteed", but not "vegan (no eggs)" or "vegan, not gluten-free"."""
    following_terms = terms[qualifier_index + 1 : qualifier_index + 1 + MAX_DENIAL_DISTANCE]
    for offset, term in enumerate(following_terms):
        if not offset and term.phrase == "free":  # "non-dairy-free" is scanned as "non-dairy" and "free"
            return True
        if term.phrase in DENIALS:
            clause = takewhile(is_within_clause, following_terms[offset + 1 :])
            return not any(other_term.food or other_term.qualifier for other_term in clause)
        if term.kind is not TermKind.PUNCTUATION and term.kind not in MODIFIER_KINDS:
            break
    return False
