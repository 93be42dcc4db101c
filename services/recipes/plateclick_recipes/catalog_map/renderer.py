"""Renders recipes as a JPEG grid of photo tiles."""

import textwrap
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from plateclick_common.messages.embedding import VECTOR_DTYPE
from plateclick_common.vectors import l2_normalize
from plateclick_recipes.catalog_map.layout import Floats, compute_layout

MAX_RECIPES = 400
TILE_SIZE = 96
TILE_GAP = 2
BACKGROUND_COLOR = "#ffffff"
TEXT_TILE_COLOR = "#f3ece2"
TEXT_COLOR = "#3b3128"


@dataclass(frozen=True)
class MapRecipe:
    id: str
    title: str
    text_vector: bytes
    photo_vector: bytes | None = None


def render_map(recipes: Sequence[MapRecipe], find_thumbnail: Callable[[MapRecipe], bytes | None]) -> bytes:
    """Return a JPEG of `recipes`, or of a deterministic sample of MAX_RECIPES of them.

    A recipe for which `find_thumbnail` returns no valid image shows its title. This takes seconds of CPU time, so call
    it outside the event loop.
    """
    if not recipes:
        return _encode_jpeg(_render_text_tile("No dishes yet"))
    sample = [recipes[index] for index in np.random.default_rng(0).permutation(len(recipes))[:MAX_RECIPES].tolist()]
    layout = compute_layout(_build_features(sample))
    stride = TILE_SIZE + TILE_GAP
    image_size = layout.column_count * stride + TILE_GAP, layout.row_count * stride + TILE_GAP
    image = Image.new("RGB", image_size, BACKGROUND_COLOR)
    for recipe, (column, row) in zip(sample, layout.cells, strict=True):
        tile = _render_tile(recipe.title, find_thumbnail(recipe))
        image.paste(tile, (TILE_GAP + column * stride, TILE_GAP + row * stride))
    return _encode_jpeg(image)


def _build_features(recipes: Sequence[MapRecipe]) -> Floats:
    """Sum the text and photo vectors. Each modality is centered separately, or recipes with photos would cluster."""
    features = _center_and_normalize([recipe.text_vector for recipe in recipes])
    if photo_vectors := {index: recipe.photo_vector for index, recipe in enumerate(recipes) if recipe.photo_vector}:
        features[list(photo_vectors)] += _center_and_normalize(list(photo_vectors.values()))
    return l2_normalize(features)


def _center_and_normalize(serialized_vectors: Sequence[bytes]) -> Floats:
    vectors = np.array([np.frombuffer(vector, VECTOR_DTYPE) for vector in serialized_vectors], np.float32)
    return l2_normalize(vectors - vectors.mean(axis=0))


def _render_tile(title: str, thumbnail: bytes | None) -> Image.Image:
    if thumbnail:
        with suppress(OSError), Image.open(BytesIO(thumbnail)) as image:
            image.draft(None, (TILE_SIZE, TILE_SIZE))
            return ImageOps.fit(image.convert("RGB"), (TILE_SIZE, TILE_SIZE))
    return _render_text_tile(title)


def _render_text_tile(text: str) -> Image.Image:
    # Pillow's default font has no accented letters.
    characters = [
        character for character in unicodedata.normalize("NFKD", text) if not unicodedata.combining(character)
    ]
    wrapped_text = textwrap.fill("".join(characters), width=13, max_lines=5, placeholder="...")
    tile = Image.new("RGB", (TILE_SIZE, TILE_SIZE), TEXT_TILE_COLOR)
    center = TILE_SIZE / 2, TILE_SIZE / 2
    font = ImageFont.load_default(13)
    ImageDraw.Draw(tile).multiline_text(center, wrapped_text, TEXT_COLOR, font, anchor="mm", spacing=2, align="center")
    return tile


def _encode_jpeg(image: Image.Image) -> bytes:
    buffer = BytesIO()
    image.save(buffer, "JPEG", quality=85)
    return buffer.getvalue()
