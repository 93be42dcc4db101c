"""The results of reading a recipe's texts: findings, dismissals and warnings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from plateclick_client.schemas.diet import DismissalReason, FindingKind, RecipeWarningCode
from plateclick_recipes.ingredients import normalize_text
from plateclick_recipes.ingredients.parser.mentions import FoodMention
from plateclick_recipes.ingredients.taxonomy.food_graph import Composition

TITLE_FIELD = "title"
INGREDIENTS_FIELD = "ingredients"
METHOD_FIELD = "instructions"
NOTES_FIELD = "notes"
DECLARED_ALLERGENS_FIELD = "declared_allergens"
REVIEW_FIELD = "review"
MAX_EXCERPT_LENGTH = 160
ANIMAL_PRODUCT = "animal product"


class Finding(NamedTuple):
    """States that the dish has `composition`, because of `words` in the recipe's `field`."""

    field: str
    words: str
    kind: FindingKind
    composition: Composition
    mention: FoodMention | None = None
    """The food that `words` name, whose usual components a review can override."""
    is_certain: bool = True
    """If false, a review can override all of `composition`."""

    @property
    def cause(self) -> str:
        """The text by which a recipe's `allergens` and `ruled_out` refer to this finding."""
        return self.words if self.field in (TITLE_FIELD, INGREDIENTS_FIELD) else f"{self.field}: {self.words}"


class Dismissal(NamedTuple):
    """The fields of the API's DismissedMention."""

    field: str
    words: str
    food: str
    reason: DismissalReason


class AnalysisWarning(NamedTuple):
    """The fields of the API's RecipeWarning, except its text."""

    code: RecipeWarningCode
    field: str
    words: str
    restriction: str | None = None


@dataclass
class TextEvidence:
    """What a recipe's texts add to the foods of its title, ingredient lines and method."""

    findings: list[Finding] = field(default_factory=list)
    dismissals: list[Dismissal] = field(default_factory=list)
    warnings: list[AnalysisWarning] = field(default_factory=list)
    is_complete: bool = True
    """False if a text may state an allergen that was not understood. A review does not change that."""
    unknown_lines: list[str] = field(default_factory=list)
    """The cause of each note that is an ingredient line with unknown words."""
    cleaned_texts: dict[str, str] = field(default_factory=dict)
    """Each title or line that has claims or codes, with the text in which to look for its foods."""


_normalize_cached = lru_cache(1)(normalize_text)
"""A long sentence can have thousands of mentions, each with an excerpt."""


def build_excerpt(sentence: str, phrase: str) -> str:
    """Return `sentence`, or about MAX_EXCERPT_LENGTH characters of it around the normalized `phrase`."""
    sentence = sentence.strip()
    if len(sentence) <= MAX_EXCERPT_LENGTH:
        return sentence
    phrase_offset = _normalize_cached(sentence).find(phrase.partition(" ")[0])
    start = max(min(phrase_offset - MAX_EXCERPT_LENGTH // 2, len(sentence) - MAX_EXCERPT_LENGTH), 0)
    end = start + MAX_EXCERPT_LENGTH
    return f"{'…' if start else ''}{sentence[start:end]}{'…' if end < len(sentence) else ''}"


def split_cause(fields: Mapping[str, Any], cause: str) -> tuple[str, str]:
    """Return the field and the words that `cause` refers to in the recipe with `fields`."""
    if cause == fields[TITLE_FIELD]:
        return TITLE_FIELD, cause
    field_name, _, words = cause.partition(": ")
    if field_name not in fields or cause in fields.get(INGREDIENTS_FIELD, ()):
        return INGREDIENTS_FIELD, cause
    return field_name, words
