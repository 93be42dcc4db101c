"""A user's affinities for groups of recipes, and their confidences."""

import numpy as np
import pytest

from plateclick_common.vectors import l2_normalize
from plateclick_learner.algorithms.affinity import AffinityModel
from plateclick_learner.algorithms.quiz.adaptive import AdaptiveConfig, AdaptiveEngine, Prior
from plateclick_learner.algorithms.quiz.base import RoundObservation
from plateclick_learner.algorithms.ranking.interactions import EventCode, Interactions

RECIPE_COUNT = 120
FEATURES = l2_normalize(
    np.repeat(np.eye(6, 10), 20, axis=0) + np.random.default_rng(0).normal(size=(RECIPE_COUNT, 10)) / 5
)
GROUP_ROWS = np.arange(RECIPE_COUNT).reshape(6, 20).tolist()
MODEL = AffinityModel(FEATURES, np.arange(RECIPE_COUNT), GROUP_ROWS)
ENGINE = AdaptiveEngine(FEATURES)


def build_interactions(rows=(), code=EventCode.COOKED):
    return Interactions(np.array(rows, np.intp), np.full(len(rows), code), np.zeros(len(rows)))


def test_affinities_are_neutral_without_evidence():
    affinities = MODEL.predict_affinities(ENGINE.create_state(), build_interactions())
    assert (affinities.means.tolist(), affinities.confidences.tolist()) == ([0] * 6, [0.5] * 6)


def test_affinity_is_the_group_mean_score_minus_the_catalog_mean_score():
    prior = Prior(np.ones(11), np.eye(11), np.linspace(0, 1, RECIPE_COUNT))
    engine = AdaptiveEngine(FEATURES, prior)
    catalog_rows = np.arange(100)
    posterior = engine.update_state(engine.create_state(), RoundObservation((0, 1, 110), (25, 50), False))
    scores = engine.predict_scores(posterior)
    model = AffinityModel(FEATURES, catalog_rows, GROUP_ROWS[:5], prior)
    expected_means = scores[GROUP_ROWS[:5]].mean(axis=1) - scores[catalog_rows].mean()
    assert model.predict_affinities(posterior, build_interactions()).means == pytest.approx(expected_means)


def test_empty_group_and_whole_catalog_have_minimum_confidence():
    model = AffinityModel(FEATURES, np.arange(RECIPE_COUNT), [[], range(RECIPE_COUNT)])
    affinities = model.predict_affinities(ENGINE.create_state(), build_interactions([0, 1]))
    assert affinities.confidences.tolist() == [0.5, 0.5]


@pytest.mark.parametrize(("code", "sign"), [(EventCode.COOKED, 1), (EventCode.DISLIKED, -1)])
def test_confidence_grows_with_the_event_count(code, sign):
    short_history, long_history = (
        MODEL.predict_affinities(ENGINE.create_state(), build_interactions(range(count), code)) for count in (2, 20)
    )
    assert 0 < sign * short_history.means[0] < sign * long_history.means[0]
    assert 0.5 < short_history.confidences[0] < 0.8 < long_history.confidences[0]


def test_confidence_is_calibrated():
    config = AdaptiveConfig()
    rng = np.random.default_rng(1)
    confidences = []
    is_sign_correct = []
    for _ in range(400):
        utilities = FEATURES @ rng.normal(size=10) + config.residual_std * rng.normal(size=RECIPE_COUNT)
        rows = rng.permutation(RECIPE_COUNT)[:20]
        is_liked = utilities[rows] > config.threshold_std * rng.normal()
        observation = RoundObservation(tuple(rows[is_liked]), tuple(rows[~is_liked]), False)
        posterior = ENGINE.update_state(ENGINE.create_state(), observation)
        affinities = MODEL.predict_affinities(posterior, build_interactions())
        confidences += affinities.confidences.tolist()
        is_sign_correct += (affinities.means * (utilities[GROUP_ROWS].mean(axis=1) - utilities.mean()) > 0).tolist()
    assert np.mean(confidences) == pytest.approx(np.mean(is_sign_correct), abs=0.04)
