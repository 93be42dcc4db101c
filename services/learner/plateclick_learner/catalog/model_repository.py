"""Storage of a tenant's trained models, as `.npz` archives in the `learned_models` table."""

from collections.abc import Mapping
from dataclasses import dataclass
from io import BytesIO
from typing import Any, Literal

import numpy as np
from sqlalchemy import Connection, delete, insert, select

from plateclick_common import revisions
from plateclick_common.database import utc_now
from plateclick_learner.algorithms.features.basis import FeatureBasis
from plateclick_learner.algorithms.quiz.population import PopulationModel
from plateclick_learner.algorithms.ranking.collaborative import CollaborativeModel
from plateclick_learner.catalog.projection import CatalogProjection
from plateclick_learner.tables import learned_models

type ModelKind = Literal["basis", "crowd", "habits"]
"""The stored names of the projection, the population model and the collaborative model."""

# Each table maps a Python field to its key in the archive. Existing databases and backups depend on the keys.
_BASIS_KEYS = {
    "photo_mean": "photo_mean",
    "text_mean": "text_mean",
    "input_transform": "sharpening",
    "landmarks": "landmarks",
    "kernel_axes": "axes",
    "cold_start_weights": "first_guess",
}
_PROJECTION_KEYS = {
    "encoder": "encoder",
    "fitted_revision": "revision",
    "features": "features",
    "vector_revisions": "vector_revisions",
}
_POPULATION_KEYS = {
    "recipe_ids": "recipe_ids",
    "mean_utilities": "appeal",
    "landmark_ids": "landmark_ids",
    "covariance_factors": "factors",
    "threshold_parameters": "threshold",
    "pair_offset_adjustment": "extra_leniency",
}
_COLLABORATIVE_KEYS = {
    "recipe_ids": "recipe_ids",
    "log_popularity": "popularity",
    "item_factors": "factors",
}


@dataclass(frozen=True)
class TrainedModels:
    revision: int
    projection: CatalogProjection | None
    population_model: PopulationModel | None
    collaborative_model: CollaborativeModel | None


def load_models(connection: Connection, tenant_id: str, projection: CatalogProjection | None = None) -> TrainedModels:
    """Load the tenant's models. A caller that has just stored `projection` passes it to avoid reading it back."""
    population_arrays = _load_arrays(connection, tenant_id, "crowd")
    collaborative_arrays = _load_arrays(connection, tenant_id, "habits")
    return TrainedModels(
        revisions.read_revisions(connection, tenant_id).version.models,
        projection or _load_projection(connection, tenant_id),
        PopulationModel(**_to_fields(population_arrays, _POPULATION_KEYS)) if population_arrays else None,
        CollaborativeModel(**_to_fields(collaborative_arrays, _COLLABORATIVE_KEYS)) if collaborative_arrays else None,
    )


def compare_and_set_projection(
    connection: Connection, tenant_id: str, projection: CatalogProjection, expected: CatalogProjection | None
) -> TrainedModels:
    """Store `projection` if the stored one equals `expected`, and return the models that are stored afterwards.

    If another replica has replaced the projection first, that one is kept, so all replicas use the same basis.
    """
    revisions.lock_revisions(connection, tenant_id, revisions.MODELS_COUNTER)
    if _load_projection(connection, tenant_id) != expected:
        return load_models(connection, tenant_id)
    arrays = _to_arrays(projection.basis, _BASIS_KEYS) | _to_arrays(projection, _PROJECTION_KEYS)
    _save_arrays(connection, tenant_id, "basis", arrays)
    return load_models(connection, tenant_id, projection)


def save_training_results(
    connection: Connection,
    tenant_id: str,
    population_model: PopulationModel | None,
    collaborative_model: CollaborativeModel | None,
) -> None:
    """Replace both models. None clears the previous model, which may have been fitted to users who are now erased."""
    _save_arrays(connection, tenant_id, "crowd", _to_arrays(population_model, _POPULATION_KEYS))
    _save_arrays(connection, tenant_id, "habits", _to_arrays(collaborative_model, _COLLABORATIVE_KEYS))


def list_tenants_with_models(connection: Connection) -> set[str]:
    return set(connection.scalars(select(learned_models.c.tenant_id)))


def _to_arrays(model: object | None, keys_by_field: Mapping[str, str]) -> dict[str, Any]:
    return {} if model is None else {key: getattr(model, field) for field, key in keys_by_field.items()}


def _to_fields(arrays: Mapping[str, Any], keys_by_field: Mapping[str, str]) -> dict[str, Any]:
    """A scalar is stored as an array with no dimensions, and is converted back."""
    return {field: arrays[key] if arrays[key].ndim else arrays[key].item() for field, key in keys_by_field.items()}


def _load_projection(connection: Connection, tenant_id: str) -> CatalogProjection | None:
    if not (arrays := _load_arrays(connection, tenant_id, "basis")):
        return None
    basis = FeatureBasis(**_to_fields(arrays, _BASIS_KEYS))
    return CatalogProjection(basis=basis, **_to_fields(arrays, _PROJECTION_KEYS))


def _load_arrays(connection: Connection, tenant_id: str, kind: ModelKind) -> dict[str, Any]:
    archive = connection.scalar(select(learned_models.c.arrays).filter_by(tenant_id=tenant_id, kind=kind))
    return {} if archive is None else dict(np.load(BytesIO(archive), allow_pickle=False))


def _save_arrays(connection: Connection, tenant_id: str, kind: ModelKind, arrays: dict[str, Any]) -> None:
    """Replace the stored model, and increment both its version and the tenant's model revision."""
    archive = BytesIO()
    np.savez(archive, allow_pickle=False, **arrays)
    revisions.lock_revisions(connection, tenant_id, revisions.MODELS_COUNTER)
    revisions.increment_model_revision(connection, tenant_id)
    primary_key = {"tenant_id": tenant_id, "kind": kind}
    delete_previous = delete(learned_models).filter_by(**primary_key).returning(learned_models.c.version)
    version = (connection.scalar(delete_previous) or 0) + 1
    connection.execute(
        insert(learned_models).values(**primary_key, version=version, arrays=archive.getvalue(), created_at=utc_now())
    )
