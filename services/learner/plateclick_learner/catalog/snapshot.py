"""One tenant's catalog and models at one version, with a cache of the values derived from them."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from plateclick_client.schemas.quizzes import EngineName
from plateclick_common.revisions import CatalogVersion
from plateclick_learner.algorithms.arrays import Floats, Mask
from plateclick_learner.algorithms.features.ingredients import build_ingredient_features
from plateclick_learner.algorithms.quiz.adaptive import AdaptiveEngine, Prior
from plateclick_learner.algorithms.quiz.base import QuizEngine
from plateclick_learner.algorithms.quiz.plateclick import PlateClickEngine
from plateclick_learner.algorithms.quiz.population import PopulationModel, build_prior
from plateclick_learner.algorithms.ranking.blend import BlendScorer
from plateclick_learner.algorithms.ranking.collaborative import align_to_catalog
from plateclick_learner.catalog.model_repository import TrainedModels
from plateclick_learner.catalog.projection import CatalogProjection, needs_refit
from plateclick_learner.catalog.recipe_table import RecipeTable

FEATURES_DEPENDENCY = "features"
"""The dependency name of the features and trained models. Every other name is a field of RecipeAttributes."""


class _DerivedValue(NamedTuple):
    dependencies: Sequence[str]
    dependency_versions: list[object]
    future: asyncio.Future[Any]


class CatalogSnapshot:
    def __init__(
        self,
        recipes: RecipeTable,
        models: TrainedModels,
        projection: CatalogProjection | None,
        *previous_snapshots: CatalogSnapshot | None,
    ) -> None:
        """Derived values of `previous_snapshots` are reused if their dependencies are unchanged."""
        self.recipes = recipes
        self.models = models
        self.projection = projection
        self.version = CatalogVersion(recipes.revision, models.revision)
        self.features: Floats = projection.features if projection else np.zeros((len(recipes), 0), np.float32)
        projected_revisions = projection.vector_revisions if projection else recipes.vector_revisions
        self.is_embedded: Mask = projected_revisions > 0
        is_fully_projected = np.array_equal(projected_revisions, recipes.vector_revisions)
        self.has_stale_features = needs_refit(projection, recipes) or not is_fully_projected
        self.max_projected_revision = int(projected_revisions.max(initial=0))
        self._features_version = (recipes.encoder, models.revision, self.max_projected_revision)
        self._versions = {**recipes.field_revisions, FEATURES_DEPENDENCY: (self._features_version, len(recipes))}
        # Most edits, such as one to an allergen, change no dependency of a derived value.
        self._derived_values: dict[object, _DerivedValue] = {
            compute: value
            for snapshot in filter(None, previous_snapshots)
            for compute, value in snapshot._derived_values.items()
            if value.dependency_versions == self._get_dependency_versions(value.dependencies)
        }

    def get_cache_version(self, engine_name: EngineName) -> object:
        """Return the version of everything except the answers that the engine's states depend on."""
        return self._features_version, None if engine_name == "adaptive" else self.version.catalog

    async def get_or_compute[Value](
        self, compute: Callable[..., Value], dependencies: Sequence[str], *arguments: object
    ) -> Value:
        """Return `compute(self, *arguments)`, which runs once, in a thread.

        The result is cached until one of `dependencies` changes. Adding or deleting a recipe changes every field.
        """
        if compute not in self._derived_values:
            task = asyncio.ensure_future(asyncio.to_thread(compute, self, *arguments))
            versions = self._get_dependency_versions(dependencies)
            self._derived_values[compute] = _DerivedValue(dependencies, versions, task)
        future: asyncio.Future[Value] = self._derived_values[compute].future
        return await asyncio.shield(future)

    async def get_quiz_engine(self, engine_name: EngineName) -> QuizEngine[Any]:
        if engine_name == "plateclick":
            return await self.get_or_compute(_build_plateclick_engine, [FEATURES_DEPENDENCY, "foods"])
        return await self.get_or_compute(_build_adaptive_engine, [FEATURES_DEPENDENCY], await self.find_prior())

    async def find_prior(self) -> Prior | None:
        """Return the population prior, or None if the tenant has no population model."""
        if (model := self.models.population_model) is None:
            return None
        return await self.get_or_compute(_build_prior, [FEATURES_DEPENDENCY], model)

    async def get_blend_scorer(self) -> BlendScorer:
        return await self.get_or_compute(_build_blend_scorer, [FEATURES_DEPENDENCY])

    def _get_dependency_versions(self, dependencies: Sequence[str]) -> list[object]:
        return [self.recipes.analyzer_version, *(self._versions[name] for name in dependencies)]


def _build_prior(snapshot: CatalogSnapshot, model: PopulationModel) -> Prior:
    return build_prior(model, snapshot.recipes.rows_by_id, snapshot.features)


def _build_adaptive_engine(snapshot: CatalogSnapshot, prior: Prior | None) -> AdaptiveEngine:
    cold_start_weights = snapshot.projection.basis.cold_start_weights if snapshot.projection else None
    return AdaptiveEngine(snapshot.features, prior, cold_start_weights=cold_start_weights)


def _build_plateclick_engine(snapshot: CatalogSnapshot) -> PlateClickEngine:
    recipes = snapshot.recipes
    ingredient_features = build_ingredient_features(recipes.list_food_names(), recipes.is_active.tolist())
    return PlateClickEngine(np.hstack([snapshot.features, ingredient_features]))


def _build_blend_scorer(snapshot: CatalogSnapshot) -> BlendScorer:
    model = snapshot.models.collaborative_model
    factors = align_to_catalog(model, snapshot.recipes.rows_by_id, snapshot.features) if model else None
    return BlendScorer(snapshot.features, factors)
