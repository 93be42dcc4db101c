"""Fitting a basis to a catalog's embeddings, and projecting them. Only the recipes service stores the embeddings."""

import asyncio
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from plateclick_common.clients.recipes import RecipesClient
from plateclick_common.messages.catalog import VectorRequest
from plateclick_common.messages.embedding import VECTOR_DTYPE
from plateclick_learner.algorithms.arrays import Floats, Rows, resize_rows, sample_evenly
from plateclick_learner.algorithms.features.basis import FeatureBasis, fit_basis
from plateclick_learner.catalog.recipe_table import RecipeTable

REFIT_FRACTION = 0.1
"""The basis is refitted once more than this fraction of the recipes, or of those with photos, is newer than it."""
REFIT_FRACTION_WHILE_EMBEDDING = 0.5
"""The same threshold while embeddings are pending."""
BLOCKING_REFIT_FRACTION = 0.5
"""Above this fraction, requests wait for the refit even if the catalog is large."""
VECTOR_BATCH_SIZE = 4_096
"""The maximum number of recipes whose embeddings are fetched at once, and to which a basis is fitted."""


@dataclass(frozen=True)
class CatalogProjection:
    """A basis and the catalog's features in it. The features are stored too, so that startup fetches no embeddings.

    Two projections are equal if they have the same basis, whichever of their features are up to date.
    """

    encoder: str
    fitted_revision: int
    """The catalog revision at which the basis was fitted."""
    basis: FeatureBasis = field(compare=False)
    features: Floats = field(compare=False)
    vector_revisions: NDArray[np.int64] = field(compare=False)
    """For each row, the revision of the embeddings that were projected."""
    has_spare_capacity: bool = field(default=False, compare=False)
    """Whether `features` is a view of a longer, zero-filled array, so that it can grow without a copy."""


def needs_refit(projection: CatalogProjection | None, recipes: RecipeTable) -> bool:
    fraction = REFIT_FRACTION_WHILE_EMBEDDING if recipes.has_pending_embeddings else REFIT_FRACTION
    return _exceeds_refit_threshold(projection, recipes, fraction)


def needs_blocking_refit(projection: CatalogProjection | None, recipes: RecipeTable) -> bool:
    """Requests wait for an encoder's first basis, and after an import if the catalog is small or mostly new."""
    if recipes.has_pending_embeddings:
        return _exceeds_refit_threshold(projection, recipes, fraction=1)
    fraction = BLOCKING_REFIT_FRACTION if len(recipes) > VECTOR_BATCH_SIZE else REFIT_FRACTION
    return _exceeds_refit_threshold(projection, recipes, fraction)


def _exceeds_refit_threshold(projection: CatalogProjection | None, recipes: RecipeTable, fraction: float) -> bool:
    is_embedded = recipes.vector_revisions > 0
    if projection is None or projection.encoder != recipes.encoder:
        return bool(is_embedded.any())
    is_newer = recipes.vector_revisions > projection.fitted_revision
    return any(
        np.count_nonzero(is_newer & mask) > fraction * np.count_nonzero(mask)
        for mask in (is_embedded, recipes.has_photo_vector)
    )


class FeatureProjector:
    """Computes the features of one RecipeTable."""

    def __init__(self, recipes_client: RecipesClient, tenant_id: str, recipes: RecipeTable) -> None:
        self._recipes_client = recipes_client
        self._tenant_id = tenant_id
        self._recipes = recipes

    async def fit_projection(self) -> CatalogProjection:
        recipes = self._recipes
        sample_rows = sample_evenly(np.flatnonzero(recipes.vector_revisions), VECTOR_BATCH_SIZE)
        photo_vectors, text_vectors = await self.fetch_embeddings(sample_rows)
        basis = await asyncio.to_thread(fit_basis, photo_vectors, text_vectors, recipes.encoder)
        empty_features = np.zeros((0, basis.kernel_axes.shape[1]), np.float32)
        projection = CatalogProjection(recipes.encoder, recipes.revision, basis, empty_features, np.zeros(0, np.int64))
        return await self.update_projection(projection)

    async def pad_projection(self, projection: CatalogProjection) -> CatalogProjection:
        """Append a row of zeros, which represents an average recipe, for each new recipe."""
        row_count = len(self._recipes)
        if len(projection.features) == row_count:
            return projection
        # Spare capacity saves copying the features after every batch of an import: 11 ms at 100,000 recipes.
        buffer = projection.features.base
        if not (projection.has_spare_capacity and buffer is not None and len(buffer) >= row_count):
            buffer = await asyncio.to_thread(resize_rows, projection.features, row_count + row_count // 4)
        vector_revisions = resize_rows(projection.vector_revisions, row_count)
        return replace(
            projection, features=buffer[:row_count], vector_revisions=vector_revisions, has_spare_capacity=True
        )

    async def update_projection(self, projection: CatalogProjection) -> CatalogProjection:
        """Project every recipe whose embeddings have changed since `projection` was computed."""
        vector_revisions = self._recipes.vector_revisions
        if np.array_equal(projection.vector_revisions, vector_revisions):
            return projection
        features = await asyncio.to_thread(resize_rows, projection.features, len(self._recipes))
        features[vector_revisions == 0] = 0
        stale_rows = self.find_stale_rows(projection)
        for start in range(0, len(stale_rows), VECTOR_BATCH_SIZE):
            rows = stale_rows[start : start + VECTOR_BATCH_SIZE]
            photo_vectors, text_vectors = await self.fetch_embeddings(rows)
            features[rows] = await asyncio.to_thread(projection.basis.project_embeddings, photo_vectors, text_vectors)
        return replace(projection, features=features, vector_revisions=vector_revisions, has_spare_capacity=False)

    def find_stale_rows(self, projection: CatalogProjection) -> Rows:
        vector_revisions = self._recipes.vector_revisions
        projected_revisions = resize_rows(projection.vector_revisions, len(vector_revisions))
        return np.flatnonzero((projected_revisions != vector_revisions) & (vector_revisions > 0))

    async def fetch_embeddings(self, rows: Rows) -> tuple[Floats, Floats]:
        """Return the photo vectors and the text vectors of `rows`."""
        request = VectorRequest(encoder=self._recipes.encoder, rows=rows.tolist())
        body = await self._recipes_client.fetch_vectors(self._tenant_id, request)
        text_vectors, photo_vectors = np.frombuffer(body, VECTOR_DTYPE).reshape(len(rows), 2, -1).swapaxes(0, 1)
        return await asyncio.to_thread(lambda: (photo_vectors.astype(np.float32), text_vectors.astype(np.float32)))
