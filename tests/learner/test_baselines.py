"""The baseline engines of Yang et al."""

from typing import get_args

import numpy as np
import pytest

from plateclick_learner.algorithms.quiz.base import RoundObservation
from plateclick_learner.algorithms.quiz.baselines import PerceptronEngine, VariantName, create_variant_engine


def test_perceptron_updates_only_on_misclassified_recipes():
    engine = PerceptronEngine(np.array([[1.0, 0], [2, 1], [1, 3]]))
    state = engine.update_state(engine.create_state(), RoundObservation((0, 1), (2,), False))
    assert state.weights.tolist() == [0, -3]
    assert state.is_explored.all()


@pytest.mark.parametrize("name", get_args(VariantName))
def test_variant_scores_the_liked_cluster_higher(name):
    rng = np.random.default_rng(0)
    is_liked = np.arange(80) < 40
    engine = create_variant_engine(name, np.where(is_liked, 1, -1)[:, None] + rng.normal(size=(80, 4)) / 3)
    state = engine.create_state()
    candidates = np.arange(80)
    for count in (10, 10, 2, 2, 2):
        rows = np.array(engine.select_question(state, candidates, count, count == 2, rng))
        assert len(set(rows) & set(candidates)) == count
        observation = RoundObservation(tuple(rows[is_liked[rows]]), tuple(rows[~is_liked[rows]]), count == 2)
        state = engine.update_state(state, observation)
        candidates = np.setdiff1d(candidates, rows)
    scores = engine.predict_scores(state)
    assert scores[is_liked].mean() > scores[~is_liked].mean()
