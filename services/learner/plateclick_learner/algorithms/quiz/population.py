"""The population model: the distribution of preferences across a tenant's users, as the adaptive engine's prior.

Each user's (w, t) is drawn from N(μ, Σ), and each recipe has an item bias c. Expectation-maximization (EM) estimates
μ, Σ, c and the pair threshold offset from the stored quizzes, each regularized toward the neutral prior.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce

import numpy as np

from plateclick_learner.algorithms.arrays import Floats, RecipeIds, align_recipe_ids, sample_evenly
from plateclick_learner.algorithms.quiz.adaptive import AdaptiveConfig, AdaptiveEngine, Prior, build_neutral_prior
from plateclick_learner.algorithms.quiz.base import RoundObservation

MAX_LANDMARK_COUNT = 2_048
"""Σ is stored as the covariance of at most this many recipes' utilities, which is ample for 120 feature dimensions."""
COVARIANCE_REGULARIZATION = 1e-3
"""The ridge penalty for recovering Σ from the landmarks. It is small, so that an unchanged basis reproduces Σ."""
MAX_PAIR_INFORMATION = 1 / 3
"""An upper bound on what a recipe in a pair tells of the offset, relative to its exact margin. It sets a step size."""

type ObservationsByUser = Sequence[Sequence[RoundObservation]]


@dataclass(frozen=True)
class PopulationConfig:
    em_iterations: int = 6
    min_user_count: int = 5
    """With fewer users, the model would reveal one user's preferences, so none is fitted."""
    mean_std: float = 0.7
    """The prior standard deviation of μ, relative to that of the neutral prior."""
    user_std: float = 0.8
    """The prior standard deviation of users around μ, relative to that of the neutral prior."""
    item_bias_std: float = 0.25
    """The prior standard deviation of c."""
    pair_offset_std: float = 0.3
    """The prior standard deviation of the pair threshold offset around the engine's default."""
    prior_pseudocount: float = 50
    """Σ is estimated as if there were this many additional users with an isotropic covariance."""
    engine: AdaptiveConfig = field(default_factory=AdaptiveConfig)


@dataclass(frozen=True)
class PopulationModel:
    """A prior that is expressed by recipe id, so that it survives changes to the basis, encoder and catalog."""

    recipe_ids: RecipeIds
    mean_utilities: Floats
    """μ·f + c for each of `recipe_ids`."""
    landmark_ids: RecipeIds
    covariance_factors: Floats
    """A row for each landmark. The dot product of two rows is the covariance of those utilities across users."""
    threshold_parameters: Floats
    """The mean of t, followed by its row of covariance factors."""
    pair_offset_adjustment: Floats
    """A single element."""


@dataclass(frozen=True)
class _SufficientStatistics:
    """The result of an E-step."""

    mean_deviations: Floats
    """Each user's posterior mean minus μ."""
    covariance_sum: Floats
    """The sum of the users' posterior covariances."""
    residual_sums: Floats
    """For each recipe, the sum of the users' expected e."""
    rating_counts: Floats
    """For each recipe, the number of users who rated it."""
    pair_residual_sum: float
    """The sum of the expected e over the recipes that were rated in pairs."""
    pair_rating_count: int


def fit_population_model(
    recipe_ids: Sequence[str],
    features: Floats,
    observations_by_user: ObservationsByUser,
    config: PopulationConfig = PopulationConfig(),
) -> PopulationModel | None:
    """Fit without a warm start, so that an erased user has no influence. Return None if the data is insufficient."""
    observations_by_user = [
        observations
        for observations in observations_by_user
        if any(observation.shown_rows for observation in observations)
    ]
    embedded_rows = np.flatnonzero(features.any(axis=1))
    if len(observations_by_user) < config.min_user_count or not len(embedded_rows):
        return None
    prior = _run_expectation_maximization(features, observations_by_user, config)
    id_array = np.array(recipe_ids, str)
    landmark_rows = sample_evenly(embedded_rows, MAX_LANDMARK_COUNT)
    cholesky_factor = np.linalg.cholesky(prior.covariance)
    mean_utilities = features @ prior.mean[:-1].astype(features.dtype) + prior.item_bias
    return PopulationModel(
        recipe_ids=id_array[embedded_rows],
        mean_utilities=mean_utilities[embedded_rows].astype(np.float32),
        landmark_ids=id_array[landmark_rows],
        covariance_factors=(features[landmark_rows] @ cholesky_factor[:-1]).astype(np.float32),
        threshold_parameters=np.append(prior.mean[-1], cholesky_factor[-1]),
        pair_offset_adjustment=np.array([prior.pair_offset_adjustment]),
    )


def build_prior(
    model: PopulationModel,
    rows_by_id: Mapping[str, int],
    features: Floats,
    config: PopulationConfig = PopulationConfig(),
) -> Prior:
    """Express `model` in the current `features`, by ridge regression."""
    identity = np.eye(features.shape[1])

    indices, rows = align_recipe_ids(model.recipe_ids, rows_by_id)
    inputs = features[rows]
    regularization = (config.item_bias_std / config.mean_std) ** 2
    weights = np.linalg.solve(inputs.T @ inputs + regularization * identity, inputs.T @ model.mean_utilities[indices])
    item_bias = np.zeros(len(features))
    item_bias[rows] = model.mean_utilities[indices] - inputs @ weights.astype(features.dtype)

    indices, rows = align_recipe_ids(model.landmark_ids, rows_by_id)
    inputs = features[rows].astype(float)
    inverse_gram = np.linalg.inv(inputs.T @ inputs + COVARIANCE_REGULARIZATION * identity)
    factors = np.vstack([inverse_gram @ (inputs.T @ model.covariance_factors[indices]), model.threshold_parameters[1:]])
    covariance = factors @ factors.T
    # Directions outside the span of the landmarks keep the neutral variance.
    covariance[:-1, :-1] += COVARIANCE_REGULARIZATION * inverse_gram
    mean = np.append(weights, model.threshold_parameters[0])
    return Prior(mean, covariance, item_bias, model.pair_offset_adjustment.item())


def _run_expectation_maximization(
    features: Floats, observations_by_user: ObservationsByUser, config: PopulationConfig
) -> Prior:
    neutral_prior = build_neutral_prior(features, config.engine)
    user_count = len(observations_by_user)
    noise_variance = config.engine.residual_std**2
    mean_precision = np.linalg.inv(config.mean_std**2 * neutral_prior.covariance)
    prior_covariance = config.user_std**2 * neutral_prior.covariance

    mean = neutral_prior.mean
    mean_uncertainty = neutral_prior.covariance - prior_covariance
    covariance = prior_covariance
    item_bias = neutral_prior.item_bias
    pair_offset = neutral_prior.pair_offset_adjustment
    for _ in range(config.em_iterations):
        engine = AdaptiveEngine(features, Prior(mean, covariance, item_bias, pair_offset), config.engine)
        statistics = _compute_sufficient_statistics(engine, observations_by_user, len(features))

        # A Newton step for μ. One quiz carries so little information that the plain EM update converges slowly.
        precision = np.linalg.inv(covariance)
        information = precision @ (user_count * covariance - statistics.covariance_sum) @ precision
        mean_uncertainty = np.linalg.inv(mean_precision + information)
        step = mean_uncertainty @ (precision @ statistics.mean_deviations.sum(axis=0) - mean_precision @ mean)
        mean = mean + step

        # Correct the deviations for the step: each posterior mean follows μ as far as the user's answers allow.
        correction = (np.eye(len(mean)) - statistics.covariance_sum @ precision / user_count) @ step
        deviations = statistics.mean_deviations - correction
        scatter = statistics.covariance_sum + deviations.T @ deviations
        covariance = (scatter + config.prior_pseudocount * prior_covariance) / (user_count + config.prior_pseudocount)

        bias_sums = statistics.rating_counts * item_bias + statistics.residual_sums
        item_bias = bias_sums / (statistics.rating_counts + noise_variance / config.item_bias_std**2)
        pair_information = MAX_PAIR_INFORMATION * statistics.pair_rating_count
        offset_sum = pair_information * pair_offset + statistics.pair_residual_sum
        pair_offset = offset_sum / (pair_information + noise_variance / config.pair_offset_std**2)
    return Prior(mean, covariance + mean_uncertainty, item_bias, pair_offset)


def _compute_sufficient_statistics(
    engine: AdaptiveEngine, observations_by_user: ObservationsByUser, recipe_count: int
) -> _SufficientStatistics:
    initial_state = engine.create_state()
    mean_deviations = []
    pair_residuals: list[float] = []
    covariance_sum = np.zeros(initial_state.covariance.shape)
    residual_sums = np.zeros(recipe_count)
    rating_counts = np.zeros(recipe_count)
    for observations in observations_by_user:
        posterior = reduce(engine.update_state, observations, initial_state)
        mean_deviations.append(posterior.mean - initial_state.mean)
        covariance_sum += posterior.covariance
        residual_sums[list(posterior.residuals)] += list(posterior.residuals.values())
        rating_counts[list(posterior.residuals)] += 1
        pairs = (observation.shown_rows for observation in observations if observation.is_pair)
        pair_residuals += [posterior.residuals[row] for pair in pairs for row in pair]
    return _SufficientStatistics(
        mean_deviations=np.array(mean_deviations, float),
        covariance_sum=(covariance_sum + covariance_sum.T) / 2,
        residual_sums=residual_sums,
        rating_counts=rating_counts,
        pair_residual_sum=sum(pair_residuals),
        pair_rating_count=len(pair_residuals),
    )
