"""Determines the scope of qualifiers such as "vegan" and "gluten-free" in an ingredient line."""

from itertools import takewhile

from plateclick_recipes.ingredients.parser.clauses import CLAUSE_SEPARATORS, is_within_clause, split_clauses
from plateclick_recipes.ingredients.taxonomy.terms import MODIFIER_KINDS, Qualifier, Term, TermKind

type QualifiersByIndex = dict[int, frozenset[Qualifier]]
"""The qualifiers of each food, by the food's index in the line's terms."""

_NON_BINDING_PREFIXES = frozenset({TermKind.PREFERENCE, TermKind.EXAMPLE, TermKind.NEGATION, TermKind.PURPOSE})


def find_binding_qualifiers(terms: list[Term]) -> QualifiersByIndex:
    """Return the qualifiers that the line requires, which therefore remove allergens from their foods."""
    qualifiers: QualifiersByIndex = {}
    for index, term in enumerate(terms):
        if term.qualifier and _is_binding(terms, index):
            for food_index in _find_following_foods(terms, index) or _find_preceding_foods(terms, index):
                qualifiers[food_index] = qualifiers.get(food_index, frozenset()) | {term.qualifier}
    return qualifiers


def find_optional_qualifiers(terms: list[Term]) -> QualifiersByIndex:
    """Return the qualifiers that are only an option: "regular or vegan cheese" may contain milk or cashews."""
    return {
        food_index: frozenset({term.qualifier})
        for index, term in enumerate(terms)
        if term.qualifier and not _is_binding(terms, index)
        for food_index in _find_following_foods(terms, index)
    }


def _is_binding(terms: list[Term], qualifier_index: int) -> bool:
    """Return False after "preferably", "for" or "not", with "if needed", and in "regular or gluten-free"."""
    if any(term.kind in _NON_BINDING_PREFIXES for term in terms[:qualifier_index]):
        return False
    if any(term.kind is TermKind.CONDITION for term in terms):
        return False
    other_clauses = (clause for clause in split_clauses(terms) if qualifier_index not in clause)
    if any(terms[index].kind is TermKind.DEFAULT_VARIANT for clause in other_clauses for index in clause):
        return False
    for index, term in enumerate(terms):
        if term.kind is TermKind.ALTERNATIVE and not _is_between_quantities(terms, index):
            alternative = takewhile(is_within_clause, terms[index + 1 :]) if index > qualifier_index else terms[:index]
            if not any(other_term.kind is TermKind.FOOD for other_term in alternative):
                return False
    return True


def _is_between_quantities(terms: list[Term], index: int) -> bool:
    return (
        0 < index < len(terms) - 1
        and terms[index - 1].kind in (TermKind.NUMBER, TermKind.MEASURE)
        and terms[index + 1].kind is TermKind.NUMBER
    )


def _find_following_foods(terms: list[Term], qualifier_index: int) -> list[int]:
    """Return the indexes of the next consecutive foods only: the milk in "vegan butter or milk" is unqualified."""
    food_indexes: list[int] = []
    for index in range(qualifier_index + 1, len(terms)):
        kind = terms[index].kind
        if kind is TermKind.FOOD:
            food_indexes.append(index)
        elif food_indexes or (kind in CLAUSE_SEPARATORS and not _is_adjective_list(terms, qualifier_index, index)):
            break
    return food_indexes


def _is_adjective_list(terms: list[Term], qualifier_index: int, separator_index: int) -> bool:
    """Match "gluten-free, unsliced bread", but not "vegetarian and chicken stock" or "(gluten-free) pasta"."""
    next_terms = terms[separator_index + 1 : separator_index + 2]
    return (
        terms[separator_index].phrase in (",", "and")
        and not any(term.kind is TermKind.FOOD for term in terms[:qualifier_index])
        and any(term.kind is TermKind.QUALIFIER or term.kind in MODIFIER_KINDS for term in next_terms)
    )


def _find_preceding_foods(terms: list[Term], qualifier_index: int) -> list[int]:
    """Return the indexes of the line's only food phrase, if only qualifiers follow it: "pasta (gluten-free)"."""
    food_indexes = [index for index, term in enumerate(terms) if term.kind is TermKind.FOOD]
    if not food_indexes or food_indexes[-1] > qualifier_index:
        return []
    is_contiguous = food_indexes[-1] - food_indexes[0] < len(food_indexes)
    trailing_kinds = {term.kind for term in terms[food_indexes[-1] + 1 :]}
    return food_indexes if is_contiguous and trailing_kinds <= {TermKind.PUNCTUATION, TermKind.QUALIFIER} else []
