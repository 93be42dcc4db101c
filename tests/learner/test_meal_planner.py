"""The meal planner's two ways to solve a day with bounds."""

import numpy as np
import pytest

from plateclick_learner.algorithms import meal_planner
from plateclick_learner.algorithms.meal_planner import DailyBound, InfeasiblePlanError, plan_meals


@pytest.mark.parametrize("seed", range(20))
def test_exhaustive_search_agrees_with_the_solver(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    scores = rng.normal(size=30)
    amounts = rng.uniform(size=30)
    features = np.eye(30, dtype=np.float32)
    candidates_by_meal = [rng.choice(30, 12, replace=False) for _ in range(1 + seed % 3)]
    minimum = rng.uniform(0, len(candidates_by_meal))
    bounds = [DailyBound("salt", "the salt range", amounts, minimum, minimum + 0.1)]

    def compute_total_score_or_error():
        try:
            return scores[plan_meals(scores, features, candidates_by_meal, 1, bounds)[0]].sum()
        except InfeasiblePlanError as error:
            return str(error)

    exhaustive_result = compute_total_score_or_error()
    monkeypatch.setattr(meal_planner, "MAX_EXHAUSTIVE_COMBINATIONS", 0)
    assert exhaustive_result == pytest.approx(compute_total_score_or_error(), abs=1e-3)
