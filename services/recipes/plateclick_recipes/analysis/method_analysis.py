"""Decides which of the foods that a recipe's method mentions are added to the dish."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from plateclick_client.schemas.diet import DismissalReason
from plateclick_recipes.analysis.evidence import ANIMAL_PRODUCT, METHOD_FIELD, Dismissal, build_excerpt
from plateclick_recipes.analysis.ingredient_index import IngredientIndex
from plateclick_recipes.analysis.statements.vocabulary import WORD_LISTS
from plateclick_recipes.ingredients import Taxonomy, tokenize
from plateclick_recipes.ingredients.parser.line_parser import ParsedLine
from plateclick_recipes.ingredients.parser.mentions import FoodMention
from plateclick_recipes.ingredients.parser.prose_context import Usage
from plateclick_recipes.ingredients.parser.prose_parser import ProseMention, parse_prose
from plateclick_recipes.ingredients.taxonomy.terms import TermKind

BATTER = "batter"
BREAD = "bread"
SEASONING = "seasoning"
SPICE = "spice"
WATER = "water"
MAX_ANALYZED_CHARACTERS = 100_000
"""Bounds the time to analyze a method to about 0.4 s. The largest valid method would take over 20 s."""
_ROLL_UP = re.compile(r"\broll (?:\w+ ){0,3}up\b", re.I)


@dataclass(frozen=True)
class MethodAnalysis:
    causes: dict[FoodMention, str]
    """Each food that the method adds, with the field's name and the first sentence that adds it."""
    dismissals: tuple[Dismissal, ...]
    """The first dismissed mention for each food and reason."""
    is_complete: bool = True
    """False if the steps beyond MAX_ANALYZED_CHARACTERS were skipped."""


def analyze_method(taxonomy: Taxonomy, title: str, steps: Sequence[str], antecedents: Antecedents) -> MethodAnalysis:
    """Analyze `steps`. A mention depends only on the text before it, so appending a step never removes a food."""
    causes: dict[FoodMention, str] = {}
    dismissals: dict[tuple[str, DismissalReason], Dismissal] = {}
    formed_phrases: set[str] = set()
    implying_words = antecedents.find_unexplained_words(title)
    has_poaching_liquid = False
    character_count = 0
    for step in steps:
        character_count += len(step)
        if character_count > MAX_ANALYZED_CHARACTERS:
            break
        for candidate in parse_prose(taxonomy, step, antecedents.redundant_foods, implying_words):
            mention = candidate.mention
            reason = candidate.dismissal_reason or antecedents.find_dismissal_reason(candidate, formed_phrases)
            if reason is None and _is_explained(taxonomy, candidate, causes):
                reason = "reference"
            if reason is None and _is_cooking_liquid(taxonomy, candidate, causes, has_poaching_liquid):
                reason = "result"
            if reason is None:
                if mention not in causes:
                    causes[mention] = f"{METHOD_FIELD}: {build_excerpt(candidate.sentence, mention.phrase)}"
                continue
            if reason == "result" and candidate.usage is Usage.FORMED:
                formed_phrases.add(mention.phrase)
            elif reason == "verb" and mention.phrase == "roll" and _ROLL_UP.search(candidate.sentence):
                formed_phrases |= {"roll", "rolls"}
            if (mention.food, reason) not in dismissals:
                dismissal = Dismissal(
                    METHOD_FIELD, build_excerpt(candidate.sentence, mention.phrase), mention.food, reason
                )
                dismissals[mention.food, reason] = dismissal
        has_poaching_liquid = has_poaching_liquid or step.lower().startswith(tuple(taxonomy.prose.poaching_verbs))
    return MethodAnalysis(causes, tuple(dismissals.values()), character_count <= MAX_ANALYZED_CHARACTERS)


def _is_explained(taxonomy: Taxonomy, candidate: ProseMention, added_foods: Iterable[FoodMention]) -> bool:
    """Match "the fillets" if another word has put a fish among the `added_foods`."""
    return bool(candidate.explaining_families) and any(
        mention.phrase != candidate.mention.phrase
        and not candidate.explaining_families.isdisjoint(taxonomy.foods.ancestors[mention.food])
        for mention in added_foods
    )


def _is_cooking_liquid(
    taxonomy: Taxonomy, candidate: ProseMention, added_foods: Iterable[FoodMention], has_poaching_liquid: bool
) -> bool:
    """Match "cook the rice in the broth" if an earlier step poaches, or water is among the `added_foods`."""
    return (
        candidate.mention.phrase in taxonomy.prose.cooking_liquids
        and candidate.usage is not Usage.NEW
        and (has_poaching_liquid or any(mention.food == WATER for mention in added_foods))
        and not any(term.food == WATER for term in candidate.sentence_terms)
        and not _is_poured(taxonomy, candidate)
    )


def _is_coating_batter(taxonomy: Taxonomy, candidate: ProseMention) -> bool:
    """Match "batter the slices", "dip in the batter" and "the tempura", but not "let batter stand"."""
    mention, terms, vocabulary = candidate.mention, candidate.sentence_terms, taxonomy.prose
    if mention.food != BATTER:
        return False
    object_words = {"and", *vocabulary.definite_determiners, *vocabulary.indefinite_determiners, *vocabulary.pronouns}
    is_verb = candidate.usage is Usage.COATING and any(
        term.phrase == BATTER and bool(next_term.food or next_term.phrase in object_words)
        for term, next_term in pairwise(terms)
    )
    return (
        is_verb
        or (mention.phrase != BATTER and mention.phrase in vocabulary.coating_foods)
        or any(term.phrase in WORD_LISTS["dipping_verbs"] for term in terms)
    )


def _is_poured(taxonomy: Taxonomy, candidate: ProseMention) -> bool:
    """Return whether a pouring verb precedes the last occurrence of the food in its sentence."""
    phrases = [term.phrase for term in reversed(candidate.sentence_terms)]
    return not taxonomy.prose.pouring_verbs.isdisjoint(phrases[phrases.index(candidate.mention.phrase) :])


class Antecedents:
    """The foods to which a mention can refer: `listed_mentions` in `lines`, and a title's or heading's `dishes`."""

    def __init__(
        self, taxonomy: Taxonomy, lines: Sequence[str], listed_mentions: list[FoodMention], dishes: list[FoodMention]
    ) -> None:
        self._taxonomy = taxonomy
        self._foods = taxonomy.foods
        self._lines = lines
        self._index = IngredientIndex(taxonomy, listed_mentions)
        self._families = self._index.families
        self._qualified_foods = {mention.food for mention in listed_mentions if mention.qualifiers}
        self._dish_families = self._foods.expand_ancestors(
            mention.food for mention in dishes if self._foods.is_prepared(mention.food)
        )
        self.redundant_foods = {mention.food for mention in listed_mentions if not mention.qualifiers}
        """The listed foods, and their families that have no restriction ("oil"). A mention of one is not recorded."""
        self.redundant_foods.update(food for food in self._families if not taxonomy.get_restrictions(food))

    @classmethod
    def from_parsed_lines(
        cls, taxonomy: Taxonomy, title_mentions: list[FoodMention], parsed_lines: list[tuple[str, ParsedLine]]
    ) -> Antecedents:
        mentions: dict[str, list[FoodMention]] = {"ingredient": [], "heading": [*title_mentions]}
        for _, parsed_line in parsed_lines:
            mentions.setdefault(parsed_line.line_type, []).extend(parsed_line.mentions)
        return cls(taxonomy, [line for line, _ in parsed_lines], mentions["ingredient"], mentions["heading"])

    def find_unexplained_words(self, title: str) -> set[str]:
        """Return the words that imply a food which the list lacks, except the "wings" of "Cauliflower wings"."""
        title_terms = self._taxonomy.lexicon.scan_tokens(tokenize(title))
        dish_names = {term.phrase.removesuffix("s") for modifier, term in pairwise(title_terms) if modifier.food}
        dish_names.update(term.phrase.rpartition(" ")[2].removesuffix("s") for term in title_terms if term.food)
        return {
            word
            for entry in self._taxonomy.prose.implications
            if entry.explaining_families.isdisjoint(self._families)
            for word in entry.words
            if word.removesuffix("s") not in dish_names
        }

    def find_dismissal_reason(self, candidate: ProseMention, formed_phrases: set[str]) -> DismissalReason | None:
        """Return why `candidate` adds no food, if so. `formed_phrases` name what earlier sentences made."""
        if candidate.usage is Usage.NEW or candidate.mention.qualifiers:
            return None
        if candidate.usage is not Usage.COATING and self._is_reference(candidate):
            return "reference"
        if candidate.mention.phrase in formed_phrases or self._is_result(candidate):
            return "result"
        return None

    def _is_reference(self, candidate: ProseMention) -> bool:
        food = candidate.mention.food
        if food in self._families or (candidate.parent_foods and self._is_part_of_other_food(candidate)):
            return True
        if candidate.usage is Usage.INTRODUCED:
            return False
        if food == SPICE and SEASONING in self._families:  # "the spice" for ras el hanout
            return True
        if self._qualified_foods & self._foods.ancestors[food]:  # "the spaghetti" for gluten-free pasta
            return True
        # "The butter" can mean the listed peanut butter, but not in "beat the butter and peanut butter".
        listed_foods = self._foods_by_head_noun.get(food)
        return listed_foods is not None and not any(
            term.food != food and term.food in listed_foods for term in candidate.sentence_terms
        )

    def _is_part_of_other_food(self, candidate: ProseMention) -> bool:
        """Match "the seeds" with a listed squash. "The ribs" or "the meat" is of a plant only if the text says so."""
        ancestors = self._foods.ancestors
        parents = candidate.parent_foods & self._families
        if not parents:
            return False
        if ANIMAL_PRODUCT not in ancestors[candidate.mention.food]:
            return candidate.usage is not Usage.INTRODUCED or candidate.mention.food in self._foods_by_head_noun
        if any(ANIMAL_PRODUCT in ancestors[parent] for parent in parents):
            return True
        terms = candidate.sentence_terms
        return any(term.phrase in ("from", "of") or term.kind is TermKind.REMOVAL for term in terms) and any(
            term.food and parents & ancestors[term.food] for term in terms
        )

    def _is_result(self, candidate: ProseMention) -> bool:
        """Return whether the recipe makes the prepared food. "Peanut sauce" is no result of a list without peanuts."""
        mention = candidate.mention
        families = self._foods.ancestors[mention.food]
        if candidate.explaining_families:  # "shape into cutlets"
            return candidate.usage is Usage.FORMED
        if not self._foods.is_prepared(mention.food) and mention.food not in self._taxonomy.prose.results:
            return False
        if mention.food in self._dish_families and candidate.usage is not Usage.COATING:
            return True
        if self._index.find_unlisted_components(mention):
            return False
        if candidate.usage is Usage.FORMED and mention.phrase in self._taxonomy.prose.shapes:
            return True
        is_coating = _is_coating_batter(self._taxonomy, candidate)
        sources = WORD_LISTS["coating_sources"] if is_coating else self._taxonomy.prose.results.get(mention.food)
        has_source = not self._families.isdisjoint(sources or ())
        if candidate.usage not in (Usage.PLAIN, Usage.FORMED):  # "stir in the mayonnaise" may mean a bought one
            return has_source and (
                mention.phrase in self._taxonomy.prose.shapes or self._index.is_made_from_list(mention.food)
            )
        # A list with flour has every component of bread, which is nevertheless usually bought.
        return has_source or (BREAD not in families and self._index.is_made_from_list(mention.food))

    @cached_property
    def _foods_by_head_noun(self) -> dict[str, set[str]]:
        """The listed foods by the food that their last word names: {"milk": {"coconut milk"}}."""
        lexicon = self._taxonomy.lexicon
        foods_by_head_noun: dict[str, set[str]] = {}
        for term in lexicon.scan_tokens(tokenize("\n".join(self._lines))):
            if term.food and (head := lexicon.terms.get(term.phrase.rpartition(" ")[2])) and head.food:
                foods_by_head_noun.setdefault(head.food, set()).add(term.food)
        return foods_by_head_noun
