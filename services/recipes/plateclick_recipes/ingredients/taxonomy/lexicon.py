"""The lookup table from phrases to terms, and the longest-match scan over tokens."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from plateclick_recipes.ingredients.taxonomy.food_graph import ADDITIVE_FUNCTION, FoodGraph
from plateclick_recipes.ingredients.taxonomy.schema import ROOT_FOOD, InvalidTaxonomyError, TaxonomyFile
from plateclick_recipes.ingredients.taxonomy.terms import EMPTY_TERM, Qualifier, Term, TermKind
from plateclick_recipes.ingredients.text import pluralize, to_lookup_key

_PLURALIZED_KINDS = frozenset({TermKind.FOOD, TermKind.PART, TermKind.MEASURE, TermKind.TOOL, TermKind.SECTION_NAME})
_UNIT_PREFIXES = tuple(
    unit + suffix for unit in ("cup", "teaspoon", "tablespoon", "ounce", "pound") for suffix in ("", "s")
)
_SYMBOL_KINDS = {
    "/": TermKind.ALTERNATIVE,
    "&": TermKind.CONNECTIVE,
    "+": TermKind.CONNECTIVE,
    **dict.fromkeys(",;:()[].-–—\n|•·!?", TermKind.PUNCTUATION),
}
_NUMBER_TERM = Term("0", TermKind.NUMBER)


class CompoundRule(NamedTuple):
    """Directly after a food in `modifier_families`, the rule's head word means `term`."""

    modifier_families: frozenset[str]
    term: Term


class Lexicon:
    def __init__(self, files: Sequence[TaxonomyFile], foods: FoodGraph) -> None:
        self.terms = {symbol: Term(symbol, kind) for symbol, kind in _SYMBOL_KINDS.items()}
        qualifiers = _build_qualifiers(files, foods)
        for file in files:
            for entry_name, term in _iter_terms(file, foods, qualifiers):
                self._add_term(term, file.path, entry_name)
        self._phrase_prefixes = {prefix for phrase in self.terms for prefix in _iter_prefixes(phrase)}
        self._add_plurals()
        self.abbreviations = _build_abbreviations(files, foods)
        self.compound_rules = _build_compound_rules(files, foods, qualifiers)
        self.additive_function_words = frozenset(
            phrase.partition(" ")[0]
            for phrase, term in self.terms.items()
            if term.food and ADDITIVE_FUNCTION in foods.ancestors[term.food]
        )
        """The first word of each name of an additive's function. A line with none of them needs no search for one."""

    def scan_tokens(self, tokens: Sequence[str]) -> list[Term]:
        """Convert `tokens` to terms from left to right, taking the longest known phrase at each position."""
        terms = []
        index = 0
        token_count = len(tokens)
        while index < token_count:
            phrase = tokens[index]
            term = self.terms.get(phrase)
            index = lookahead = index + 1
            while phrase in self._phrase_prefixes and lookahead < token_count:
                phrase = f"{phrase} {'and' if tokens[lookahead] == '&' else tokens[lookahead]}"
                lookahead += 1
                if phrase in self.terms:
                    term = self.terms[phrase]
                    index = lookahead
            if term is None:
                token = tokens[index - 1]
                term = _NUMBER_TERM if token[0].isdigit() else Term(token, TermKind.UNKNOWN)
            terms.append(term)
        return terms

    def split_unit_prefix(self, token: str) -> list[str]:
        """Split an unknown `token` that is a unit followed by a known word, such as "cupsugar"."""
        if token not in self.terms:
            for unit in _UNIT_PREFIXES:
                if token.startswith(unit) and token[len(unit) :] in self.terms:
                    return [unit, token[len(unit) :]]
        return [token]

    def _add_term(self, term: Term, path: Path, entry_name: str) -> None:
        """Add `term`. A phrase may be both a part and a food; any other second meaning is an error."""
        if not term.phrase.islower() and term.phrase.isascii():
            raise InvalidTaxonomyError(path, entry_name, f"the name {term.phrase!r} needs at least one letter")
        existing = self.terms.setdefault(term.phrase, term)
        if existing is term or existing == term:
            return
        kinds = {existing.kind, term.kind}
        if kinds - {TermKind.FOOD, TermKind.PART} or (existing.food and term.food and existing.food != term.food):
            raise InvalidTaxonomyError(path, entry_name, f"{term.phrase!r} already means {existing.describe_meaning()}")
        self.terms[term.phrase] = replace(
            existing,
            kind=TermKind.PART if TermKind.PART in kinds else TermKind.FOOD,
            food=existing.food or term.food,
            parent_foods=existing.parent_foods | term.parent_foods,
            clause_parent_foods=existing.clause_parent_foods | term.clause_parent_foods,
        )

    def _add_plurals(self) -> None:
        """Add each plural that has no meaning yet. Where two terms share one, a food takes precedence."""
        for term in sorted(self.terms.values(), key=lambda term: not term.food):
            if term.kind in _PLURALIZED_KINDS:
                for plural in pluralize(term.phrase):
                    if plural not in self.terms:
                        self.terms[plural] = Term(
                            plural, term.kind, term.food, None, term.parent_foods, term.clause_parent_foods
                        )


def _iter_prefixes(phrase: str) -> Iterator[str]:
    while phrase := phrase.rpartition(" ")[0]:
        yield phrase


def _build_qualifiers(files: Sequence[TaxonomyFile], foods: FoodGraph) -> dict[str, Qualifier]:
    qualifiers: dict[str, Qualifier] = {}
    for file in files:
        for name, entry in file.document.qualifiers.items():
            if name in qualifiers and (entry.excluded_families or entry.residual_families or entry.substitutes):
                raise InvalidTaxonomyError(file.path, name, "an existing qualifier can only be given more names")
            if name not in qualifiers and not entry.excluded_families:
                raise InvalidTaxonomyError(file.path, name, "a new qualifier requires the key `removes`")
            substitute_foods = [food for substitutes in entry.substitutes.values() for food in substitutes]
            excluded_families, residual_families = map(frozenset, (entry.excluded_families, entry.residual_families))
            foods.validate_names(
                [*excluded_families, *residual_families, *entry.substitutes, *substitute_foods], file.path, name
            )
            qualifier = Qualifier(name, excluded_families, residual_families, tuple(entry.substitutes.items()))
            qualifiers.setdefault(name, qualifier)
    return qualifiers


def _build_abbreviations(files: Sequence[TaxonomyFile], foods: FoodGraph) -> dict[str, Term]:
    abbreviations = {}
    for file in files:
        foods.validate_names(file.document.abbreviations.values(), file.path, "short_for")
        for word, food in file.document.abbreviations.items():
            abbreviations[to_lookup_key(word)] = Term("", TermKind.FOOD, food)
    return abbreviations


def _build_compound_rules(
    files: Sequence[TaxonomyFile], foods: FoodGraph, qualifiers: dict[str, Qualifier]
) -> dict[str, list[CompoundRule]]:
    """Return the rules for each head word, in file order."""
    rules: dict[str, list[CompoundRule]] = {}
    for file in files:
        for entry in file.document.compounds:
            foods.validate_names(set(entry.modifier_families) - {ROOT_FOOD}, file.path, "compounds")
            for phrase in (form for word in map(to_lookup_key, entry.head_words) for form in (word, *pluralize(word))):
                if entry.meaning in qualifiers:
                    term = Term("", TermKind.QUALIFIER, qualifier=qualifiers[entry.meaning])
                elif entry.meaning:
                    foods.validate_names([entry.meaning], file.path, "compounds")
                    term = Term(phrase, TermKind.FOOD, entry.meaning)
                else:
                    term = EMPTY_TERM
                rules.setdefault(phrase, []).append(CompoundRule(frozenset(entry.modifier_families), term))
    return rules


def _iter_terms(file: TaxonomyFile, foods: FoodGraph, qualifiers: dict[str, Qualifier]) -> Iterator[tuple[str, Term]]:
    """Yield each term that `file` defines, after the name of its entry."""
    document = file.document
    for table in document.foods.values():
        for food, food_entry in table.items():
            yield from ((food, Term(to_lookup_key(name), TermKind.FOOD, food)) for name in (food, *food_entry.names))
    for food, names in document.names.items():
        foods.validate_names([food], file.path, f"names.{food}")
        yield from ((f"names.{food}", Term(to_lookup_key(name), TermKind.FOOD, food)) for name in names)
    for kind, words in document.words.items():
        entry_name = f"words.{kind}"
        yield from ((entry_name, Term(to_lookup_key(word), kind)) for word in words)
    for parts_entry in document.parts:
        clause_parent_foods = frozenset(parts_entry.parent_foods)
        parent_foods = frozenset() if parts_entry.requires_same_clause else clause_parent_foods
        foods.validate_names(clause_parent_foods - {ROOT_FOOD}, file.path, "parts")
        for phrase in map(to_lookup_key, parts_entry.words):
            yield "parts", Term(phrase, TermKind.PART, "", None, parent_foods, clause_parent_foods)
    for qualifier_name, qualifier_entry in document.qualifiers.items():
        for name in (qualifier_name, *qualifier_entry.names):
            yield qualifier_name, Term(to_lookup_key(name), TermKind.QUALIFIER, qualifier=qualifiers[qualifier_name])
