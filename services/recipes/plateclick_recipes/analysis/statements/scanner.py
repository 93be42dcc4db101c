"""Converts a sentence to phrases: cues, names of allergens and diets, foods, and other words."""

from collections.abc import Iterator
from typing import NamedTuple

from plateclick_recipes.analysis.statements.vocabulary import (
    PHRASE_MEANINGS,
    WARNING_CUES,
    WORD_PATTERN,
    Cue,
    PhraseMeaning,
)
from plateclick_recipes.ingredients import Taxonomy
from plateclick_recipes.ingredients.taxonomy.terms import TermKind

MAX_PHRASE_WORDS = 6
_FIRST_WORDS = frozenset(phrase.partition(" ")[0] for phrase in PHRASE_MEANINGS)
_ABSENCE_SUFFIXES = tuple(phrase for phrase, meaning in PHRASE_MEANINGS.items() if meaning.cue is Cue.ABSENCE_SUFFIX)
_FIGURATIVE_KINDS = (TermKind.TOOL, TermKind.COMPARISON)
_CLAIM_CUES = frozenset({Cue.ABSENCE_SUFFIX, Cue.NEGATION, Cue.EXCLUSION, Cue.VERB_NEGATION})
"""A food's name with one of these, such as "gluten free flour", is split so that it does not hide a claim."""

type _Word = tuple[str, int, int]
"""A word, and its start and end offsets."""


class Phrase(NamedTuple):
    text: str
    start: int
    end: int
    cue: Cue | None = None
    restrictions: tuple[str, ...] = ()
    food: str = ""
    """The canonical name, if the taxonomy knows the phrase as a food."""

    @property
    def is_subject(self) -> bool:
        """Whether the phrase names an allergen or a food."""
        return self.cue is Cue.ALLERGEN or bool(self.food)

    @property
    def is_punctuation(self) -> bool:
        """Also true of the empty phrase, which stands for the start or the end of a sentence."""
        return self.cue is None and not self.text[:1].isalnum()


def scan_phrases(taxonomy: Taxonomy, sentence: str, *, is_allergen_list: bool = False) -> list[Phrase]:
    """Return the longest phrases of a normalized `sentence`: "coconut milk" is a food, and not the allergen milk.

    In an allergen list, which a warning with a colon also starts, allergens stay separate: "Allergens: egg soy milk".
    """
    spans = list(_iter_words(taxonomy, sentence))
    words = [word for word, _, _ in spans]
    phrases = []
    index = 0
    while index < len(words):
        window = words[index : index + MAX_PHRASE_WORDS]
        length, meaning = _match_vocabulary(window)
        term = taxonomy.lexicon.scan_tokens(window)[0]
        term_words = term.phrase.split()
        if len(term_words) > length and (term.food or term.kind in _FIGURATIVE_KINDS):
            cues = {PHRASE_MEANINGS[word].cue if word in PHRASE_MEANINGS else None for word in term_words}
            if cues.isdisjoint(_CLAIM_CUES) and not (is_allergen_list and cues == {Cue.ALLERGEN}):
                length, meaning = len(term_words), None
        text = " ".join(window[:length])
        cue, restrictions = meaning or (None, ())
        food = term.food if cue is None and len(term_words) == length else ""
        if cue is Cue.ALLERGEN:
            food = find_allergen_food(taxonomy, text)
        elif cue is None and len(term_words) > length and text in taxonomy.lexicon.terms:
            food = taxonomy.lexicon.terms[text].food
        phrases.append(Phrase(text, spans[index][1], spans[index + length - 1][2], cue, restrictions, food))
        index += length
        is_allergen_list = is_allergen_list or (cue in WARNING_CUES and words[index : index + 1] == [":"])
    return phrases


def find_allergen_food(taxonomy: Taxonomy, name: str) -> str:
    """Return the food that an allergen's `name` means, such as sesame for "sesame seeds", or "" if it is unknown."""
    term = taxonomy.lexicon.scan_tokens(name.split())[0]
    if term.food and term.phrase != name:
        return term.food if taxonomy.get_restrictions(term.food) >= set(PHRASE_MEANINGS[name].restrictions) else ""
    return term.food


def _iter_words(taxonomy: Taxonomy, sentence: str) -> Iterator[_Word]:
    """Yield the words of `sentence`. "Glutenfrei" and "eggless" are two words each."""
    for match in WORD_PATTERN.finditer(sentence):
        word = match[0]
        if word.endswith(_ABSENCE_SUFFIXES):
            stem = next(word.removesuffix(suffix) for suffix in _ABSENCE_SUFFIXES if word.endswith(suffix))
            term = taxonomy.lexicon.terms.get(stem)
            if (term and term.food) or (stem in PHRASE_MEANINGS and PHRASE_MEANINGS[stem].cue is Cue.ALLERGEN):
                yield stem, match.start(), match.start() + len(stem)
                yield word[len(stem) :], match.start() + len(stem), match.end()
                continue
        yield word, match.start(), match.end()


def _match_vocabulary(words: list[str]) -> tuple[int, PhraseMeaning | None]:
    """Return the length and the meaning of the longest phrase at the start of `words`, or (1, None)."""
    if words[0] in _FIRST_WORDS:
        for length in range(len(words), 0, -1):
            if meaning := PHRASE_MEANINGS.get(" ".join(words[:length])):
                return length, meaning
    return 1, None
