"""The syntax of packaged foods' labels, which declare a compound ingredient's own ingredients after its name."""

from itertools import takewhile

from plateclick_recipes.ingredients.parser.context_words import CHOICES
from plateclick_recipes.ingredients.taxonomy.food_graph import ADDITIVE_FUNCTION
from plateclick_recipes.ingredients.taxonomy.taxonomy import Taxonomy
from plateclick_recipes.ingredients.taxonomy.terms import EMPTY_TERM, MODIFIER_KINDS, Term, TermKind

MIN_DECLARED_INGREDIENTS = 3
"""A shorter list in parentheses usually names a flavor or gives examples."""
_OPENERS = frozenset("([:")
_DEPTH_CHANGES = {"(": 1, "[": 1, ")": -1, "]": -1}
_EXAMPLE_PREFIXES = frozenset({TermKind.EXAMPLE, TermKind.PREFERENCE, TermKind.CONDITION})


def has_declared_ingredients(terms: list[Term], index: int) -> bool:
    """Return whether the term at `index` is followed by its ingredients: "marinade (lime, garlic, salt)"."""
    if index + 1 == len(terms) or terms[index + 1].phrase not in _OPENERS:
        return False
    if index and terms[index - 1].phrase in CHOICES:
        return False
    depth = 0
    item_count = 0
    is_item_counted = False
    for term in terms[index + 2 :]:
        depth += _DEPTH_CHANGES.get(term.phrase, 0)
        if depth < 0:
            break
        if depth > 0:
            continue
        if term.kind in _EXAMPLE_PREFIXES or term.phrase in CHOICES:
            return False
        if term.phrase in (",", ";"):
            is_item_counted = False
        elif term.food and not is_item_counted:
            item_count += 1
            is_item_counted = True
    return item_count >= MIN_DECLARED_INGREDIENTS


def discard_specified_functions(taxonomy: Taxonomy, terms: list[Term]) -> None:
    """Discard, in place, an additive's function if the additive follows it: "emulsifier (sunflower lecithin)".

    A function is kept before a bare number, which may be the code of another additive: "emulsifiers (lecithin, 471)".
    """
    ancestors = taxonomy.foods.ancestors
    for index, term in enumerate(terms):
        if term.food and ADDITIVE_FUNCTION in ancestors[term.food]:
            following_terms = list(takewhile(lambda other: other.phrase not in (")", "]"), terms[index + 1 :]))
            if any(other.kind is TermKind.NUMBER for other in following_terms):
                continue
            for next_term in following_terms:
                if next_term.food and ADDITIVE_FUNCTION not in ancestors[next_term.food]:
                    terms[index] = EMPTY_TERM
                if next_term.phrase not in _OPENERS and next_term.kind not in MODIFIER_KINDS:
                    break
