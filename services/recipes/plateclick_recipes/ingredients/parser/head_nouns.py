"""Restores, in place, the head nouns that a line omits: "oyster or shiitake mushrooms", "whole or oat milk"."""

from collections.abc import Iterator
from itertools import takewhile

from plateclick_recipes.ingredients.parser.clauses import CLAUSE_SEPARATORS, is_within_clause
from plateclick_recipes.ingredients.taxonomy.taxonomy import Taxonomy
from plateclick_recipes.ingredients.taxonomy.terms import EMPTY_TERM, MODIFIER_KINDS, Term, TermKind

WINDOW_SIZE = 12
"""How many terms are searched on each side of a list separator."""
MAX_HEAD_WORDS = 3
_LIST_ITEM_KINDS = MODIFIER_KINDS | {TermKind.FOOD, TermKind.PART, TermKind.UNKNOWN, TermKind.MEASURE}
_LIST_ITEM_TERMINATORS = CLAUSE_SEPARATORS - {TermKind.PURPOSE}
_COMMA = Term(",", TermKind.PUNCTUATION)


def distribute_shared_heads(taxonomy: Taxonomy, terms: list[Term]) -> None:
    """Read "oyster" as "oyster mushrooms" in "oyster or shiitake mushrooms" and in "mushrooms, such as oyster"."""
    for index, term in enumerate(terms):
        if term.kind not in CLAUSE_SEPARATORS:
            continue
        if term.kind is TermKind.ALTERNATIVE or term.phrase in ("and", "&"):
            _distribute_following_head(taxonomy, terms, index)
        elif term.kind in (TermKind.EXAMPLE, TermKind.PREFERENCE):
            _distribute_preceding_head(taxonomy, terms, index)


def add_default_variants(taxonomy: Taxonomy, terms: list[Term]) -> None:
    """Add cow's milk as an alternative in "regular or almond milk" and in "almond milk or regular"."""
    for index in [index for index, term in enumerate(terms[:-1]) if index and term.kind is TermKind.ALTERNATIVE]:
        preceding_terms = _drop_punctuation(terms[:index])
        if not preceding_terms:
            continue
        previous_term = preceding_terms[-1]
        food_index = index + 1
        while (
            _is_fat_content(previous_term)
            and terms[food_index].kind is TermKind.STOP_WORD
            and food_index + 1 < len(terms)
            and not _is_fat_content(
                terms[food_index]
            )  # both alternatives of "full-fat or light coconut milk" are coconut
        ):
            food_index += 1
        if terms[food_index].food and not any(term.food for term in preceding_terms):
            if previous_term.kind in MODIFIER_KINDS or previous_term.kind is TermKind.NUMBER:
                terms += _build_default_variant(taxonomy, terms, food_index)
        elif previous_term.food:
            alternative = list(takewhile(is_within_clause, terms[index + 1 :]))
            if not alternative or any(term.food for term in alternative):
                continue
            modifier = Term(" ".join(term.phrase for term in alternative), TermKind.STOP_WORD)
            if full_term := _find_food_with_head(taxonomy, modifier, previous_term.phrase.split()):
                terms[index + 1 : index + 1 + len(alternative)] = [full_term, *[EMPTY_TERM] * (len(alternative) - 1)]
            elif any(term.kind is TermKind.DEFAULT_VARIANT for term in alternative):
                terms += _build_default_variant(taxonomy, terms, terms.index(previous_term))


def expand_abbreviations(taxonomy: Taxonomy, terms: list[Term]) -> None:
    """Add soy sauce to "a splash of soy", but not to "milk (soy or oat)"."""
    first_food_index = next((index for index, term in enumerate(terms) if term.food), 0)
    for index in reversed(range(len(terms))):
        if expansion := taxonomy.lexicon.abbreviations.get(terms[index].phrase):
            has_own_head = any(term.food or term is EMPTY_TERM for term in terms[index + 1 : index + 2])
            if not has_own_head and not any(term.phrase == "(" for term in terms[first_food_index:index]):
                terms.insert(index + 1, expansion)


def join_across_parentheses(taxonomy: Taxonomy, terms: list[Term]) -> None:
    """Join a name that continues after parentheses: "chickpea (gram) flour", "almond (or oat) milk"."""
    open_index = 0
    for index, term in enumerate(terms[:-1]):
        if term.phrase == "(":
            open_index = index
        elif term.phrase == ")" and open_index and terms[index + 1].food:
            head_words = terms[index + 1].phrase.split()
            outer_term = taxonomy.lexicon.terms.get(" ".join([terms[open_index - 1].phrase, *head_words]))
            if outer_term and outer_term.kind is TermKind.FOOD:
                terms[open_index - 1] = outer_term
                terms[index - 1] = _find_food_with_head(taxonomy, terms[index - 1], head_words) or terms[index - 1]
                # In "almond (or low-fat) milk", the head noun is itself an alternative, and is kept.
                has_alternative = any(inner.kind is TermKind.ALTERNATIVE for inner in terms[open_index:index])
                if terms[index - 1].food or not has_alternative:
                    terms[index + 1] = EMPTY_TERM
            open_index = 0


def _distribute_following_head(taxonomy: Taxonomy, terms: list[Term], separator_index: int) -> None:
    """Complete the items before the separator. Where an item could also be a food by itself, keep both readings."""
    following_words: list[str] = []
    for term in terms[separator_index + 1 : separator_index + WINDOW_SIZE]:
        if term.kind not in _LIST_ITEM_KINDS:
            break
        following_words += term.phrase.split()
    # The first word is an item, not a head: "butter or beans" does not mention butter beans.
    if not (head_words := following_words[1:]):
        return
    for item_index in _iter_preceding_items(terms, separator_index):
        if full_term := _find_food_with_head(taxonomy, terms[item_index], head_words):
            window = terms[separator_index : separator_index + WINDOW_SIZE]
            if not terms[item_index].food or _is_head_unambiguous(taxonomy, full_term, window):
                terms[item_index] = full_term
            elif full_term not in terms:
                terms += [_COMMA, full_term]


def _distribute_preceding_head(taxonomy: Taxonomy, terms: list[Term], separator_index: int) -> None:
    preceding_terms = _drop_punctuation(terms[max(separator_index - 3, 0) : separator_index])
    if preceding_terms and preceding_terms[-1].food:
        head_words = preceding_terms[-1].phrase.split()
        for item_index in _iter_following_items(terms, separator_index):
            terms[item_index] = _find_food_with_head(taxonomy, terms[item_index], head_words) or terms[item_index]


def _drop_punctuation(terms: list[Term]) -> list[Term]:
    return [term for term in terms if term.kind is not TermKind.PUNCTUATION]


def _is_head_unambiguous(taxonomy: Taxonomy, full_term: Term, window: list[Term]) -> bool:
    """Return whether `full_term` is the only reading of its item. `window` starts at the separator.

    It is not in "butter and green beans", "butter or mashed beans", "butter or bean paste" or "egg or egg replacer".
    """
    head_word = full_term.phrase.split()[-1]
    return (
        window[0].kind is TermKind.ALTERNATIVE
        and bool(window[1].food)
        and taxonomy.lexicon.terms.get(head_word, EMPTY_TERM).kind in (TermKind.FOOD, TermKind.PART)
        and any(term.phrase.split()[-1:] == [head_word] and term.phrase != full_term.phrase for term in window)
    )


def _is_fat_content(term: Term) -> bool:
    """Match "low-fat" or "2%", which in "low-fat or unsweetened almond milk" means cow's milk."""
    return term.kind is TermKind.NUMBER or "fat" in term.phrase or term.phrase in ("light", "lite")


def _build_default_variant(taxonomy: Taxonomy, terms: list[Term], food_index: int) -> list[Term]:
    """Return a comma and the head noun of the food at `food_index`, or [] if that noun violates no restriction."""
    lexicon = taxonomy.lexicon
    if any(term.food and term.phrase in lexicon.compound_rules for term in terms[food_index + 1 : food_index + 2]):
        food_index += 1
    head = lexicon.terms.get(terms[food_index].phrase.split()[-1])
    return [_COMMA, head] if head and head.kind is TermKind.FOOD and taxonomy.get_restrictions(head.food) else []


def _iter_preceding_items(terms: list[Term], separator_index: int) -> Iterator[int]:
    """Yield the indexes of the list items before the separator, nearest first."""
    has_serial_comma = separator_index > 1 and terms[separator_index - 1].phrase == ","
    index = separator_index - (2 if has_serial_comma else 1)
    while index >= max(separator_index - WINDOW_SIZE, 0):
        yield index
        if index < 2 or (terms[index - 1].phrase != "," and terms[index - 1].kind is not TermKind.ALTERNATIVE):
            return
        index -= 2


def _iter_following_items(terms: list[Term], separator_index: int) -> Iterator[int]:
    """Yield the index of the last term of each list item after the separator."""
    item_count = 0
    for index in range(separator_index + 1, min(separator_index + WINDOW_SIZE, len(terms))):
        term = terms[index]
        if term.kind in _LIST_ITEM_KINDS:
            if index + 1 == len(terms) or terms[index + 1].kind in _LIST_ITEM_TERMINATORS:
                item_count += 1
                yield index
        # "Beans such as pinto, and butter" may mean butter, so "and" continues only a list of two or more items.
        elif not (term.kind is TermKind.ALTERNATIVE or term.phrase == "," or (term.phrase == "and" and item_count > 1)):
            return


def _find_food_with_head(taxonomy: Taxonomy, item: Term, head_words: list[str]) -> Term | None:
    """Return the food whose name is `item` followed by consecutive `head_words`, preferring the rightmost."""
    if item.kind in _LIST_ITEM_KINDS:
        for end in range(len(head_words), 0, -1):
            for start in range(max(end - MAX_HEAD_WORDS, 0), end):
                term = taxonomy.lexicon.terms.get(" ".join([item.phrase, *head_words[start:end]]))
                if term and term.kind is TermKind.FOOD:
                    return term
    return None
