"""The schema of a taxonomy file, built-in or an operator's. A field's alias is its public TOML key."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from plateclick_client.schemas.diet import ALLERGENS, DIETS, AllergenName, DietName
from plateclick_recipes.ingredients.taxonomy.terms import WORD_LIST_KINDS, TermKind

ROOT_FOOD = "food"
"""The parent of foods that have no other. In a rule, it matches any food."""


class InvalidTaxonomyError(ValueError):
    def __init__(self, path: Path, entry_name: str, reason: str) -> None:
        super().__init__(f"{path}: {entry_name}: {reason}")


def split_names(text: str) -> list[str]:
    """Split `text` at commas and line breaks."""
    return [name for item in text.replace("\n", ",").split(",") if (name := item.strip())]


def _split_if_string(value: Any) -> Any:
    return split_names(value) if isinstance(value, str) else value


def _expand_names_shorthand(value: Any) -> Any:
    return {"names": value} if isinstance(value, str | list) else value


def _build_choice_validator(choices: Sequence[str], description: str) -> BeforeValidator:
    def validate_choice(value: object) -> object:
        if value not in choices:
            raise ValueError(f"unknown {description} {value!r}; expected one of {', '.join(choices)}")
        return value

    return BeforeValidator(validate_choice)


type _CommaSeparated[Item] = Annotated[tuple[Item, ...], BeforeValidator(_split_if_string)]
_Names = _CommaSeparated[str]
_WordSet = Annotated[frozenset[str], BeforeValidator(_split_if_string)]
_Allergen = Annotated[AllergenName, _build_choice_validator(ALLERGENS, "allergen")]
_Diet = Annotated[DietName, _build_choice_validator(DIETS, "diet")]
_Restriction = Annotated[str, _build_choice_validator(ALLERGENS + DIETS, "allergen or diet")]
_WordListKind = Annotated[TermKind, _build_choice_validator(WORD_LIST_KINDS, "word list")]


class _TomlTable(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class FoodEntry(_TomlTable):
    names: _Names = ()
    extra_parents: _Names = Field((), alias="is")
    components: _Names = Field((), alias="has")
    optional_components: _Names = Field((), alias="may")
    allergens: _CommaSeparated[_Allergen] = ()
    ruled_out_diets: _CommaSeparated[_Diet] = Field((), alias="rules_out")
    waived_restrictions: _CommaSeparated[_Restriction] = Field((), alias="despite")
    """Allergens and diets of a food inside this entry's names that do not apply to this entry."""
    is_staple: bool = Field(False, alias="staple")
    is_generic: bool = Field(False, alias="vague")


class QualifierEntry(_TomlTable):
    names: _Names = ()
    excluded_families: _Names = Field((), alias="removes")
    residual_families: _Names = Field((), alias="keeps")
    substitutes: dict[str, _Names] = Field({}, alias="instead")


class PartsEntry(_TomlTable):
    words: _Names
    parent_foods: _Names = Field(alias="of")
    requires_same_clause: bool = Field(False, alias="beside")


class CompoundEntry(_TomlTable):
    modifier_families: _Names = Field(alias="first")
    head_words: _Names = Field(alias="then")
    meaning: str = Field("", alias="means")


class ImplicationEntry(_TomlTable):
    words: _WordSet
    implied_foods: _Names = Field(alias="means")
    explaining_families: _WordSet = Field(alias="unless")
    required_prefixes: _WordSet = Field(frozenset(), alias="after")


class ProseVocabulary(_TomlTable):
    """The word lists for running text, which `data/words/method.toml` describes."""

    definite_determiners: _WordSet = frozenset()
    indefinite_determiners: _WordSet = frozenset()
    pronouns: _WordSet = frozenset()
    introducers: _WordSet = frozenset()
    new_food_modifiers: _WordSet = frozenset()
    boundaries: _WordSet = frozenset()
    verb_prefixes: _WordSet = frozenset()
    verbs: _WordSet = frozenset()
    ambiguous_verbs: _WordSet = frozenset()
    cutting_verbs: _WordSet = frozenset()
    particles: _WordSet = frozenset()
    coating_foods: _WordSet = frozenset()
    coating_verbs: _WordSet = frozenset()
    serving_verbs: _WordSet = frozenset()
    serving_phrases: _WordSet = frozenset()
    serving_roles: _WordSet = frozenset()
    topping_phrases: _WordSet = frozenset()
    topping_participles: _WordSet = frozenset()
    topping_particles: _WordSet = frozenset()
    cooking_adjectives: _WordSet = frozenset()
    serving_states: _WordSet = frozenset()
    serving_prepositions: _WordSet = frozenset()
    clause_starters: _WordSet = frozenset()
    comparison_nouns: _WordSet = frozenset()
    comparison_prefixes: _WordSet = frozenset()
    comparison_suffixes: _WordSet = frozenset()
    utensils: _WordSet = frozenset()
    containers: _WordSet = frozenset()
    tools: _WordSet = frozenset()
    portions: _WordSet = frozenset()
    adjectives: _WordSet = frozenset()
    byproducts: _WordSet = frozenset()
    surface_words: _WordSet = frozenset()
    forming_verbs: _WordSet = frozenset()
    shaping_verbs: _WordSet = frozenset()
    cooking_liquids: _WordSet = frozenset()
    poaching_verbs: _WordSet = frozenset()
    pouring_verbs: _WordSet = frozenset()
    shapes: _WordSet = frozenset()
    results: dict[str, _Names] = {}
    implications: list[ImplicationEntry] = []

    @cached_property
    def implications_by_word(self) -> dict[str, ImplicationEntry]:
        return {word: entry for entry in self.implications for word in entry.words}


class TaxonomyDocument(_TomlTable):
    foods: dict[str, dict[str, Annotated[FoodEntry, BeforeValidator(_expand_names_shorthand)]]] = {}
    """The entries by parent food, and then by canonical name."""
    names: dict[str, _Names] = {}
    abbreviations: dict[str, str] = Field({}, alias="short_for")
    words: dict[_WordListKind, _Names] = {}
    parts: list[PartsEntry] = []
    compounds: list[CompoundEntry] = []
    qualifiers: dict[str, QualifierEntry] = {}
    prose: ProseVocabulary | None = None


@dataclass(frozen=True)
class TaxonomyFile:
    path: Path
    content: bytes
    document: TaxonomyDocument

    @classmethod
    def from_path(cls, path: Path) -> TaxonomyFile:
        try:
            content = path.read_bytes()
            return cls(path, content, TaxonomyDocument.model_validate(tomllib.loads(content.decode("utf-8-sig"))))
        except (OSError, UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
            raise InvalidTaxonomyError(path, "not a readable TOML file in UTF-8", str(error)) from error
        except ValidationError as error:
            first_error = error.errors()[0]
            is_unknown_key = first_error["type"] == "extra_forbidden"
            reason = "unknown key" if is_unknown_key else first_error["msg"].removeprefix("Value error, ")
            # The reason quotes the invalid value, so an index into a comma-separated string is omitted.
            location = first_error["loc"][:-1] if first_error["type"] == "value_error" else first_error["loc"]
            raise InvalidTaxonomyError(path, ".".join(map(str, location)), reason) from error
