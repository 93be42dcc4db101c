"""A Bayesian preference model that selects the questions with the highest expected variance reduction.

A recipe with features f has the utility w·f + c + e. The item bias c, which all users share, and the user's residual e
are what the features do not explain. The user likes a recipe whose margin, its utility minus their threshold t, is
positive. The posterior of (w, t) is Gaussian, which makes the utility a Gaussian process with a linear kernel. Each
observation has a probit likelihood and is absorbed by moment matching (assumed-density filtering; Minka, 2001).
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr

from plateclick_learner.algorithms.arrays import Floats, Rows
from plateclick_learner.algorithms.quiz.base import RoundObservation
from plateclick_learner.algorithms.scaling import center_scores

COVARIANCE_SAMPLE_SIZE = 12_000
"""A larger catalog is subsampled, since its covariance is recomputed after every change to the features."""


@dataclass(frozen=True)
class AdaptiveConfig:
    residual_std: float = 0.9
    """The standard deviation of e, on a scale where that of w·f is about one."""
    threshold_std: float = 0.7
    """The standard deviation of t across users."""
    pair_threshold_offset: float = 0.4
    """How much lower the threshold is in a pair: users pick the better of two that they would reject in a grid."""
    tie_variance: float = 0.2
    """Questions aim to order the recipes whose prior utilities are about this close, as a variance."""
    grid_pool_size: int = 256
    """The maximum number of candidates that are evaluated for a grid, which bounds its cost."""
    pair_pool_size: int = 64
    """The maximum number of candidates for a pair. Every combination of two is evaluated."""
    grid_pool_fraction: float = 0.5
    """At most this random fraction of the candidates is evaluated for a grid, so that users get different grids."""


@dataclass(frozen=True)
class Posterior:
    mean: Floats
    """The mean of w, followed by that of t."""
    covariance: Floats
    residuals: Mapping[int, float]
    """The expected e of each recipe that the user has rated, by row."""


@dataclass(frozen=True)
class Prior:
    """The distribution for a user with no answers."""

    mean: Floats
    covariance: Floats
    item_bias: Floats
    """The c of every recipe."""
    pair_offset_adjustment: float = 0
    """The learned addition to `AdaptiveConfig.pair_threshold_offset`."""


def build_neutral_prior(features: Floats, config: AdaptiveConfig = AdaptiveConfig()) -> Prior:
    """Return the zero-mean prior that applies without a population model."""
    variances = np.append(np.ones(features.shape[1]), config.threshold_std**2)
    return Prior(np.zeros_like(variances), np.diag(variances), np.zeros(len(features)))


class AdaptiveEngine:
    def __init__(
        self,
        features: Floats,
        prior: Prior | None = None,
        config: AdaptiveConfig = AdaptiveConfig(),
        cold_start_weights: Floats | None = None,
    ) -> None:
        """Without a `prior`, a quiz starts from `cold_start_weights` as the mean of w.

        Those weights are too weak to rank by, so they do not affect the scores of a user with no answers.
        """
        if prior is None:
            prior = build_neutral_prior(features, config)
        else:
            cold_start_weights = None
        dtype = features.dtype
        self._config = config
        self._features = features
        self._item_bias = prior.item_bias.astype(dtype)
        self._pair_threshold_offset = config.pair_threshold_offset + prior.pair_offset_adjustment
        self._initial_posterior = Posterior(prior.mean.astype(dtype), prior.covariance.astype(dtype), {})
        self._feature_covariance = _compute_conditional_covariance(
            features, self.predict_scores(self._initial_posterior), config.tie_variance
        )
        self._cold_start_posterior = self._initial_posterior
        if cold_start_weights is not None:
            mean = np.pad(cold_start_weights, (0, 1)).astype(dtype)
            self._cold_start_posterior = replace(self._initial_posterior, mean=mean)

    def create_state(self) -> Posterior:
        return self._initial_posterior

    def update_state(self, state: Posterior, observation: RoundObservation) -> Posterior:
        """Condition the noisy margins of the shown recipes on `observation`, then map the result back to (w, t)."""
        rows = list(observation.shown_rows)
        noise_variance = self._config.residual_std**2
        if rows and not state.residuals:
            state = self._cold_start_posterior
        design, margins = self._compute_margins(state, np.array(rows, np.intp), observation.is_pair)
        cross_covariance = design @ state.covariance
        kernel = cross_covariance @ design.T + noise_variance * np.eye(len(rows))
        # The margins' mean becomes margins + kernel·shift, and their covariance kernel − kernel·shrinkage·kernel.
        shift = np.zeros(len(rows))
        shrinkage = np.zeros_like(kernel)
        for signs in _build_sign_constraints(observation):
            direction = signs - shrinkage @ kernel @ signs
            std = math.sqrt(signs @ kernel @ direction)
            z_score = signs @ (margins + kernel @ shift) / std
            mills_ratio = _compute_inverse_mills_ratio(z_score)
            shift += direction * (mills_ratio / std)
            shrinkage += np.outer(direction, direction) * (mills_ratio * (mills_ratio + z_score) / std**2)
        residuals = dict(state.residuals)
        for row, increment in zip(rows, (noise_variance * shift).tolist(), strict=True):
            residuals[row] = residuals.get(row, 0) + increment
        dtype = cross_covariance.dtype
        mean = state.mean + shift.astype(dtype) @ cross_covariance
        covariance = state.covariance - cross_covariance.T @ (shrinkage.astype(dtype) @ cross_covariance)
        return Posterior(mean, covariance, residuals)

    def select_question(
        self, state: Posterior, candidates: Rows, count: int, is_pair: bool, rng: np.random.Generator
    ) -> list[int]:
        """Return the recipes whose ratings are expected to remove the most variance from the catalog's utilities."""
        config = self._config
        if not state.residuals:
            state = self._cold_start_posterior
        if is_pair:
            pool_size = config.pair_pool_size
        else:
            pool_size = min(config.grid_pool_size, int(config.grid_pool_fraction * len(candidates)))
        pool = rng.choice(candidates, min(max(4 * count, pool_size), len(candidates)), replace=False)
        design, margins = self._compute_margins(state, pool, is_pair)
        if is_pair:
            indices = self._select_pair(design, margins, state.covariance)
        else:
            indices = self._select_grid(design, margins, state.covariance, count)
        return [int(row) for row in pool[indices]]

    def predict_scores(self, state: Posterior) -> Floats:
        utilities: Floats = self._features @ state.mean[:-1] + self._item_bias
        utilities[list(state.residuals)] += list(state.residuals.values())
        return utilities

    def _compute_margins(self, state: Posterior, rows: Rows, is_pair: bool) -> tuple[Floats, Floats]:
        """Return the design matrix, whose rows (f, −1) multiply (w, t), and the expected margins of `rows`."""
        design = np.hstack([self._features[rows], np.full((len(rows), 1), -1, self._features.dtype)])
        return design, design @ state.mean + self._item_bias[rows] + self._pair_threshold_offset * is_pair

    def _select_grid(self, design: Floats, margins: Floats, covariance: Floats, count: int) -> list[int]:
        cross_covariance = design @ covariance
        variances = np.vecdot(cross_covariance, design) + self._config.residual_std**2
        # For each candidate, the squared covariance of its margin with a recipe's utility, averaged over the catalog.
        effects = np.vecdot(cross_covariance[:, :-1] @ self._feature_covariance, cross_covariance[:, :-1])
        selected: list[int] = []
        for _ in range(count):
            information = _compute_sign_information(margins, variances)
            gains = information * effects
            gains[selected] = -np.inf
            best = int(gains.argmax())
            selected.append(best)
            # Condition on the rating of `best`, so that the next recipe is not redundant with it.
            direction = covariance @ design[best]
            margin_covariances = design @ direction
            cross_effects = design @ (covariance[:, :-1] @ (self._feature_covariance @ direction[:-1]))
            weights = margin_covariances * information[best]
            variances = variances - weights * margin_covariances
            effects = effects + weights * (weights * effects[best] - 2 * cross_effects)
            covariance = covariance - np.outer(information[best] * direction, direction)
        return selected

    def _select_pair(self, design: Floats, margins: Floats, covariance: Floats) -> list[int]:
        """A pair reveals the order of its margins unless both are negative, and the sign of one if the other is."""
        cross_covariance = design @ covariance
        kernel = cross_covariance @ design.T + self._config.residual_std**2 * np.eye(len(design), dtype=design.dtype)
        effects = cross_covariance[:, :-1] @ self._feature_covariance @ cross_covariance[:, :-1].T
        rejection_probabilities = ndtr(-margins / np.sqrt(kernel.diagonal()))
        sign_gains = np.outer(
            _compute_sign_information(margins, kernel.diagonal()) * effects.diagonal(), rejection_probabilities
        )
        order_information = _compute_sign_information(margins[:, None] - margins, _compute_squared_distances(kernel))
        order_gains = order_information * _compute_squared_distances(effects)
        gains = order_gains * (1 - np.outer(rejection_probabilities, rejection_probabilities))
        gains = gains + sign_gains + sign_gains.T
        np.fill_diagonal(gains, -np.inf)
        return list(divmod(int(gains.argmax()), len(design)))


def _compute_conditional_covariance(features: Floats, utilities: Floats, tie_variance: float) -> Floats:
    """Return the covariance of `features` among recipes whose `utilities` are equal to within `tie_variance`."""
    stride = 1 + len(features) // COVARIANCE_SAMPLE_SIZE
    features = features[::stride]
    centered_utilities = center_scores(utilities[::stride])
    count = max(1, len(features))
    feature_mean = features.sum(axis=0) / count
    covariance = features.T @ features / count - np.outer(feature_mean, feature_mean)
    cross_covariance = centered_utilities @ features / count
    utility_variance = centered_utilities @ centered_utilities / count + tie_variance
    conditional_covariance: Floats = covariance - np.outer(cross_covariance, cross_covariance) / utility_variance
    return conditional_covariance


def _compute_sign_information(means: Floats, variances: Floats) -> Floats:
    """Return k such that observing a margin's sign removes k·cov(x, margin)² from the variance of any x, on average.

    The exact factor, φ²/(Φ(1 − Φ)), is approximated by a Gaussian function.
    """
    variances = np.maximum(variances, 1e-6)
    information: Floats = 2 / np.pi * np.exp(-0.36 * means**2 / variances) / variances
    return information


def _compute_squared_distances(gram: Floats) -> Floats:
    """Return every ⟨a − b, a − b⟩, given every ⟨a, b⟩."""
    squared_distances: Floats = gram.diagonal()[:, None] + gram.diagonal() - 2 * gram
    return squared_distances


def _build_sign_constraints(observation: RoundObservation) -> Floats:
    """Return rows of signs, each of which has a positive dot product with the margins of `observation.shown_rows`."""
    if observation.is_pair and len(observation.liked_rows) == len(observation.rejected_rows) == 1:
        return np.array([[1.0, -1.0], [1.0, 0.0]])  # the liked margin exceeds the other, and is positive
    return np.diag([1.0] * len(observation.liked_rows) + [-1.0] * len(observation.rejected_rows))


def _compute_inverse_mills_ratio(z: float) -> float:
    """Return φ(z) / Φ(z). Both underflow in the far tail, where the asymptotic expansion is used."""
    if z < -30:
        return -z - 1 / z + 2 / z**3
    return math.sqrt(2 / math.pi) * math.exp(-z * z / 2) / math.erfc(-z / math.sqrt(2))
