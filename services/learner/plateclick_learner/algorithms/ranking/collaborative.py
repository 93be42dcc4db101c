"""Collaborative filtering: each recipe's popularity and item factors, from all of a tenant's event histories.

Item factors come from a truncated SVD of the user-recipe matrix. No user factors are stored: they are a weighted
average of the item factors in the user's history, so a new event takes effect immediately.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array

from plateclick_learner.algorithms.arrays import Floats, RecipeIds, align_recipe_ids, fit_ridge
from plateclick_learner.algorithms.ranking.interactions import SECONDS_PER_DAY, Interactions, compute_event_weights

POWER_ITERATIONS = 12
COLD_START_SAMPLE_SIZE = 4_096
"""A new recipe's factors are predicted by a ridge regression on this many of the most popular recipes."""
COLD_START_REGULARIZATION = 5


@dataclass(frozen=True)
class CollaborativeConfig:
    factor_count: int = 32
    min_user_count: int = 5
    """With fewer users, the model would reveal one user's history, so none is fitted."""
    popularity_half_life_days: float = 10
    """The half-life of an interaction's contribution to popularity."""
    min_decay_weight: float = 0.1
    """The fraction of that contribution that never decays."""
    popularity_pseudocount: float = 3
    """Added to every recipe's interaction count, so that the first few interactions do not dominate."""
    activity_exponent: float = 0.25
    """A user's interactions are divided by their count to this power, so that active users do not dominate."""
    item_pseudocount: float = 15
    """Added to a recipe's interaction count before dividing by it, because rare recipes co-occur by chance."""
    content_weight: float = 0.25
    """The weight of the factors predicted from a recipe's features, which are added to its noisy SVD factors."""
    content_regularization: float = 100
    """The ridge penalty of that prediction, in interactions."""
    shrinkage: float = 1
    """At this mean number of interactions per recipe with any, the dot products of the factors are halved."""


@dataclass(frozen=True)
class CollaborativeModel:
    """Arrays with a row for each of `recipe_ids`. Zeros represent an average recipe."""

    recipe_ids: RecipeIds
    log_popularity: Floats
    """The logarithm of the recipe's interaction count, relative to an average recipe."""
    item_factors: Floats
    """The dot product of two rows is positive if the users of one recipe tend to choose the other."""


class AlignedFactors(NamedTuple):
    """The arrays of a CollaborativeModel, indexed by the current catalog's rows."""

    log_popularity: Floats
    item_factors: Floats


def fit_collaborative_model(
    recipe_ids: Sequence[str],
    features: Floats,
    user_indices: NDArray[np.integer],
    interactions: Interactions,
    now: datetime,
    config: CollaborativeConfig = CollaborativeConfig(),
) -> CollaborativeModel | None:
    """Fit without a warm start, so that an erased user has no influence. Return None if there are too few users.

    `user_indices` identifies the user of each event in `interactions`.
    """
    recipe_count = len(recipe_ids)
    pair_keys = user_indices.astype(np.int64) * recipe_count + interactions.rows
    event_weights = compute_event_weights(interactions, pair_keys)
    is_positive = event_weights > 0
    pairs, pair_indices = np.unique(pair_keys[is_positive], return_inverse=True)
    users, pair_users = np.unique(pairs // recipe_count, return_inverse=True)
    if len(users) < config.min_user_count:
        return None
    pair_rows = pairs % recipe_count
    # A user counts at most once for a recipe, so that repeated events of one user cannot make it popular.
    pair_weights = np.minimum(np.bincount(pair_indices, event_weights[is_positive]), 1)
    last_timestamps = np.full(len(pairs), -np.inf)
    np.maximum.at(last_timestamps, pair_indices, np.minimum(interactions.timestamps[is_positive], now.timestamp()))

    decay = 0.5 ** ((last_timestamps.max() - last_timestamps) / SECONDS_PER_DAY / config.popularity_half_life_days)
    decayed_weights = pair_weights * (config.min_decay_weight + (1 - config.min_decay_weight) * decay)
    log_counts = np.log(np.bincount(pair_rows, decayed_weights, recipe_count) + config.popularity_pseudocount)
    user_items = csr_array((pair_weights, (pair_users, pair_rows)), shape=(len(users), recipe_count))
    return CollaborativeModel(
        recipe_ids=np.array(recipe_ids, str),
        log_popularity=(log_counts - log_counts.mean()).astype(np.float32),
        item_factors=_fit_item_factors(user_items, features, config),
    )


def align_to_catalog(model: CollaborativeModel, rows_by_id: Mapping[str, int], features: Floats) -> AlignedFactors:
    """Reindex `model` by catalog row. A new recipe gets average popularity, and factors predicted from its features."""
    indices, rows = align_recipe_ids(model.recipe_ids, rows_by_id)
    sample = np.argsort(-model.log_popularity[indices], kind="stable")[:COLD_START_SAMPLE_SIZE]
    coefficients = fit_ridge(
        features[rows[sample]], model.item_factors[indices[sample]], np.ones(len(sample)), COLD_START_REGULARIZATION
    )
    item_factors = features @ coefficients
    item_factors[rows] = model.item_factors[indices]
    log_popularity = np.zeros(len(features), np.float32)
    log_popularity[rows] = model.log_popularity[indices]
    return AlignedFactors(log_popularity, item_factors)


def _fit_item_factors(user_items: csr_array, features: Floats, config: CollaborativeConfig) -> Floats:
    item_counts = user_items.sum(axis=0)
    total_count = item_counts.sum()
    damped = diags_array(user_items.sum(axis=1) ** -config.activity_exponent) @ user_items
    item_scales = (damped.sum(axis=0) * total_count / damped.sum() + config.item_pseudocount) ** -0.5
    eigenvalues, eigenvectors = _compute_residual_svd(
        csr_array(damped, dtype=np.float32), item_scales.astype(np.float32), config.factor_count
    )
    svd_factors = eigenvectors * item_scales[:, None] * eigenvalues
    coefficients = fit_ridge(features, svd_factors, item_counts, config.content_regularization)
    factors = svd_factors + config.content_weight * features @ coefficients

    # Divide by the square root of the norm: a longer row is more reliable, but less than proportionally.
    factors /= np.sqrt(np.linalg.norm(factors, axis=1, keepdims=True) + 1e-12)
    mean_squared_norm = np.average((factors**2).sum(axis=1), weights=item_counts)
    confidence = total_count / (total_count + config.shrinkage * np.count_nonzero(item_counts))
    scaled_factors: Floats = (factors * np.sqrt(confidence / (mean_squared_norm or 1))).astype(np.float32)
    return scaled_factors


def _compute_residual_svd(user_items: csr_array, item_scales: Floats, rank: int) -> tuple[Floats, Floats]:
    """Return the `rank` largest eigenvalues of SᵀS and their eigenvectors, by a fixed number of subspace iterations.

    S is `user_items` minus the outer product of user activity and item popularity, with its columns multiplied by
    `item_scales`. It is dense, so it is never materialized.
    """
    activity = user_items.sum(axis=1)
    popularity = user_items.sum(axis=0) / user_items.sum()

    def multiply_by_gram(vectors: Floats) -> Floats:
        scaled = vectors * item_scales[:, None]
        images = user_items @ scaled - np.outer(activity, popularity @ scaled)
        product: Floats = (user_items.T @ images - np.outer(popularity, activity @ images)) * item_scales[:, None]
        return product

    basis: Floats = np.random.default_rng(0).standard_normal((len(item_scales), 2 * rank), np.float32)
    for _ in range(POWER_ITERATIONS):
        basis = np.linalg.qr(multiply_by_gram(basis)).Q
    eigenvalues, rotation = np.linalg.eigh(basis.T @ multiply_by_gram(basis))
    indices = np.flatnonzero(eigenvalues > 1e-4)[::-1][:rank]
    return eigenvalues[indices], basis @ rotation[:, indices]
