"""The names of allergens, diets and nutrients, and bounds on nutrient amounts."""

import re
from difflib import get_close_matches
from typing import Annotated, Literal, NamedTuple, get_args

from pydantic import AfterValidator, BeforeValidator, Field

AllergenName = Literal[
    "gluten", "wheat", "milk", "egg", "fish", "crustacean", "mollusc", "peanut", "tree_nut", "soy", "sesame",
    "celery", "mustard", "lupin", "sulphite",
]  # fmt: skip
DietName = Literal["vegetarian", "vegan", "pescatarian", "halal", "kosher"]
Nutrient = Literal[
    "calories_kcal", "protein_g", "fat_g", "saturated_fat_g", "carbohydrate_g", "sugar_g", "fibre_g", "sodium_mg"
]
ALLERGENS: tuple[AllergenName, ...] = get_args(AllergenName)
DIETS: tuple[DietName, ...] = get_args(DietName)
NUTRIENTS: tuple[Nutrient, ...] = get_args(Nutrient)

_ALLERGEN_SUGGESTIONS = {
    "dairy": ["milk"],
    "lactose": ["milk"],
    "nut": ["tree_nut", "peanut"],
    "shellfish": ["crustacean", "mollusc"],
    "seafood": ["fish", "crustacean", "mollusc"],
}
_BOUND_PATTERN = rf"^({'|'.join(NUTRIENTS)})(<=|>=)([0-9]{{1,7}}(?:\.[0-9]{{1,6}})?)$"


def _build_name_validator(kind: str, names: tuple[str, ...], hint: str) -> BeforeValidator:
    """Accept any of `names`, ignoring case, separators and a plural. The error suggests similar names."""

    def validate_name(value: object) -> str:
        name = re.sub("[ -]", "_", str(value)[:40].strip().lower()).removesuffix("s")
        if name in names:
            return name
        suggestions = [
            candidate for candidate in _ALLERGEN_SUGGESTIONS.get(name, []) if candidate in names
        ] or get_close_matches(name, names)
        suggestion_text = f" Did you mean {' or '.join(suggestions)}?" if suggestions else ""
        raise ValueError(
            f"{str(value)[:40]!r} is not {kind}.{suggestion_text} The choices are {', '.join(names)}. {hint}"
        )

    return BeforeValidator(validate_name)


class NutrientBound(NamedTuple):
    nutrient: str
    is_upper_bound: bool
    amount: float

    @classmethod
    def parse(cls, text: str) -> NutrientBound:
        if match := re.fullmatch(_BOUND_PATTERN, text):
            return cls(match[1], match[2] == "<=", float(match[3]))
        raise ValueError(f"must look like calories_kcal<=600 or protein_g>=20, with one of {', '.join(NUTRIENTS)}")


def _normalize_bound(text: str) -> str:
    NutrientBound.parse(text := text.replace(" ", ""))
    return text


def _deduplicate(names: list[str]) -> list[str]:
    return list(dict.fromkeys(names))


Deduplicate = AfterValidator(_deduplicate)
Allergen = Annotated[AllergenName, _build_name_validator("an allergen", ALLERGENS, "A user can `avoid` any other food")]
Diet = Annotated[DietName, _build_name_validator("a diet", DIETS, "Gluten-free and the like are `allergens`")]
Allergens = Annotated[list[Allergen], Field(max_length=100), Deduplicate]
Diets = Annotated[list[Diet], Field(max_length=100), Deduplicate]
BoundText = Annotated[
    str, Field(max_length=64, json_schema_extra={"pattern": _BOUND_PATTERN}), AfterValidator(_normalize_bound)
]
NutrientBounds = Annotated[list[BoundText], Field(max_length=32), Deduplicate]

DismissalReason = Literal[
    "serving_suggestion", "tool", "comparison", "verb", "result", "reference", "negation", "claim", "legend", "url",
    "attribution", "comment", "category", "other_meaning", "review",
]  # fmt: skip
FindingKind = Literal["food", "warning", "denial", "label", "code", "declaration"]
RecipeWarningCode = Literal[
    "unread_codes", "unknown_allergen", "unknown_food", "menu_description", "review_overruled", "text_too_long"
]
