"""Parses one ingredient line. A line is recognized only if every word in it is."""

from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

from plateclick_recipes.ingredients.parser.clauses import split_clauses
from plateclick_recipes.ingredients.parser.context_words import HOMOGRAPHS, QUANTITY_WORDS, VESSELS
from plateclick_recipes.ingredients.parser.denials import discard_denied_qualifiers
from plateclick_recipes.ingredients.parser.disambiguation import MAX_TERMS, disambiguate_terms
from plateclick_recipes.ingredients.parser.head_nouns import expand_abbreviations
from plateclick_recipes.ingredients.parser.homographs import find_foreign_mentions
from plateclick_recipes.ingredients.parser.labels import discard_specified_functions, has_declared_ingredients
from plateclick_recipes.ingredients.parser.mentions import NO_QUALIFIERS, FoodMention, extract_mentions
from plateclick_recipes.ingredients.parser.qualifiers import find_binding_qualifiers, find_optional_qualifiers
from plateclick_recipes.ingredients.parser.title_parser import parse_title
from plateclick_recipes.ingredients.taxonomy.taxonomy import Taxonomy
from plateclick_recipes.ingredients.taxonomy.terms import Term, TermKind
from plateclick_recipes.ingredients.text import tokenize

LINE_CACHE_SIZE = 2**13
MAX_CACHED_LINE_LENGTH = 300
_TRUNCATION_SUFFIXES = frozenset({"or", "and", "and / or", "&", "+", "with", "plus", "such as", "including"})
_CONTINUATION_PREFIXES = frozenset({TermKind.PREPARATION, TermKind.REMOVAL, TermKind.SERVING_SUGGESTION})
_RULES = ("--", "==", "——")
_UNRESOLVED_KINDS = frozenset({TermKind.UNKNOWN, TermKind.SECTION_NAME})


class ParsedLine(NamedTuple):
    line_type: Literal["ingredient", "heading", "note", "continuation"]
    """A continuation, such as "thinly sliced", is the end of the previous line."""
    mentions: list[FoodMention]
    unknown_words: list[str]
    is_recognized: bool
    purpose_foods: tuple[str, ...] = ()
    """The foods that the line's ingredient is used for, if recipes usually make them: "oil, for the pastry"."""


def parse_line(taxonomy: Taxonomy, line: str) -> ParsedLine:
    """Return the foods and unknown words in `line`. The result is cached, so callers must not modify it."""
    return (_parse_line_cached if len(line) <= MAX_CACHED_LINE_LENGTH else _parse_line)(taxonomy, line)


def _parse_line(taxonomy: Taxonomy, line: str) -> ParsedLine:
    lexicon = taxonomy.lexicon
    tokens = tokenize(line)
    terms = lexicon.scan_tokens(tokens)
    kinds = {term.kind for term in terms}
    if TermKind.UNKNOWN in kinds:
        tokens = [word for token in tokens for word in lexicon.split_unit_prefix(token)]
        terms = lexicon.scan_tokens(tokens)
        kinds = {term.kind for term in terms}
    if len(terms) > MAX_TERMS:
        mentions = [FoodMention(term.food, term.phrase, NO_QUALIFIERS, is_primary=False) for term in terms if term.food]
        return ParsedLine("ingredient", mentions, [], is_recognized=False)
    if kinds <= {TermKind.PUNCTUATION}:
        return ParsedLine("note", [], [], is_recognized=True)
    if _is_heading(terms, kinds) or (TermKind.NUMBER not in kinds and _is_ruled(line)):
        return ParsedLine("heading", parse_title(taxonomy, line), [], is_recognized=True)

    # A foreign reading only adds foods. It never makes a line recognized: "1 bar" may be a truncated English line.
    has_homograph = terms[0].kind is not TermKind.EQUIPMENT_NOTE and not HOMOGRAPHS.keys().isdisjoint(tokens)
    foreign_mentions = find_foreign_mentions(terms) if has_homograph else []
    parsed_line = _parse_terms(taxonomy, line, tokens, terms, kinds)
    return parsed_line._replace(mentions=parsed_line.mentions + foreign_mentions) if foreign_mentions else parsed_line


def _parse_terms(
    taxonomy: Taxonomy, line: str, tokens: list[str], terms: list[Term], kinds: set[TermKind]
) -> ParsedLine:
    """Parse a `line` that is not a heading. `kinds` are the kinds of its `terms`, which are modified."""
    first_term = terms[0]
    is_truncated = terms[-1].phrase in _TRUNCATION_SUFFIXES or line.rstrip().endswith(("...", "…"))
    if TermKind.QUALIFIER in kinds:
        discard_denied_qualifiers(terms)
    disambiguate_terms(taxonomy, terms, kinds)
    if not taxonomy.lexicon.additive_function_words.isdisjoint(tokens):
        discard_specified_functions(taxonomy, terms)
    if not taxonomy.lexicon.abbreviations.keys().isdisjoint(tokens):
        expand_abbreviations(taxonomy, terms)
    if TermKind.QUALIFIER in kinds:
        mentions = _extract_qualified_mentions(taxonomy, terms)
    else:
        mentions = extract_mentions(taxonomy, terms, {})

    if first_term.kind is TermKind.EQUIPMENT_NOTE:
        unknown_words = _find_unknown_foods_in_note(terms)
        return ParsedLine("note", mentions, unknown_words, not unknown_words)
    unknown_words = [term.phrase for term in terms if term.kind in _UNRESOLVED_KINDS]
    if mentions and first_term.kind is TermKind.SECTION_NAME and terms[1].phrase == ":":  # "Ingredients: rice, salt"
        unknown_words.remove(first_term.phrase)
    unknown_words += _find_generic_phrases(taxonomy, terms, mentions)
    is_complete = not (unknown_words or is_truncated)
    is_note = first_term.kind is TermKind.NOTE
    if mentions:
        purpose_foods = _find_purpose_foods(taxonomy, terms) if TermKind.PURPOSE in kinds else ()
        return ParsedLine("note" if is_note else "ingredient", mentions, unknown_words, is_complete, purpose_foods)
    if is_note or _is_tool_line(terms) or _is_vessel_line(terms):
        return ParsedLine("note", [], unknown_words, not unknown_words)
    is_continuation = is_complete and (first_term.kind in _CONTINUATION_PREFIXES or first_term.phrase == "plus")
    return ParsedLine("continuation" if is_continuation else "ingredient", [], unknown_words, is_recognized=False)


_parse_line_cached = lru_cache(LINE_CACHE_SIZE)(_parse_line)
"""Recipes share many lines. The cache saves 8% of the time to analyze 3,000 Epicurious recipes."""


def _extract_qualified_mentions(taxonomy: Taxonomy, terms: list[Term]) -> list[FoodMention]:
    """Return the mentions, with a second one for each food whose qualifier is optional."""
    return extract_mentions(taxonomy, terms, find_binding_qualifiers(terms)) + [
        FoodMention(terms[index].food, terms[index].phrase, qualifiers, is_primary=False)
        for index, qualifiers in find_optional_qualifiers(terms).items()
    ]


def _find_purpose_foods(taxonomy: Taxonomy, terms: list[Term]) -> tuple[str, ...]:
    """Return the foods in `prose.results` that `terms` name only directly after "for", and after another food."""
    foods = [term.food for term in terms if term.food]
    return tuple(
        term.food
        for previous_term, term in pairwise(terms)
        if previous_term.kind is TermKind.PURPOSE
        and term.phrase in taxonomy.prose.results
        and term.food in foods[1:]
        and foods.count(term.food) == 1
    )


def _is_heading(terms: list[Term], kinds: set[TermKind]) -> bool:
    first_term = terms[0]
    if first_term.kind is TermKind.EQUIPMENT_NOTE:
        return False
    if TermKind.NUMBER in kinds:  # "Contains 2% or less of:"
        return terms[-1].phrase == ":" and kinds <= {TermKind.NUMBER, TermKind.STOP_WORD, TermKind.PUNCTUATION}
    if terms[-1].phrase == ":":
        return TermKind.MEASURE not in kinds or first_term.kind is TermKind.PURPOSE
    if first_term.kind is TermKind.PURPOSE:
        return TermKind.PUNCTUATION not in kinds and (first_term.phrase == "for the" or TermKind.UNKNOWN not in kinds)
    return len(terms) == 1 and first_term.kind in (TermKind.SECTION_NAME, TermKind.SERVING_SUGGESTION)


def _is_ruled(line: str) -> bool:
    """Match a heading between rules, such as "--- Sauce ---". Asterisks are no rule: labels print allergens in bold."""
    return line.startswith(_RULES) and line.rstrip().endswith(_RULES)


def _is_tool_line(terms: list[Term]) -> bool:
    """Match "a 9-inch pan", but not "1 cup, ground in a blender", which is an ingredient with its food missing."""
    for term in terms:
        if term.phrase != "and" and term.kind in (TermKind.TOOL, TermKind.CONNECTIVE, TermKind.PURPOSE):
            return term.kind is TermKind.TOOL
    return False


def _is_vessel_line(terms: list[Term]) -> bool:
    """Match "Large glass (optional)", but not "1 large glass" or "a glass of", whose food is missing."""
    name = [terms[index] for index in next(split_clauses(terms))]
    return (
        bool(name)
        and not VESSELS.isdisjoint([name[-1].phrase, name[-1].phrase.removesuffix("s")])
        and all(term.kind is TermKind.STOP_WORD and term.phrase not in QUANTITY_WORDS for term in name[:-1])
    )


def _find_unknown_foods_in_note(terms: list[Term]) -> list[str]:
    """Return the unknown words that could be foods: those in a clause with a quantity or garnish and no tool."""
    unknown_words: list[str] = []
    is_serving_suggestion = False
    for clause in split_clauses(terms):
        kinds = {terms[index].kind for index in clause}
        is_serving_suggestion = is_serving_suggestion or TermKind.SERVING_SUGGESTION in kinds
        if TermKind.TOOL not in kinds and (is_serving_suggestion or {TermKind.NUMBER, TermKind.MEASURE} <= kinds):
            unknown_words += [terms[index].phrase for index in clause if terms[index].kind is TermKind.UNKNOWN]
    return unknown_words


def _find_generic_phrases(taxonomy: Taxonomy, terms: list[Term], mentions: list[FoodMention]) -> list[str]:
    """Return the generic foods, such as "sauce", for which the line names no descendant and declares no ingredients.

    The descendant must follow the generic food, unless that is in parentheses and only explains an earlier name.
    """
    foods = taxonomy.foods
    return [
        mention.phrase
        for index, mention in enumerate(mentions)
        if foods.by_name[mention.food].is_generic
        and not any(
            other_mention.food != mention.food and mention.food in foods.ancestors[other_mention.food]
            for other_mention in (mentions if _is_parenthetical(terms, mention.phrase) else mentions[index + 1 :])
        )
        and not all(
            has_declared_ingredients(terms, term_index)
            for term_index, term in enumerate(terms)
            if term.food == mention.food and term.phrase == mention.phrase
        )
    ]


def _is_parenthetical(terms: list[Term], phrase: str) -> bool:
    """Return whether `phrase` occurs only in parentheses, as "spice blend" does in "garam masala (a spice blend)"."""
    return all(
        clause.start > 0
        and clause.stop < len(terms)
        and terms[clause.start - 1].phrase + terms[clause.stop].phrase == "()"
        for clause in split_clauses(terms)
        if any(terms[index].phrase == phrase for index in clause)
    )
