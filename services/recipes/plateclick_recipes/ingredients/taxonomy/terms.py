"""Terms: the phrases of the lexicon, each with its kind and meaning."""

from dataclasses import dataclass
from enum import StrEnum


class TermKind(StrEnum):
    """The role of a phrase in an ingredient line. The values of WORD_LIST_KINDS are public keys of `[words]`."""

    FOOD = "food"
    PART = "part"  # "breast", or a brand: it has a meaning only near certain foods
    QUALIFIER = "qualifier"  # "vegan"
    NUMBER = "number"
    UNKNOWN = "unknown"

    STOP_WORD = "harmless"  # "fresh"
    PREPARATION = "preparations"  # "diced"
    COMPARISON = "comparisons"  # "walnut-sized"
    DEFAULT_VARIANT = "ordinary"  # "regular"
    SERVING_SUGGESTION = "servings"  # "to garnish"
    MEASURE = "measures"  # "cup"
    TOOL = "tools"  # "wok"
    SECTION_NAME = "purposes"  # "assembly"
    CONNECTIVE = "joins"  # "and", "with"
    ALTERNATIVE = "alternatives"  # "or"
    PUNCTUATION = "pauses"
    EXAMPLE = "examples"  # "such as"
    PREFERENCE = "wishes"  # "preferably"
    CONDITION = "conditions"  # "if"
    NEGATION = "negations"  # "without"
    REMOVAL = "removals"  # "discarded"
    PURPOSE = "headings"  # "for the", "to thicken"; at the start of a line it begins a heading
    EQUIPMENT_NOTE = "remarks"  # "special equipment", "available at"
    NOTE = "notes"  # "cook's note"


WORD_LIST_KINDS = tuple(
    kind
    for kind in TermKind
    if kind not in (TermKind.FOOD, TermKind.PART, TermKind.QUALIFIER, TermKind.NUMBER, TermKind.UNKNOWN)
)
MODIFIER_KINDS = frozenset(
    {
        TermKind.STOP_WORD,
        TermKind.PREPARATION,
        TermKind.REMOVAL,
        TermKind.COMPARISON,
        TermKind.DEFAULT_VARIANT,
        TermKind.SERVING_SUGGESTION,
    }
)
"""The kinds that describe a food without changing which food it is."""


@dataclass(frozen=True)
class Qualifier:
    """The meaning of a word such as "vegan" or "gluten-free"."""

    name: str
    excluded_families: frozenset[str]
    residual_families: frozenset[str]
    """The excluded families whose own allergens may remain, as wheat does in gluten-free wheat starch."""
    substitutes: tuple[tuple[str, tuple[str, ...]], ...]
    """Each family that has imitations under this qualifier, with the foods that they are usually made of."""


@dataclass(slots=True)  # never modified; not frozen, because that makes loading the taxonomy 25% slower
class Term:
    """A phrase and its meaning.

    A part ("breast") is ignored after a food in `parent_foods`, or in one clause with a food in `clause_parent_foods`.
    Elsewhere it means `food`, or is unknown if `food` is empty.
    """

    phrase: str
    kind: TermKind
    food: str = ""
    qualifier: Qualifier | None = None
    parent_foods: frozenset[str] = frozenset()
    clause_parent_foods: frozenset[str] = frozenset()

    def describe_meaning(self) -> str:
        return f"the food {self.food!r}" if self.food else f"a term of kind {self.kind.value!r}"


EMPTY_TERM = Term("", TermKind.STOP_WORD)
"""Replaces a term that the parser discards, so that the other terms keep their indexes."""
