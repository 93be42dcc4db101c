"""Recipes and the catalog's status."""

import json
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, JsonValue, PlainSerializer, StringConstraints

from plateclick_client.schemas.allergen_codes import AllergenCodes
from plateclick_client.schemas.base import Id, Label, PaginationParams, RejectNul, RequestModel, ResponseModel
from plateclick_client.schemas.diet import (
    AllergenName,
    Allergens,
    DietName,
    Diets,
    DismissalReason,
    FindingKind,
    RecipeWarningCode,
)

MAX_RECIPE_BATCH_SIZE = 500
MAX_METADATA_BYTES = 16_384
MAX_NOTE_COUNT = 1_000
MAX_PHOTO_BYTES = 30 * 2**20


def is_web_url(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


def _validate_web_url(url: str) -> str:
    if not is_web_url(url):
        raise ValueError("must be a URL that starts with http:// or https://")
    return url


def _reject_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("must be a number, not true or false")
    return value


def _validate_metadata_size(metadata: dict[str, JsonValue]) -> dict[str, JsonValue]:
    if len(json.dumps(metadata, allow_nan=False, ensure_ascii=False).encode()) > MAX_METADATA_BYTES:
        raise ValueError(f"is over the limit of {MAX_METADATA_BYTES:,} bytes")
    return metadata


Number = Annotated[
    float,
    BeforeValidator(_reject_boolean),
    PlainSerializer(lambda value: int(value) if value % 1 == 0 else value, int | float),
]
Title = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500), RejectNul]
Line = Annotated[str, StringConstraints(max_length=2_000), RejectNul]
Paragraph = Annotated[str, StringConstraints(max_length=20_000), RejectNul]
WebUrl = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=4_000), RejectNul, AfterValidator(_validate_web_url)
]

_EXAMPLE_RECIPE: dict[str, JsonValue] = {
    "title": "Tomato soup",
    "ingredients": ["800 g ripe tomatoes", "1 onion, chopped", "2 tbsp olive oil"],
    "course": "soup",
    "total_minutes": 35,
    "nutrition": {"calories_kcal": 120},
}


class Review(RequestModel):
    """An operator's statement of a recipe's allergens and diets. It applies even if the ingredients are incomplete."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"allergens": ["milk"], "diets": ["vegetarian"]}]})

    allergens: Allergens
    """Every allergen in the recipe."""
    diets: Diets | None = None
    """Every diet that the recipe suits. If omitted, diets are derived from the ingredients."""
    free_from: list[Label] = Field(default=[], max_length=100, exclude_if=lambda names: not names)
    """Foods or families that the recipe does not have. It is then shown to users who avoid only these."""
    standard: Literal["eu"] | None = Field(default=None, exclude_if=lambda standard: standard is None)
    """`eu` if `allergens` follows the European list, whose tree nuts do not include pine nuts and chestnuts."""


class RecipeFields(RequestModel):
    """The fields of a recipe that the caller provides, apart from its id and photo."""

    title: Title
    description: Paragraph | None = None
    """Menu or teaser text."""
    ingredients: list[Line] = Field(default=[], max_length=300)
    """The ingredient lines, as written."""
    instructions: list[Paragraph] = Field(default=[], max_length=300)
    """The steps of the method. The foods that they add count for allergens, diets and avoid lists."""
    notes: list[Paragraph] = Field(default=[], max_length=MAX_NOTE_COUNT)
    """Any other text from the source, such as `Traces: fish`. Hidden from user tokens. If omitted, they are kept."""
    sub_recipes: list[Line] = Field(default=[], max_length=100)
    """The id or title of each recipe in the catalog that is an ingredient of this one. If omitted, they are kept."""
    price: Annotated[Number, Field(ge=0, le=10**9)] | None = None
    """In the tenant's currency."""
    course: Label | None = None
    cuisine: Label | None = None
    tags: list[Label] = Field(default=[], max_length=200)
    menus: list[Label] = Field(default=[], max_length=1_000)
    """The menus on which the recipe is served."""
    total_minutes: Annotated[Number, Field(ge=0, le=10**7)] | None = None
    servings: Annotated[Number, Field(gt=0, le=10**7)] | None = None
    nutrition: dict[Label, Annotated[float, Field(ge=0)] | None] = Field(default={}, max_length=200)
    """Per serving, with the unit in each key: `calories_kcal`, `protein_g`, `sodium_mg`. Null is unknown."""
    source_url: Line | None = None
    credit: Line | None = None
    metadata: Annotated[dict[str, JsonValue], AfterValidator(_validate_metadata_size)] = {}
    """The app's own data. It is not analyzed."""
    declared_allergens: Allergens = []
    """Added to the detected allergens. If omitted, the stored value is kept."""
    allergen_codes: AllergenCodes | None = None
    """What codes such as "(1,7)" mean: `eu`, `at`, `de`, `uk`, `none`, or a legend such as `1=gluten, 7=milk`.

    If omitted, the stored value is kept.
    """
    ingredients_complete: bool = True
    """False if `ingredients` is partial, such as a menu description. If omitted, the stored value is kept."""
    review: Review | None = None
    """If omitted, the stored review is kept until the title, ingredients or method change. Null removes it."""


class RecipeInput(RecipeFields):
    model_config = ConfigDict(json_schema_extra={"examples": [_EXAMPLE_RECIPE]})

    id: Id | None = None
    """Optional if the path has the id."""
    image: WebUrl | None = None
    """The URL of a photo to download. If omitted, the stored photo is kept. Null removes it."""


class IdentifiedRecipe(RecipeInput):
    model_config = ConfigDict(json_schema_extra={"examples": [{"id": "tomato-soup", **_EXAMPLE_RECIPE}]})

    id: Id


class RecipeBatch(RequestModel):
    recipes: list[IdentifiedRecipe] = Field(min_length=1, max_length=MAX_RECIPE_BATCH_SIZE)


UpsertOutcome = Literal["created", "updated", "unchanged"]


class Upserted(ResponseModel):
    id: str
    outcome: UpsertOutcome
    image_url: str


class BatchOutcome(ResponseModel):
    items: list[Upserted]
    """In the order of the request."""


class Card(ResponseModel):
    """The fields that are needed to display a recipe."""

    id: str
    title: str
    image_url: str
    """The URL of the photo, or of a drawing if there is none. It needs no authentication."""
    has_photo: bool
    course: str | None
    """The provided course, or else the derived one."""
    cuisine: str | None
    total_minutes: Number | None


PhotoFlag = Literal["no_food", "placeholder"]


class DismissedMention(ResponseModel):
    """A food that the recipe's text names, but that does not count for allergens, diets or avoid lists there."""

    field: str
    """The recipe field that has the text, such as `instructions`."""
    words: str
    """The sentence, shortened if it is long."""
    food: str
    """The canonical name of the food, the allergen or the diet."""
    reason: DismissalReason
    allergens: list[AllergenName]
    """What the food would add, with `ruled_out` and `foods`, for example if the dish is served as suggested."""
    ruled_out: list[DietName]
    foods: list[str]
    """Every food and family that the food is or may contain, to compare with a user's `avoided_foods`."""


class RecipeFinding(ResponseModel):
    """A text or a field that gives the recipe allergens, or rules out diets."""

    field: str
    words: str | None
    """The line or sentence. Null for `declared_allergens` and `review`, and for `notes` with a user token."""
    kind: FindingKind
    allergens: list[AllergenName]
    ruled_out: list[DietName]


class RecipeWarning(ResponseModel):
    """Something in the recipe that its operator should correct or confirm."""

    code: RecipeWarningCode
    field: str
    words: str | None
    """The codes, the unknown name, or the text that overruled the review. Null for `notes` with a user token."""
    restriction: str | None
    """The allergen, diet or food on which the review was overruled."""
    text: str
    """An explanation in English."""


class Recipe(RecipeFields, ResponseModel):
    model_config = ConfigDict(extra="ignore")

    id: str
    image: str | None
    """The photo URL that the caller provided, if any."""
    image_url: str
    has_photo: bool
    photo_error: str | None
    """Why `image` could not be used."""
    photo_flag: PhotoFlag | None
    """Why the photo is excluded from quizzes: it shows no food, or many different recipes share it."""
    foods: list[str]
    """The canonical names of the ingredients."""
    allergens: dict[AllergenName, list[str]]
    """Each detected allergen, with the lines, title, `field: sentence` or fields in which it was found."""
    allergens_complete: bool
    """If false, there may be other allergens, and the recipe is withheld from every user who has an allergen."""
    diets: list[DietName]
    """The diets that the recipe is known to suit."""
    ruled_out: dict[DietName, list[str]]
    """The diets that the recipe is known not to suit, with the causes."""
    findings: list[RecipeFinding]
    """The causes in `allergens` and `ruled_out`, each with its field and words."""
    dismissed_mentions: list[DismissedMention]
    """The first mention for each field, food and reason. A user token does not get those in `notes`."""
    warnings: list[RecipeWarning]
    unknown_lines: list[str]
    """The ingredient lines that could not be parsed."""
    derived_course: str | None
    """A standard course, derived from `course` or else from the title and foods."""
    traits: list[str]
    embedded: bool
    """Whether this version of the recipe has been embedded. Until then it is scored as an average recipe."""


class ExportedRecipe(RecipeFields, ResponseModel):
    model_config = ConfigDict(extra="ignore")

    id: str
    image: str | None
    """The photo URL that the caller provided, if any."""
    photo_hash: str | None
    """Recipes with the same photo have the same hash. `GET /v1/recipes/{recipe_id}/image` gives its bytes."""
    is_completeness_stated: bool = False
    """Whether the caller provided `ingredients_complete`. If not, omit that field when writing the recipe back."""


class CatalogStatus(ResponseModel):
    recipes: int
    with_photos: int
    flagged_photos: int
    """Recipes with a `photo_flag`."""
    with_unknown_lines: int
    waiting: int
    """Recipes with a pending photo download, embedding or re-analysis."""
    fetches_photos: bool
    """False if photo downloads are disabled on the server."""
    problem: str | None
    """The error that has stopped background processing, if any. It is retried automatically."""


class UnknownLine(ResponseModel):
    words: str
    """The unrecognized words. Empty for lines that name no food."""
    recipes: int
    """The number of recipes that contain them."""
    sole_cause: int
    """The number of those recipes that have no other unrecognized words."""
    example: str
    """One of the lines."""
    recipe_id: str
    """The recipe that the example is from."""


class RecipeQuery(PaginationParams):
    q: Annotated[str, Field(max_length=200), RejectNul] = ""
    """Words to match in the title, description, cuisine, tags or ingredient lines."""
    photo_failed: bool | None = None
    """Whether the recipe has a `photo_error`."""
    photo_flagged: bool | None = None
    """Whether it has a `photo_flag`."""
    has_unknown_lines: bool | None = None
