"""The adaptive engine's posterior update and question selection."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plateclick_learner.algorithms.features.basis import MAX_FEATURE_COUNT
from plateclick_learner.algorithms.quiz.adaptive import AdaptiveConfig, AdaptiveEngine, Prior, build_neutral_prior
from plateclick_learner.algorithms.quiz.base import RoundObservation

CONFIG = AdaptiveConfig()


def generate_features(seed, recipe_count=200, feature_count=8):
    features = np.random.default_rng(seed).normal(size=(recipe_count, feature_count)) / np.arange(1, feature_count + 1)
    return (features / np.sqrt((features**2).sum(axis=1).mean())).astype(np.float32)


def select_first_question(engine, candidates, count, seed=0):
    return engine.select_question(engine.create_state(), candidates, count, count == 2, np.random.default_rng(seed))


@pytest.mark.parametrize(
    ("observation", "is_consistent", "tolerance"),
    [
        (RoundObservation((0,), (), False), lambda first, second: first > 0, 0.01),
        (RoundObservation((), (0,), False), lambda first, second: first < 0, 0.01),
        (RoundObservation((), (0, 1), True), lambda first, second: (first < 0) & (second < 0), 0.03),
        # One constraint is matched exactly. Two correlated constraints, applied in turn, are an approximation.
        (RoundObservation((0,), (1,), True), lambda first, second: (first > second) & (first > 0), 0.05),
    ],
)
def test_update_matches_the_moments_from_rejection_sampling(observation, is_consistent, tolerance):
    features = generate_features(1, 2, 3)
    rng = np.random.default_rng(0)
    sample_count = 400_000
    parameters = rng.normal(size=(sample_count, 4)) * [1, 1, 1, CONFIG.threshold_std]
    residuals = rng.normal(size=(sample_count, 2)) * CONFIG.residual_std
    thresholds = parameters[:, 3:] - CONFIG.pair_threshold_offset * observation.is_pair
    margins = parameters[:, :3] @ features.T + residuals - thresholds
    is_accepted = is_consistent(*margins.T)
    engine = AdaptiveEngine(features)
    posterior = engine.update_state(engine.create_state(), observation)
    assert posterior.mean == pytest.approx(parameters[is_accepted].mean(axis=0), abs=tolerance)
    assert posterior.covariance == pytest.approx(np.cov(parameters[is_accepted].T), abs=tolerance)
    assert posterior.residuals[0] == pytest.approx(residuals[is_accepted, 0].mean(), abs=tolerance)


@given(st.lists(st.tuples(st.integers(0, 3), st.booleans()), max_size=400))
def test_covariance_stays_positive_definite_and_its_trace_never_grows(ratings):
    engine = AdaptiveEngine(generate_features(0))
    posterior = engine.create_state()
    for row, is_liked in ratings:
        previous = posterior
        observation = RoundObservation((row,), (row + 1,), True) if is_liked else RoundObservation((), (row,), False)
        posterior = engine.update_state(posterior, observation)
        assert np.trace(posterior.covariance) <= np.trace(previous.covariance)
    assert np.linalg.eigvalsh(posterior.covariance).min() > 0
    assert np.isfinite(engine.predict_scores(posterior)).all()


@pytest.mark.parametrize("prior_weight", [-10, -45, -1e3])
def test_update_is_finite_for_an_extremely_unlikely_answer(prior_weight):
    engine = AdaptiveEngine(np.ones((1, 1), np.float32), Prior(np.array([prior_weight, 0]), np.eye(2), np.zeros(1)))
    posterior = engine.update_state(engine.create_state(), RoundObservation((0,), (), False))
    assert prior_weight < posterior.mean[0] < 0 < posterior.covariance[0, 0] < 1


def test_grid_takes_one_recipe_from_each_cluster():
    engine = AdaptiveEngine(np.repeat(np.eye(5, dtype=np.float32), 8, axis=0))
    assert sorted(row // 8 for row in select_first_question(engine, np.arange(40), 5)) == [0, 1, 2, 3, 4]


def test_pair_compares_opposite_clusters():
    engine = AdaptiveEngine(np.repeat([[1.0], [-1.0]], 4, axis=0))
    assert sorted(row // 4 for row in select_first_question(engine, np.arange(8), 2)) == [0, 1]


@given(st.integers(2, 300), st.sampled_from([0, 1, 8]))
def test_pair_is_two_distinct_candidates(candidate_count, feature_count):
    engine = AdaptiveEngine(generate_features(0, 600)[:, :feature_count])
    candidates = np.arange(candidate_count) * 2
    pair = select_first_question(engine, candidates, 2, seed=candidate_count)
    assert len(set(pair) & set(candidates)) == 2


def test_first_grid_differs_between_seeds():
    engine = AdaptiveEngine(generate_features(0))
    grids = [select_first_question(engine, np.arange(200), 10, seed) for seed in range(30)]
    assert len(np.unique(grids)) > 35


def test_selected_questions_give_a_lower_error_than_random_questions():
    def compute_error(seed, is_random):
        features = generate_features(seed)
        rng = np.random.default_rng(seed)
        engine = AdaptiveEngine(features)
        utilities = features @ rng.normal(size=8)
        is_liked = utilities + CONFIG.residual_std * rng.normal(size=200) > 0
        posterior = engine.create_state()
        candidates = np.arange(200)
        for _ in range(2):
            if is_random:
                grid = rng.choice(candidates, 10, replace=False)
            else:
                grid = np.array(engine.select_question(posterior, candidates, 10, False, rng))
            observation = RoundObservation(tuple(grid[is_liked[grid]]), tuple(grid[~is_liked[grid]]), False)
            posterior = engine.update_state(posterior, observation)
            candidates = np.setdiff1d(candidates, grid)
        return np.mean((engine.predict_scores(posterior) - utilities)[candidates] ** 2)

    selected_error = np.mean([compute_error(seed, is_random=False) for seed in range(300)])
    random_error = np.mean([compute_error(seed, is_random=True) for seed in range(300)])
    assert selected_error < 0.95 * random_error


def test_posterior_fits_in_64_kilobytes():
    engine = AdaptiveEngine(generate_features(0, feature_count=MAX_FEATURE_COUNT))
    posterior = engine.update_state(engine.create_state(), RoundObservation((0,), (1,), True))
    assert posterior.mean.nbytes + posterior.covariance.nbytes < 64_000


def test_cold_start_weights_apply_after_the_first_answer_and_only_without_a_prior():
    features = generate_features(0)
    weights = np.arange(8) / 8
    neutral_prior = build_neutral_prior(features)
    cold_start_engine = AdaptiveEngine(features, cold_start_weights=weights)
    equivalent_engine = AdaptiveEngine(features, replace(neutral_prior, mean=np.append(weights, 0)))
    engine_with_prior = AdaptiveEngine(features, neutral_prior, cold_start_weights=weights)

    def predict_after_round(engine, liked_rows=(0,), rejected_rows=(1,)):
        observation = RoundObservation(liked_rows, rejected_rows, True)
        return engine.predict_scores(engine.update_state(engine.create_state(), observation))

    assert not predict_after_round(cold_start_engine, (), ()).any()
    assert predict_after_round(cold_start_engine) == pytest.approx(predict_after_round(equivalent_engine))
    assert predict_after_round(engine_with_prior) == pytest.approx(predict_after_round(AdaptiveEngine(features)))


def test_grid_matches_brute_force_greedy_variance_reduction():
    features = generate_features(3, 24).astype(float)
    engine = AdaptiveEngine(features)
    design = np.hstack([features, -np.ones((24, 1))])
    covariance = engine.create_state().covariance
    expected_rows = []
    for _ in range(6):
        updated_covariances = [
            covariance - 2 / np.pi * np.outer(direction, direction) / (direction @ inputs + CONFIG.residual_std**2)
            for direction, inputs in zip(design @ covariance, design, strict=True)
        ]
        remaining_variances = {
            row: np.trace(np.cov(features.T) @ updated_covariances[row][:-1, :-1])
            for row in range(24)
            if row not in expected_rows
        }
        expected_rows.append(min(remaining_variances, key=remaining_variances.get))
        covariance = updated_covariances[expected_rows[-1]]
    assert select_first_question(engine, np.arange(24), 6) == expected_rows


def test_pair_avoids_the_axis_that_the_prior_mean_already_orders():
    features = np.repeat([[1.2, 0], [-1.2, 0], [0, 1], [0, -1]], 2, axis=0)

    def select_axes(first_axis_weight):
        prior = replace(build_neutral_prior(features), mean=np.array([first_axis_weight, 0, 0]))
        return {row // 4 for row in select_first_question(AdaptiveEngine(features, prior), np.arange(8), 2)}

    assert (select_axes(0), select_axes(0.6)) == ({0}, {1})
