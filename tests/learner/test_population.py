"""Fitting the population model, and building a prior from it."""

from functools import reduce

import numpy as np
import pytest

from plateclick_common.vectors import l2_normalize
from plateclick_learner.algorithms.quiz.adaptive import AdaptiveConfig, AdaptiveEngine
from plateclick_learner.algorithms.quiz.base import RoundObservation
from plateclick_learner.algorithms.quiz.population import build_prior, fit_population_model

CONFIG = AdaptiveConfig()
RECIPE_COUNT = 60
FEATURE_COUNT = 6
FEATURES = l2_normalize(np.random.default_rng(0).normal(size=(RECIPE_COUNT, FEATURE_COUNT))).astype(np.float32)
RECIPE_IDS = [f"recipe-{row}" for row in range(RECIPE_COUNT)]
ROWS_BY_ID = {recipe_id: row for row, recipe_id in enumerate(RECIPE_IDS)}
WEIGHT_MEANS = np.array([1.5, 0, 0, 0, 0, 0])
WEIGHT_STDS = np.array([0.5, 2, 0.5, 0.5, 0.5, 0.5])
POPULAR_ROW = 7


def answer_grid(rows, utilities):
    return RoundObservation(tuple(rows[utilities[rows] > 0]), tuple(rows[utilities[rows] <= 0]), False)


def simulate_quizzes(user_count, seed=1):
    """Every user likes the first axis and POPULAR_ROW, and users disagree on the second axis."""
    rng = np.random.default_rng(seed)
    quizzes = []
    for _ in range(user_count):
        utilities = FEATURES @ rng.normal(WEIGHT_MEANS, WEIGHT_STDS)
        utilities += rng.normal(size=RECIPE_COUNT) * CONFIG.residual_std
        utilities[POPULAR_ROW] += 2
        quizzes.append([answer_grid(rows, utilities) for rows in rng.permutation(RECIPE_COUNT)[:30].reshape(3, 10)])
    return quizzes


def fit_prior(quizzes):
    return build_prior(fit_population_model(RECIPE_IDS, FEATURES, quizzes), ROWS_BY_ID, FEATURES)


def compute_utility_moments(prior, features):
    """Return the mean and covariance of the recipes' utilities across users."""
    return features @ prior.mean[:-1] + prior.item_bias, features @ prior.covariance[:-1, :-1] @ features.T


@pytest.fixture(scope="module")
def model():
    return fit_population_model(RECIPE_IDS, FEATURES, simulate_quizzes(300))


def test_fit_recovers_the_mean_variance_and_item_bias(model):
    prior = build_prior(model, ROWS_BY_ID, FEATURES)
    assert prior.mean[:-1] == pytest.approx(WEIGHT_MEANS, abs=0.35)
    assert np.sqrt(prior.covariance.diagonal()[:-1]) == pytest.approx(WEIGHT_STDS, abs=0.45)
    assert prior.item_bias.argmax() == POPULAR_ROW


def test_prior_improves_accuracy_for_new_users(model):
    def compute_accuracy(engine):
        outcomes = []
        for *observations, held_out in simulate_quizzes(200, seed=2):
            scores = engine.predict_scores(reduce(engine.update_state, observations, engine.create_state()))
            outcomes += [
                scores[liked_row] > scores[rejected_row]
                for liked_row in held_out.liked_rows
                for rejected_row in held_out.rejected_rows
            ]
        return np.mean(outcomes)

    accuracy_with_prior = compute_accuracy(AdaptiveEngine(FEATURES, build_prior(model, ROWS_BY_ID, FEATURES)))
    assert accuracy_with_prior > compute_accuracy(AdaptiveEngine(FEATURES)) + 0.02


def test_fit_returns_none_with_fewer_than_five_users():
    empty_quizzes = [[], [RoundObservation((), (), True)]]
    assert fit_population_model(RECIPE_IDS, FEATURES, [*simulate_quizzes(4), *empty_quizzes]) is None
    assert fit_population_model(RECIPE_IDS, FEATURES, simulate_quizzes(5)) is not None


def test_fit_returns_none_without_features():
    assert fit_population_model(RECIPE_IDS, FEATURES[:, :0], simulate_quizzes(5)) is None


def test_prior_variance_stays_high_with_few_users():
    assert np.linalg.eigvalsh(fit_prior(simulate_quizzes(5)).covariance[:-1, :-1]).min() > 0.5


def test_fit_does_not_diverge_on_identical_users():
    (quiz,) = simulate_quizzes(1)
    utilities, _ = compute_utility_moments(fit_prior([quiz] * 400), FEATURES)
    assert np.abs(utilities).max() < 10
    assert utilities[list(quiz[0].liked_rows)].min() > utilities[list(quiz[0].rejected_rows)].max()


def test_prior_is_invariant_to_basis_rotation_and_catalog_edits(model):
    rng = np.random.default_rng(3)
    rows = rng.permutation(RECIPE_COUNT)[:40]
    rotated_features = (FEATURES[rows] @ np.linalg.qr(rng.normal(size=(9, FEATURE_COUNT))).Q.T).astype(np.float32)
    rows_by_id = {RECIPE_IDS[old_row]: new_row for new_row, old_row in enumerate(rows)}
    prior = build_prior(model, rows_by_id, rotated_features)
    mean, covariance = compute_utility_moments(prior, rotated_features)
    expected_mean, expected_covariance = compute_utility_moments(build_prior(model, ROWS_BY_ID, FEATURES), FEATURES)
    assert mean == pytest.approx(expected_mean[rows], abs=1e-4)
    assert covariance == pytest.approx(expected_covariance[np.ix_(rows, rows)], abs=1e-2)
    assert np.linalg.eigvalsh(prior.covariance).min() > 0


def test_new_recipe_utility_is_predicted_from_its_features(model):
    features = np.vstack([FEATURES, np.eye(FEATURE_COUNT, dtype=np.float32)[:1]])
    utilities, _ = compute_utility_moments(build_prior(model, ROWS_BY_ID, features), features)
    assert utilities[-1] == pytest.approx(WEIGHT_MEANS[0], abs=0.35)


def test_prior_is_neutral_if_no_stored_recipe_remains(model):
    prior = build_prior(model, {}, FEATURES)
    assert not prior.mean[:-1].any()
    assert prior.covariance[:-1, :-1] == pytest.approx(np.eye(FEATURE_COUNT))


@pytest.mark.parametrize("adjustment", [-0.5, 0.5])
def test_fit_recovers_the_pair_threshold_offset(adjustment):
    def simulate_rounds(rng):
        utilities = FEATURES @ rng.normal(size=FEATURE_COUNT) + rng.normal(size=RECIPE_COUNT) * CONFIG.residual_std
        grid_rows, pair_rows = np.split(rng.permutation(RECIPE_COUNT)[:30], [10])
        yield answer_grid(grid_rows, utilities)
        for pair in pair_rows.reshape(-1, 2):
            worse_row, better_row = sorted(pair, key=utilities.__getitem__)
            if utilities[better_row] + CONFIG.pair_threshold_offset + adjustment > 0:
                yield RoundObservation((better_row,), (worse_row,), True)
            else:
                yield RoundObservation((), (worse_row, better_row), True)

    prior = fit_prior([list(simulate_rounds(np.random.default_rng(seed))) for seed in range(100)])
    assert prior.pair_offset_adjustment == pytest.approx(adjustment, abs=0.25)
