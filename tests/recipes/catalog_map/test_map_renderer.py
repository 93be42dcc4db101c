"""Tests the layout and rendering of the catalog map."""

from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from plateclick_common.messages.embedding import VECTOR_DTYPE
from plateclick_recipes.catalog_map import renderer
from plateclick_recipes.catalog_map.layout import compute_layout
from plateclick_recipes.catalog_map.renderer import TILE_GAP, TILE_SIZE, MapRecipe, render_map
from tests.support.samples import create_photo

CLUSTER_COLORS = [(255, 0, 0), (0, 255, 0), (0, 0, 255)]


def create_vector(cluster, seed):
    return (np.eye(16)[cluster] + np.random.default_rng(seed).normal(0, 0.05, 16)).astype(VECTOR_DTYPE)


def create_recipes(count):
    """Return recipes in three clusters. Every second one has a photo vector, which is far from the text vectors."""
    return [
        MapRecipe(
            id=str(index),
            title=f"Dish {index}",
            text_vector=create_vector(index % 3, index).tobytes(),
            photo_vector=(create_vector(index % 3, index + count) + 2).tobytes() if index % 2 else None,
        )
        for index in range(count)
    ]


def create_thumbnail(recipe):
    return create_photo(CLUSTER_COLORS[int(recipe.id) % 3])


def read_tile_clusters(jpeg):
    """Return the cluster of each (row, column) that shows a thumbnail, from the color of its center pixel."""
    centers = slice(TILE_SIZE // 2, None, TILE_SIZE + TILE_GAP)
    pixels = np.asarray(Image.open(BytesIO(jpeg)), int)[centers, centers]
    return {cell: pixels[cell].argmax() for cell in np.ndindex(pixels.shape[:2]) if np.ptp(pixels[cell]) > 200}


def test_similar_recipes_are_adjacent_with_or_without_photo_vectors():
    clusters = read_tile_clusters(render_map(create_recipes(90), create_thumbnail))
    neighbor_matches = [
        clusters[row, column + 1] == cluster
        for (row, column), cluster in clusters.items()
        if (row, column + 1) in clusters
    ]
    assert len(clusters) == 90
    assert np.mean(neighbor_matches) > 0.85


@pytest.mark.parametrize("count", [0, 1, 2, 4, 5, 6])
def test_every_recipe_of_a_small_catalog_is_rendered(count):
    assert len(read_tile_clusters(render_map(create_recipes(count), create_thumbnail))) == count


@pytest.mark.filterwarnings("error")
def test_identical_features_get_distinct_cells():
    layout = compute_layout(np.zeros((12, 8), np.float32))
    assert len(set(layout.cells)) == 12
    assert all(column < layout.column_count and row < layout.row_count for column, row in layout.cells)


def test_large_catalog_is_sampled_deterministically(monkeypatch):
    monkeypatch.setattr(renderer, "MAX_RECIPES", 12)
    recipes = create_recipes(500)
    requested_recipes = []
    jpeg = render_map(recipes, lambda recipe: requested_recipes.append(recipe) or create_thumbnail(recipe))
    assert len(requested_recipes) == len(read_tile_clusters(jpeg)) == 12
    assert render_map(recipes, create_thumbnail) == jpeg


@pytest.mark.parametrize("title", ["Crème brûlée", "x" * 500, "麻婆豆腐 🌶\n\t"])
@pytest.mark.parametrize("thumbnail", [None, b"not a photo", create_photo()[:300]])
def test_recipe_without_a_valid_thumbnail_shows_its_title(title, thumbnail):
    blank_jpeg, titled_jpeg = (
        render_map([MapRecipe("a", text, create_vector(0, 0).tobytes())], lambda _: thumbnail) for text in (" ", title)
    )
    assert titled_jpeg != blank_jpeg
