"""Catalog messages between the recipes service and the learner."""

from collections.abc import Iterable, Iterator
from io import BytesIO
from typing import NamedTuple

import msgspec
from pydantic_core import from_json, to_json

from plateclick_client.schemas.recipes import Card
from plateclick_common.messages.base import InternalModel

REVIEWED_FOOD_PREFIX = "food:"
"""In `complete_categories`, before the name of a food whose absence a review states."""


def encode_labels(names: Iterable[str]) -> str:
    """Return `names` in their storage format: case-folded, with whitespace collapsed, and each between two newlines.

    `encode_labels([name]) in encode_labels(names)` tests whether `name` is one of `names`.
    """
    parts = ["", *names, ""]
    joined_parts = " ".join(parts)
    # With no whitespace to collapse, one casefold() suffices: 9 µs for a recipe's labels instead of 21 µs.
    if joined_parts.isprintable() and "  " not in joined_parts:
        return "\n".join(parts).casefold()
    return "\n".join(" ".join(name.casefold().split()) for name in parts)


def decode_labels(encoded_labels: str) -> list[str]:
    return encoded_labels.split("\n")[1:-1]


class RecipeAttributes(NamedTuple):
    """The attributes by which a recipe is filtered and displayed. Those from `menus` on are in `encode_labels` format.

    They are stored as a JSON array, so the order of the fields must not change.
    """

    id: str
    title: str
    drawing: str
    course: str | None
    cuisine: str | None
    total_minutes: float | None
    nutrition: tuple[float | None, ...]
    """Amounts in the order of NUTRIENTS, or empty if the recipe provides none."""
    menus: str
    tags: str
    courses: str
    cuisines: str
    traits: str
    foods: str
    """The canonical names of the ingredients."""
    staples: str
    """The subset of `foods` that is too common to indicate a preference."""
    families: str
    """`foods` and their ancestors in the taxonomy."""
    contains: str
    """Every food and family that the recipe may contain."""
    violated_restrictions: str
    """The recipe's allergens, and the diets that it rules out."""
    complete_categories: str
    """Which of "allergens", "diets" and "foods" are fully known, and each food that a review excludes."""

    @classmethod
    def from_json(cls, attributes_json: str) -> RecipeAttributes:
        return msgspec.json.decode(attributes_json, type=cls)

    def to_json(self) -> str:
        return to_json(self, ensure_ascii=True).decode()

    def to_card(self, origin: str, photo: str | None) -> Card:
        """Return a card whose image, under `origin`, is the photo with the digest `photo`, or else the drawing."""
        return Card(
            id=self.id,
            title=self.title,
            image_url=f"{origin}/photos/{photo}.jpg" if photo else f"{origin}/drawings/{self.drawing}.svg",
            has_photo=photo is not None,
            course=self.course,
            cuisine=self.cuisine,
            total_minutes=self.total_minutes,
        )


def parse_food_names(attributes_json: str) -> list[str]:
    """Return the `foods` of stored RecipeAttributes, which may have been written by an earlier analyzer version."""
    return decode_labels(from_json(attributes_json)[RecipeAttributes._fields.index("foods")])


class CatalogEntry[Attributes = RecipeAttributes](NamedTuple):
    """The state of one recipe. The sender's `attributes` are a msgspec.Raw, so that it need not parse stored JSON."""

    row: int
    """The recipe's index in its tenant's catalog. It starts at 0 and never changes."""
    revision: int
    deleted: bool
    """A deleted recipe keeps its row and vectors, because answers and events still refer to it."""
    photo: str | None
    photo_flagged: bool
    vector_revision: int
    """The revision at which its vectors were stored, or 0 if it has none."""
    has_photo_vector: bool
    attributes: Attributes


class CatalogChanges[Attributes = RecipeAttributes](NamedTuple):
    """A page of changed recipes, sent as JSON Lines: a header with the other fields, then one line for each entry."""

    entries: Iterator[CatalogEntry[Attributes]]
    """Parsed lazily, so that the receiver can request the next page first."""
    revision: int
    """`entries` has every requested change up to this revision."""
    has_more: bool
    encoder: str
    """The tenant's active encoder."""
    analyzer_version: str
    is_embedding: bool
    """Whether any new or edited recipe has a pending embedding."""

    def to_bytes(self) -> bytes:
        header = self._asdict()
        entries = header.pop("entries")
        return msgspec.json.Encoder().encode_lines([header, *entries])

    @staticmethod
    def from_bytes(body: bytes) -> CatalogChanges:
        lines = BytesIO(body)
        header = msgspec.json.decode(next(lines))
        decode_entry = msgspec.json.Decoder(CatalogEntry[RecipeAttributes]).decode
        # A generator, unlike `map`, runs bytecode for each entry, so a thread that consumes it can release the GIL.
        return CatalogChanges((decode_entry(line) for line in lines), **header)


class AnalyzerStatus(InternalModel):
    version: str
    is_reloadable: bool
    """Whether a custom foods file is configured, an edit to which changes `version` without a restart."""


class VectorRequest(InternalModel):
    """The response is bytes: a text vector and a photo vector for each of `rows`, with zeros for a missing one."""

    encoder: str
    rows: list[int]


class SearchRequest(InternalModel):
    text: str = ""
    photo: bytes | None = None


class SearchResponse(InternalModel):
    encoder: str
    vector: bytes | None
    """The photo's vector, or the text's vector minus that of a generic query. None if it could not be computed."""
    matching_rows: bytes = b""
    """The rows of the recipes that contain every word of the text, as int32."""
    title_matching_rows: bytes = b""
    """The rows of the recipes whose title contains every word, as int32."""


class FoodNames(InternalModel):
    """In a request, food names as a user wrote them. In a response, their canonical names, without staples."""

    names: list[str]
