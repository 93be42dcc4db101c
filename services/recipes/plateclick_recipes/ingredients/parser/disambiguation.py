"""Resolves, in place, the terms whose meaning depends on their neighbors: parts, compounds, negations and purposes."""

from plateclick_recipes.ingredients.parser import head_nouns
from plateclick_recipes.ingredients.parser.clauses import CLAUSE_SEPARATORS, split_clauses
from plateclick_recipes.ingredients.taxonomy.schema import ROOT_FOOD
from plateclick_recipes.ingredients.taxonomy.taxonomy import Taxonomy
from plateclick_recipes.ingredients.taxonomy.terms import EMPTY_TERM, Term, TermKind

MAX_TERMS = 300
"""Longer input is not disambiguated, because some rules take quadratic time. No real line approaches this length."""
_LIST_SEPARATORS = frozenset({TermKind.ALTERNATIVE, TermKind.CONNECTIVE, TermKind.EXAMPLE, TermKind.PREFERENCE})
_FOODS_WITHOUT_PARTS = frozenset({"water", "salt", "ice"})


def disambiguate_terms(taxonomy: Taxonomy, terms: list[Term], kinds: set[TermKind]) -> None:
    """Apply the rules to `terms` in order. `kinds`, the kinds in `terms`, gains those that compounds add."""
    phrases_after_first = [term.phrase for term in terms[1:]]
    if ")" in phrases_after_first[:-1]:
        head_nouns.join_across_parentheses(taxonomy, terms)
    if not _LIST_SEPARATORS.isdisjoint(kinds):
        head_nouns.distribute_shared_heads(taxonomy, terms)
    if TermKind.ALTERNATIVE in kinds:
        head_nouns.add_default_variants(taxonomy, terms)
    if TermKind.PART in kinds:
        _resolve_parts(taxonomy, terms)
    if not taxonomy.lexicon.compound_rules.keys().isdisjoint(phrases_after_first):
        resolve_compounds(taxonomy, terms)
        kinds.update(term.kind for term in terms)
    if TermKind.NEGATION in kinds:
        _remove_negated_foods(terms)
    if TermKind.PURPOSE in kinds:
        _remove_purpose_objects(taxonomy, terms)


def _resolve_parts(taxonomy: Taxonomy, terms: list[Term]) -> None:
    """Replace each part: "steak" is discarded in "salmon steak" and is beef alone, and "fillet" alone is unknown."""
    ancestors = taxonomy.foods.ancestors
    line_families: set[str] = set()
    for clause in split_clauses(terms):
        clause_foods = {terms[index].food for index in clause if terms[index].kind is TermKind.FOOD}
        clause_families = {family for food in clause_foods for family in (ROOT_FOOD, *ancestors[food])}
        # Parts that can be foods go first, so that "steak" is the parent of "rump" in "rump steak".
        for index in sorted(clause, key=lambda index: not terms[index].food):
            term = terms[index]
            if term.kind is not TermKind.PART:
                continue
            # In "fruit and seeds" the seeds are a food. In "a melon, seeds removed" they are a part.
            can_attach_to_earlier_clause = (
                not term.food
                or _is_parenthesized_quantity(terms, clause)
                or any(later_term.kind is TermKind.REMOVAL for later_term in terms[index:])
            )
            if term.clause_parent_foods & clause_families or (
                can_attach_to_earlier_clause and term.parent_foods & line_families
            ):
                terms[index] = EMPTY_TERM
            elif term.food:
                terms[index] = Term(term.phrase, TermKind.FOOD, term.food)
                clause_families |= ancestors[term.food]
        # Water and salt have no juice or liquid, so the juice in "water or juice" could be any juice.
        if clause_foods <= _FOODS_WITHOUT_PARTS:
            clause_families.discard(ROOT_FOOD)
        line_families |= clause_families
    # A part can precede its food, as in "juice and zest of a lemon", but "juice, with ice" could be any juice.
    for index, term in enumerate(terms):
        if term.kind is TermKind.PART:
            precedes_its_food = any(later_term.phrase in ("of", "from") for later_term in terms[index:])
            parent_foods = term.parent_foods if precedes_its_food else term.parent_foods - {ROOT_FOOD}
            terms[index] = Term(term.phrase, TermKind.UNKNOWN) if parent_foods.isdisjoint(line_families) else EMPTY_TERM


def _is_parenthesized_quantity(terms: list[Term], clause: range) -> bool:
    """Return whether `clause` is like the second one of "celery (about 4 ribs)"."""
    follows_parenthesis = clause.start > 0 and terms[clause.start - 1].phrase == "("
    return follows_parenthesis and any(terms[index].kind is TermKind.NUMBER for index in clause)


def resolve_compounds(taxonomy: Taxonomy, terms: list[Term]) -> None:
    """Apply the compound rules: "flour" in "walnut flour" is not wheat, and "bar" in "date bar" is not a measure."""
    resolved_terms: list[Term] = []
    previous_families: frozenset[str] = frozenset()
    for term in terms:
        replacement = term
        for rule in taxonomy.lexicon.compound_rules.get(term.phrase, ()) if previous_families else ():
            if ROOT_FOOD in rule.modifier_families or rule.modifier_families & previous_families:
                replacement = rule.term
                break
        resolved_terms += [replacement, term] if replacement.qualifier and replacement is not term else [replacement]
        if term is not EMPTY_TERM and term.food not in previous_families:
            # A plural is not a modifier: "walnuts flour" is two foods with a missing comma.
            is_modifier = term.kind is TermKind.FOOD and not term.phrase.endswith("s")
            previous_families = taxonomy.foods.ancestors[term.food] if is_modifier else frozenset()
    terms[:] = resolved_terms


def _remove_negated_foods(terms: list[Term]) -> None:
    """Accept only the unambiguous form: a food, then "no", "not" or "without", then one food that ends its clause."""
    has_earlier_food = False
    for index, term in enumerate(terms):
        if term.kind is TermKind.FOOD:
            ends_clause = index + 1 == len(terms) or terms[index + 1].kind is TermKind.PUNCTUATION
            if has_earlier_food and ends_clause and terms[index - 1].kind is TermKind.NEGATION:
                may_be_portuguese = terms[index - 1].phrase == "no" and terms[index - 2].food  # "frango no leite"
                terms[index] = term if may_be_portuguese else EMPTY_TERM
            has_earlier_food = True


def _remove_purpose_objects(taxonomy: Taxonomy, terms: list[Term]) -> None:
    """Discard what an ingredient is used for: "sauce" in "butter for the sauce" and "butter for a richer sauce"."""
    is_purpose_clause = False
    has_earlier_food = False
    for index, term in enumerate(terms):
        if term.kind in CLAUSE_SEPARATORS:
            is_purpose_clause = term.kind is TermKind.PURPOSE
        elif not is_purpose_clause:
            has_earlier_food = has_earlier_food or term.kind is TermKind.FOOD
        elif term.kind is TermKind.SECTION_NAME or (
            term.kind is TermKind.FOOD
            and taxonomy.foods.by_name[term.food].is_generic
            and (has_earlier_food or terms[index - 1].kind is TermKind.PURPOSE)
        ):
            terms[index] = EMPTY_TERM
