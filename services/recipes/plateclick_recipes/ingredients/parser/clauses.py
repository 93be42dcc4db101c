"""Splits a line's terms into clauses."""

from collections.abc import Iterator

from plateclick_recipes.ingredients.taxonomy.terms import Term, TermKind

CLAUSE_SEPARATORS = frozenset(
    {
        TermKind.PUNCTUATION,
        TermKind.CONNECTIVE,
        TermKind.ALTERNATIVE,
        TermKind.EXAMPLE,
        TermKind.PREFERENCE,
        TermKind.CONDITION,
        TermKind.PURPOSE,
    }
)


def split_clauses(terms: list[Term]) -> Iterator[range]:
    """Yield the index ranges between separators such as commas, parentheses and "or". A range may be empty."""
    start = 0
    for index, term in enumerate(terms):
        if term.kind in CLAUSE_SEPARATORS:
            yield range(start, index)
            start = index + 1
    yield range(start, len(terms))


def is_within_clause(term: Term) -> bool:
    return term.kind not in CLAUSE_SEPARATORS
