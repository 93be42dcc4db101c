"""A user's affinity for groups of recipes, such as those with one ingredient, with its confidence."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np
from scipy.sparse import csr_array
from scipy.special import ndtr

from plateclick_learner.algorithms.arrays import Floats, Rows
from plateclick_learner.algorithms.quiz.adaptive import AdaptiveConfig, Posterior, Prior
from plateclick_learner.algorithms.ranking.interactions import Interactions, compute_history_weights

COVARIANCE_SAMPLE_SIZE = 20_000
"""The feature covariance of a larger catalog is estimated from a subsample."""


@dataclass(frozen=True)
class AffinityConfig:
    inverse_temperature: float = 0.35
    """β: a user chooses a recipe with odds of exp(β·utility). It is low, because meals are not independent."""
    history_half_life: float = 60
    """In meals. It is longer than the blend's, because a profile describes long-term preferences."""
    group_residual_std: float = 0.25
    """The standard deviation of the affinity that a group's features do not explain, at any group size."""
    engine: AdaptiveConfig = field(default_factory=AdaptiveConfig)


@dataclass(frozen=True)
class Affinities:
    """Arrays with an element for each group."""

    means: Floats
    """The expected utility of the group's recipes, minus that of the whole catalog."""
    confidences: Floats
    """The probability that the mean has the correct sign, from 0.5 (no evidence) to 1."""


class AffinityModel:
    """Predicts affinities for one catalog and one prior. An instance is shared by all users."""

    def __init__(
        self,
        features: Floats,
        catalog_rows: Rows,
        group_rows: Sequence[Sequence[int]],
        prior: Prior | None = None,
        config: AffinityConfig = AffinityConfig(),
    ) -> None:
        """Each element of `group_rows` is a subset of `catalog_rows`, with which it is compared."""
        self._features = features
        self._config = config

        # A row of `averaging` computes the mean over one group. Its last row computes the mean over the catalog.
        row_sets = [*group_rows, catalog_rows.tolist()]
        sizes = np.array([len(rows) for rows in row_sets])
        weights = np.repeat(1 / np.maximum(sizes, 1), sizes).astype(features.dtype)
        columns = np.fromiter(chain.from_iterable(row_sets), np.intp)
        averaging = csr_array((weights, columns, np.append(0, sizes.cumsum())), shape=(len(row_sets), len(features)))
        self._membership_weights = averaging.T.tocsr()
        self._mean_item_bias = averaging @ (np.zeros(len(features)) if prior is None else prior.item_bias)

        feature_means = averaging @ features
        self._catalog_mean = feature_means[-1]
        self._contrasts = feature_means[:-1] - self._catalog_mean
        catalog_size = len(catalog_rows)
        centered = features[catalog_rows[:: 1 + catalog_size // COVARIANCE_SAMPLE_SIZE]] - self._catalog_mean
        self._feature_covariance = centered.T @ centered / max(1, len(centered))

        group_sizes = sizes[:-1]
        self._is_informative = (group_sizes > 0) & (group_sizes < catalog_size)
        sampling_factors = np.maximum(1 / np.maximum(group_sizes, 1) - 1 / max(1, catalog_size), 0)
        self._noise_variances = config.engine.residual_std**2 * sampling_factors + config.group_residual_std**2

    def predict_affinities(self, posterior: Posterior, interactions: Interactions) -> Affinities:
        mean, covariance = self._condition_on_history(posterior.mean[:-1], posterior.covariance[:-1, :-1], interactions)
        rated_rows = np.array(list(posterior.residuals), np.intp)
        residuals = np.array(list(posterior.residuals.values()))
        offsets = self._mean_item_bias + residuals @ self._membership_weights[rated_rows]
        means = (self._contrasts @ mean + offsets[:-1] - offsets[-1]) * self._is_informative
        variances = np.einsum("ij,ij->i", self._contrasts @ covariance, self._contrasts) + self._noise_variances
        return Affinities(means, ndtr(np.abs(means) / np.sqrt(variances)))

    def _condition_on_history(
        self, mean: Floats, covariance: Floats, interactions: Interactions
    ) -> tuple[Floats, Floats]:
        """If features are Gaussian with covariance C, those of a chosen recipe average β·C·w: a linear observation."""
        history = compute_history_weights(interactions, self._config.history_half_life)
        is_embedded = self._features[history.rows].any(axis=1)
        rows = history.rows[is_embedded]
        weights = history.weights[is_embedded]
        if not len(rows):
            return mean, covariance
        beta = self._config.inverse_temperature
        precision = np.abs(weights).sum() * beta**2 * self._feature_covariance
        covariance = np.linalg.solve(np.eye(len(mean), dtype=mean.dtype) + covariance @ precision, covariance)
        gradient = beta * weights @ (self._features[rows] - self._catalog_mean) - precision @ mean
        return mean + covariance @ gradient, covariance
