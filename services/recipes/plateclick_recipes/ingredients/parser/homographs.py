"""Finds the foods that an English word means in another language: "pan" is bread in Spanish."""

from plateclick_recipes.ingredients.parser.context_words import HOMOGRAPHS, SHARED_WORDS
from plateclick_recipes.ingredients.parser.mentions import NO_QUALIFIERS, FoodMention
from plateclick_recipes.ingredients.taxonomy.terms import Term, TermKind
from plateclick_recipes.ingredients.text import pluralize

_NOUN_KINDS = frozenset({TermKind.FOOD, TermKind.TOOL})
_LANGUAGE_NEUTRAL_KINDS = frozenset({TermKind.NUMBER, TermKind.PUNCTUATION, TermKind.UNKNOWN})


def find_foreign_mentions(terms: list[Term]) -> list[FoodMention]:
    """Return the foreign readings of the homographs in `terms` that their context does not show to be English.

    A noun needs an adjacent known word ("frying pan"), because "ham, pan, cheese" and "2 slices pan" may mix languages.
    Any other word is also English if the rest of its line is: "salmon (wild)".
    """
    is_english_line = any(map(_is_english, terms))
    return [
        FoodMention(food, term.phrase, NO_QUALIFIERS, is_primary=False)
        for index, term in enumerate(terms)
        if term.phrase in HOMOGRAPHS
        and (term.kind in _NOUN_KINDS or not is_english_line)
        and not any(map(_can_form_english_phrase, terms[max(index - 1, 0) : index + 2]))
        for food in HOMOGRAPHS[term.phrase]
    ]


def _can_indicate_language(term: Term) -> bool:
    return not (term.kind in _LANGUAGE_NEUTRAL_KINDS or term.phrase in SHARED_WORDS or term.phrase in HOMOGRAPHS)


def _can_form_english_phrase(term: Term) -> bool:
    return _can_indicate_language(term) and term.kind is not TermKind.MEASURE


def _is_english(term: Term) -> bool:
    """A food's synonyms include foreign names, so only its canonical name counts."""
    is_synonym = bool(term.food) and term.phrase not in (term.food, *pluralize(term.food))
    return _can_indicate_language(term) and not is_synonym
