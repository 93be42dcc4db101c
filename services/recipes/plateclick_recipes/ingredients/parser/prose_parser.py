"""Finds the foods that running text, such as a step of a method, mentions. Unknown words are ignored."""

import re
from collections.abc import Iterator, Set
from itertools import takewhile
from typing import NamedTuple

from plateclick_client.schemas.diet import DismissalReason
from plateclick_recipes.ingredients.parser import head_nouns
from plateclick_recipes.ingredients.parser.clauses import is_within_clause
from plateclick_recipes.ingredients.parser.disambiguation import MAX_TERMS, resolve_compounds
from plateclick_recipes.ingredients.parser.mentions import NO_QUALIFIERS, FoodMention
from plateclick_recipes.ingredients.parser.prose_context import SentenceContext, Usage
from plateclick_recipes.ingredients.taxonomy.schema import ROOT_FOOD
from plateclick_recipes.ingredients.taxonomy.taxonomy import Taxonomy
from plateclick_recipes.ingredients.taxonomy.terms import EMPTY_TERM, Qualifier, Term, TermKind
from plateclick_recipes.ingredients.text import tokenize

MAX_OWNER_DISTANCE = 5
"""How many terms after a part are searched for the food to which it belongs."""
SENTENCE_BOUNDARY = re.compile(r"(?<=[.!?])\s+(?=[A-Z(])|\n")
_NON_BINDING_PREFIXES = frozenset({TermKind.ALTERNATIVE, TermKind.NEGATION, TermKind.PREFERENCE})
_REASONS_BY_KIND: dict[TermKind, DismissalReason] = {
    TermKind.TOOL: "tool",
    TermKind.COMPARISON: "comparison",
    TermKind.QUALIFIER: "negation",
}
"""The kinds of phrase that can contain a food's name without meaning it: "fish slice", "egg-sized", "nut-free"."""


class ProseMention(NamedTuple):
    mention: FoodMention
    sentence: str
    sentence_terms: list[Term]
    usage: Usage
    dismissal_reason: DismissalReason | None
    """Why the food is not added, if the sentence alone shows that."""
    parent_foods: frozenset[str] = frozenset()
    """The families of which the word can be a part instead of a food: "ribs" can be those of kale."""
    explaining_families: frozenset[str] = frozenset()
    """If the word only implies the food, as "thighs" implies meat, the families that can account for it instead."""


def parse_prose(
    taxonomy: Taxonomy, text: str, ignored_foods: Set[str], implying_words: Set[str] = frozenset()
) -> Iterator[ProseMention]:
    """Yield the mentions in `text` in order, except those of `ignored_foods` and of generic foods such as "sauce".

    `implying_words` are the keys of `implications_by_word` whose foods are also yielded.
    """
    for sentence in SENTENCE_BOUNDARY.split(text):
        terms = _scan_sentence(taxonomy, sentence)
        context = None
        for index, term in enumerate(terms):
            if term.phrase in implying_words:
                context = context or SentenceContext(taxonomy, terms)
                yield from _iter_implied_mentions(taxonomy, sentence, terms, index, context)
            if term.food:
                if term.food in ignored_foods or taxonomy.foods.by_name[term.food].is_generic:
                    continue
                context = context or SentenceContext(taxonomy, terms)
                mention = FoodMention(term.food, term.phrase, _find_qualifiers(terms, index), is_primary=False)
                if mention.qualifiers:  # "vegan cheese" counts as an imitation, and not as cheese
                    yield ProseMention(mention, sentence, terms, Usage.PLAIN, "negation")
                reason = _find_adjacent_reason(taxonomy, terms, index) or context.find_dismissal_reason(index)
                yield ProseMention(
                    mention, sentence, terms, context.find_usage(index), reason, term.clause_parent_foods
                )
            elif term.kind in _REASONS_BY_KIND and " " in term.phrase:
                for food in taxonomy.find_single_word_foods(term.phrase):
                    if food not in ignored_foods and not taxonomy.foods.by_name[food].is_generic:
                        mention = FoodMention(food, term.phrase, NO_QUALIFIERS, is_primary=False)
                        yield ProseMention(mention, sentence, terms, Usage.PLAIN, _REASONS_BY_KIND[term.kind])


def _iter_implied_mentions(
    taxonomy: Taxonomy, sentence: str, terms: list[Term], index: int, context: SentenceContext
) -> Iterator[ProseMention]:
    """Yield the foods that the term at `index` implies. It implies none beside a food: "cauliflower wings"."""
    phrase = terms[index].phrase
    entry = taxonomy.prose.implications_by_word[phrase]
    if entry.required_prefixes and not context.ends_clause_after(index, entry.required_prefixes):
        return
    if index and terms[index - 1].food and terms[index - 1].phrase not in taxonomy.prose.verbs:
        return
    following_terms = terms[index + 1 : index + 1 + MAX_OWNER_DISTANCE]
    following_families = taxonomy.foods.expand_ancestors(term.food for term in following_terms)
    if following_families & entry.explaining_families or (following_families and following_terms[0].phrase == "of"):
        return
    usage, reason = context.find_usage(index), context.find_dismissal_reason(index)
    for food in entry.implied_foods:
        mention = FoodMention(food, phrase, NO_QUALIFIERS, is_primary=False)
        yield ProseMention(mention, sentence, terms, usage, reason, explaining_families=entry.explaining_families)


def _scan_sentence(taxonomy: Taxonomy, sentence: str) -> list[Term]:
    """Return the terms of `sentence`, after those rules for ingredient lines that also hold in running text."""
    lexicon = taxonomy.lexicon
    vocabulary = taxonomy.prose
    tokens = tokenize(sentence)
    terms = lexicon.scan_tokens(tokens)
    if not (vocabulary.coating_foods.isdisjoint(tokens) and vocabulary.portions.isdisjoint(tokens)):
        terms = _split_false_phrases(taxonomy, terms)
    if len(terms) > MAX_TERMS:
        return terms
    if "or" in tokens:
        head_nouns.distribute_shared_heads(taxonomy, terms)
        head_nouns.add_default_variants(taxonomy, terms)
    for index in range(len(terms) - 1, 0, -1):
        # Only adjacent pairs are resolved, because the first word of "pulse flour" or "toast bread" is a verb.
        if terms[index - 1].food and terms[index].phrase in lexicon.compound_rules:
            pair = terms[index - 1 : index + 1]
            if pair[0].phrase not in vocabulary.verbs and pair[0].phrase not in vocabulary.coating_foods:
                resolve_compounds(taxonomy, pair)
                terms[index - 1 : index + 1] = pair
    if not lexicon.abbreviations.keys().isdisjoint(tokens):
        head_nouns.expand_abbreviations(taxonomy, terms)
    return terms


def _split_false_phrases(taxonomy: Taxonomy, terms: list[Term]) -> list[Term]:
    """Split the food from a phrase that only looks like a tool: "butter dish and fill it", "add the fish slices"."""
    vocabulary = taxonomy.prose
    split_terms = []
    context = None
    for index, term in enumerate(terms):
        if " " in term.phrase:
            words = term.phrase.split()
            is_false_phrase = term.kind is TermKind.TOOL and words[-1] in vocabulary.portions
            next_phrase = terms[index + 1].phrase if index + 1 < len(terms) else ""
            if words[0] in vocabulary.coating_foods and (
                term.kind is TermKind.TOOL or next_phrase in vocabulary.containers
            ):
                context = context or SentenceContext(taxonomy, terms)
                is_false_phrase |= context.is_coating_verb(index)
            if is_false_phrase:
                split_terms += taxonomy.lexicon.scan_tokens(words[:1]) + taxonomy.lexicon.scan_tokens(words[1:])
                continue
        split_terms.append(term)
    return split_terms


def _find_qualifiers(terms: list[Term], index: int) -> frozenset[Qualifier]:
    """Return the qualifier directly before the food at `index`, unless it is optional: "regular or vegan butter"."""
    qualifier = terms[index - 1].qualifier if index else None
    is_optional = index > 1 and terms[index - 2].kind in _NON_BINDING_PREFIXES
    return frozenset({qualifier}) if qualifier and not is_optional else NO_QUALIFIERS


def _find_adjacent_reason(taxonomy: Taxonomy, terms: list[Term], index: int) -> DismissalReason | None:
    """Return "reference" if the term belongs to an adjacent food: "salmon steak", "seeds from the vanilla pod"."""
    term = terms[index]
    following_terms = terms[index + 1 : index + 1 + MAX_OWNER_DISTANCE]
    if term.kind is TermKind.PART and following_terms and following_terms[0].phrase in ("from", "of"):
        owner = next((other.food for other in takewhile(is_within_clause, following_terms[1:]) if other.food), "")
        if owner and not term.clause_parent_foods.isdisjoint([ROOT_FOOD, *taxonomy.foods.ancestors[owner]]):
            return "reference"
    previous_term = terms[index - 1] if index else EMPTY_TERM
    if not previous_term.food or previous_term.phrase in taxonomy.prose.verbs:
        return None
    families = taxonomy.foods.ancestors[previous_term.food]
    return "reference" if term.food in families or term.clause_parent_foods & families else None
