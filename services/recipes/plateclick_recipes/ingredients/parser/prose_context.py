"""Classifies a food's mention in a sentence by the words around it."""

from enum import Enum, auto
from functools import cached_property
from itertools import pairwise

from plateclick_client.schemas.diet import DismissalReason
from plateclick_recipes.ingredients.taxonomy.taxonomy import Taxonomy
from plateclick_recipes.ingredients.taxonomy.terms import EMPTY_TERM, Term, TermKind

MAX_MODIFIER_WORDS = 5
"""How many words before a food are searched for the start of its noun phrase."""
MAX_VERB_DISTANCE = 12
"""How many words before a food are searched for the verb that governs it."""
_CONJUNCTIONS = frozenset({"and", "&", "or", ","})
_ADVERBIAL_DETERMINERS = frozenset({"a", "all", "that"})
"""These also follow a noun: "add the sugar and cream a little at a time"."""
_SENTENCE_TERMINATORS = frozenset({".", ";", "!", "?"})


class Usage(Enum):
    """How a sentence presents a food."""

    COATING = auto()  # "butter the tin", "dust with flour"
    NEW = auto()  # "the bought pastry", "regular milk"
    INTRODUCED = auto()  # "brush with milk"
    ADDED = auto()  # "stir in the milk"
    FORMED = auto()  # "shape into patties"
    PLAIN = auto()  # "the milk", "heat milk"


class SentenceContext:
    """The words of a sentence. Each `index` argument is that of a term in `terms`."""

    def __init__(self, taxonomy: Taxonomy, terms: list[Term]) -> None:
        self._foods = taxonomy.foods
        self._vocabulary = taxonomy.prose
        self._terms = terms
        self._words: list[str] = []
        self._word_terms: list[Term] = []
        self._offsets = [0]
        for term in terms:
            words = term.phrase.split()
            self._words += words
            self._word_terms += [term] * len(words)
            self._offsets.append(len(self._words))

    def find_dismissal_reason(self, index: int) -> DismissalReason | None:
        """Return why the food at `index` is not added to the dish, if the sentence alone shows that."""
        term = self._terms[index]
        start, end = self._offsets[index : index + 2]
        vocabulary = self._vocabulary
        next_word = self._get_word(end)
        # "Serve with the prawns" refers to a part of the recipe.
        if start in self._suggestion_offsets and self._get_word(self._find_phrase_start(start) - 1) != "the":
            return "serving_suggestion"
        if self.is_coating_verb(index):
            return None
        if self._is_verb(term.phrase, start, end):
            return "verb"
        if self._has_comparison_suffix(start, end) or (
            self._has_comparison_prefix(start) and next_word not in ("is", "are")  # "if it looks like butter is needed"
        ):
            return "comparison"
        names = [term.phrase, f"{self._get_word(start - 1)} {term.phrase}"]
        if (
            next_word in vocabulary.utensils
            or (next_word in vocabulary.containers and term.food and self._foods.is_prepared(term.food))
            or not vocabulary.tools.isdisjoint(names)
        ):
            return "tool"
        if not vocabulary.byproducts.isdisjoint(names) or (
            term.phrase in vocabulary.adjectives and not self._is_food(end)
        ):
            return "result"
        return None

    def find_usage(self, index: int) -> Usage:
        start, end = self._offsets[index : index + 2]
        vocabulary = self._vocabulary
        if self.is_coating_verb(index):
            return Usage.COATING
        phrase_start = self._find_phrase_start(start)
        modifiers = self._words[phrase_start:start]
        leading_word = self._get_word(phrase_start - 1)
        if not vocabulary.new_food_modifiers.isdisjoint(modifiers):
            return Usage.NEW
        if self._terms[index].phrase == "crust" and leading_word not in ("into", "in") and self._is_surface(start):
            return Usage.FORMED
        if leading_word in vocabulary.definite_determiners:
            return Usage.ADDED if self._get_word(phrase_start - 2) in vocabulary.introducers else Usage.PLAIN
        earlier_words = self._words[max(start - MAX_VERB_DISTANCE, 0) : start]
        if leading_word in vocabulary.introducers:
            return Usage.INTRODUCED if vocabulary.coating_verbs.isdisjoint(earlier_words) else Usage.COATING
        if (
            self._get_word(end) in vocabulary.forming_verbs
            or not vocabulary.forming_verbs.isdisjoint(modifiers)
            or (leading_word == "into" and not vocabulary.shaping_verbs.isdisjoint(earlier_words))
        ):
            return Usage.FORMED
        is_indefinite = not vocabulary.indefinite_determiners.isdisjoint(modifiers)
        return Usage.INTRODUCED if is_indefinite else Usage.PLAIN

    def is_coating_verb(self, index: int) -> bool:
        """Return whether the term starts with a word that applies its food: "buttered", or "butter" as a verb."""
        start = self._offsets[index]
        word = self._get_word(start)
        if word not in self._vocabulary.coating_foods:
            return False
        if word.endswith(("ed", "ing")):
            return True
        if self._get_word(start - 1) in _CONJUNCTIONS and self._is_food(start - 2):
            return self._is_object(start + 1)  # "sugar and flour" is a list, unlike "grease and flour"
        return self._is_verb_position(start) and self._get_word(start - 1) != "to"

    def ends_clause_after(self, index: int, prefixes: frozenset[str]) -> bool:
        """Return whether the term follows one of `prefixes` and modifies no noun, as "white" in "a glass of white"."""
        start, end = self._offsets[index : index + 2]
        word = self._get_word(start - 1)
        next_word = self._get_word(end)
        return not prefixes.isdisjoint([word, f"{self._get_word(start - 2)} {word}"]) and (
            self._is_punctuation(end)
            or next_word in self._vocabulary.boundaries
            or next_word in self._vocabulary.introducers
        )

    def _is_surface(self, start: int) -> bool:
        """Match the crust at `start` in "until it develops a nice crust", but not in "pour into a crisp crust"."""
        nearby_words = self._words[max(start - MAX_MODIFIER_WORDS, 0) : start + 3]
        return "a" in nearby_words and not self._vocabulary.surface_words.isdisjoint(nearby_words)

    def _get_word(self, offset: int) -> str:
        return self._words[offset] if 0 <= offset < len(self._words) else ""

    def _get_term(self, offset: int) -> Term:
        return self._word_terms[offset] if 0 <= offset < len(self._words) else EMPTY_TERM

    def _is_food(self, offset: int) -> bool:
        food = self._get_term(offset).food
        return bool(food) and not self._foods.by_name[food].is_generic

    def _is_punctuation(self, offset: int) -> bool:
        """Return whether `offset` is at a punctuation mark or outside the sentence."""
        return not self._get_word(offset) or self._get_term(offset).kind is TermKind.PUNCTUATION

    def _is_object(self, offset: int) -> bool:
        word = self._get_word(offset)
        vocabulary = self._vocabulary
        return (
            word in vocabulary.definite_determiners
            or word in vocabulary.indefinite_determiners
            or word in vocabulary.pronouns
        )

    def _is_verb_position(self, start: int) -> bool:
        word = self._get_word(start - 1)
        return (
            self._is_punctuation(start - 1)
            or word in _CONJUNCTIONS
            or word in self._vocabulary.verb_prefixes
            or (word.endswith("ly") and not self._is_food(start - 1))
        )

    def _is_verb(self, phrase: str, start: int, end: int) -> bool:
        vocabulary = self._vocabulary
        if not (phrase in vocabulary.verbs or phrase in vocabulary.ambiguous_verbs):
            return False
        if phrase in vocabulary.cutting_verbs and self._is_before_other_verb(end):
            return True
        if not self._is_verb_position(start):
            # A comma is often omitted: "in a dry pan toast the walnuts".
            follows_tool = self._get_term(start - 1).kind is TermKind.TOOL
            return phrase in vocabulary.verbs and follows_tool and (self._is_food(end) or self._is_object(end))
        earlier_offsets = range(max(start - MAX_VERB_DISTANCE, 0), start)
        earlier_words = self._words[earlier_offsets.start : start]
        if self._is_object(end) and not (
            self._get_word(start - 1) in _CONJUNCTIONS and self._get_word(end) in _ADVERBIAL_DETERMINERS
        ):
            return True
        if phrase in vocabulary.cutting_verbs and self._get_word(start - 1) in _CONJUNCTIONS:
            return (
                vocabulary.clause_starters.isdisjoint(earlier_words)
                and "with" not in self._words[max(earlier_offsets.start, 1) : start]
            )
        if phrase in vocabulary.verbs:  # "toast" is a noun in "top with eggs and toast"
            is_list_item = self._get_word(start - 1) in _CONJUNCTIONS and self._is_food(start - 2)
            return not (is_list_item and self._is_punctuation(end) and "with" in earlier_words)
        may_be_list_item = self._get_word(start - 1) in _CONJUNCTIONS and any(map(self._is_food, earlier_offsets))
        has_object = self._is_food(end) and self._get_term(end).kind is TermKind.FOOD  # not "fish steaks"
        return not may_be_list_item and (has_object or self._get_word(end) in vocabulary.particles)

    def _is_before_other_verb(self, end: int) -> bool:
        """Match the "mince" of "mince and mash the garlic", but not that of "brown the mince and mash the potatoes"."""
        earlier_words = self._words[max(end - MAX_VERB_DISTANCE, 0) : end]
        return (
            self._words[end : end + 2] == ["and", "mash"]
            and self._vocabulary.clause_starters.isdisjoint(earlier_words)
            and self._vocabulary.definite_determiners.isdisjoint(earlier_words)
        )

    def _find_phrase_start(self, start: int) -> int:
        """Return the offset of the first modifier of the food at the word offset `start`."""
        vocabulary = self._vocabulary
        offset = start
        while offset > start - MAX_MODIFIER_WORDS and not self._is_punctuation(offset - 1):
            word = self._words[offset - 1]
            if (
                word in vocabulary.definite_determiners
                or word in vocabulary.introducers
                or word in vocabulary.boundaries
            ):
                break
            offset -= 1
        return offset

    def _has_comparison_suffix(self, start: int, end: int) -> bool:
        """Match "a butter-like texture", but not "a cheese like cheddar" or "the fish like this"."""
        vocabulary = self._vocabulary
        word = self._get_word(end)
        if word not in vocabulary.comparison_suffixes and word not in vocabulary.comparison_nouns:
            return False
        phrase_start = self._find_phrase_start(start)
        leading_word = self._get_word(phrase_start - 1)
        is_indefinite = not vocabulary.indefinite_determiners.isdisjoint(self._words[phrase_start:start])
        if word in vocabulary.comparison_nouns:
            return is_indefinite
        return not (
            leading_word in vocabulary.definite_determiners
            or (leading_word in vocabulary.introducers and not is_indefinite)
            or self._is_object(end + 1)
            or self._is_food(end + 1)
            or self._get_word(end + 1) in ("into", "as", "like")
        )

    def _has_comparison_prefix(self, start: int) -> bool:
        vocabulary = self._vocabulary
        for end in range(start, max(start - MAX_MODIFIER_WORDS, 0), -1):
            word = self._words[end - 1]
            bigram = f"{self._get_word(end - 2)} {word}"
            if not vocabulary.comparison_prefixes.isdisjoint([word, bigram, f"{self._get_word(end - 3)} {bigram}"]):
                return True
            if (
                self._is_punctuation(end - 1)
                or word in vocabulary.boundaries
                or word in vocabulary.clause_starters
                or word in vocabulary.definite_determiners
                or (word in vocabulary.introducers and word != "or")
            ):
                break
        return False

    @cached_property
    def _suggestion_offsets(self) -> set[int]:
        """The word offsets inside serving suggestions. The chicken of "serve the chicken with rice" is outside."""
        vocabulary = self._vocabulary
        offsets: set[int] = set()
        has_serving_verb = False
        is_suggestion = False
        suggestion_start = 0
        for offset, (previous_word, word) in enumerate(pairwise(["", *self._words])):
            if not is_suggestion:
                suggestion_start = offset
            if is_suggestion and self._is_topping_phrase(offset):
                offsets.difference_update(range(suggestion_start, offset))
                has_serving_verb = False
                is_suggestion = False
            elif word in vocabulary.serving_verbs:
                # "To serve, baste with butter" is an instruction.
                is_infinitive = previous_word == "to" or self._is_punctuation(offset + 1)
                has_serving_verb = not is_infinitive or self._get_word(offset + 1) in vocabulary.serving_prepositions
            elif (
                (has_serving_verb and word in vocabulary.serving_prepositions)
                or f"{previous_word} {word}" in vocabulary.serving_phrases
                or f"{self._get_word(offset - 2)} {previous_word} {word}" in vocabulary.serving_phrases
                or (previous_word in vocabulary.serving_roles and self._is_role_preposition(offset))
            ):
                is_suggestion = True
            elif (has_serving_verb or is_suggestion) and self._ends_suggestion(offset, is_suggestion):
                has_serving_verb = False
                is_suggestion = False
            elif is_suggestion:
                offsets.add(offset)
        return offsets

    def _is_topping_phrase(self, offset: int) -> bool:
        """Return whether "on top" or "stirred through" starts at `offset`."""
        word, next_word = self._words[offset], self._get_word(offset + 1)
        return f"{word} {next_word}" in self._vocabulary.topping_phrases or (
            word in self._vocabulary.topping_participles and next_word in self._vocabulary.topping_particles
        )

    def _is_role_preposition(self, offset: int) -> bool:
        """Match the "for" of "as a dip for crackers"."""
        earlier_words = self._words[max(offset - MAX_MODIFIER_WORDS, 0) : offset]
        return self._words[offset] in ("for", "to") and "as" in earlier_words

    def _ends_suggestion(self, offset: int, is_after_preposition: bool) -> bool:
        """Return whether the word at `offset`, which follows a serving verb, may start another instruction."""
        vocabulary = self._vocabulary
        word = self._words[offset]
        follows_conjunction = self._get_word(offset - 1) in ("and", ",")
        if word in vocabulary.cooking_adjectives and self._get_word(offset - 1) in ("with", "to", "alongside", "for"):
            return False
        if word in _SENTENCE_TERMINATORS or word in vocabulary.clause_starters or word in vocabulary.coating_verbs:
            return True
        if is_after_preposition:
            return follows_conjunction and word not in _CONJUNCTIONS and self._get_word(offset + 1) in ("the", "with")
        is_participle = word.endswith(("ed", "ing")) and self._get_word(offset + 1) in vocabulary.serving_prepositions
        return (follows_conjunction or is_participle) and not (
            word in vocabulary.serving_states or self._get_term(offset).kind is TermKind.FOOD
        )
