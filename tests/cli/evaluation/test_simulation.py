"""The simulated users of the quiz and ingredient evaluations."""

import numpy as np
from msgspec import to_builtins

from plateclick.evaluation.ingredients import evaluate_ingredient_extraction
from plateclick.evaluation.simulated_user import SimulatedUser
from plateclick_learner.algorithms.quiz.base import RoundObservation
from plateclick_learner.catalog.recipe_table import RecipeTable


def test_simulated_user_answers_from_ratings():
    user = SimulatedUser(RecipeTable(), {0: -2, 1: -1, 2: 0, 3: 1, 4: 2}, round_count=1)
    assert user.answer_question([0, 2, 3, 4]) == RoundObservation((3, 4), (0, 2), False)
    assert user.answer_question([3, 4]) == RoundObservation((4,), (3,), True)
    assert user.answer_question([1, 2]) == RoundObservation((2,), (1,), True)
    assert user.answer_question([0, 1]) == RoundObservation((), (0, 1), True)


def test_held_out_recipes_differ_in_rating_and_are_not_candidates():
    user = SimulatedUser(RecipeTable(), {row: float(row == 3) for row in range(10)}, round_count=1)
    rng = np.random.default_rng(0)
    for trial in (user.sample_trial(rng) for _ in range(20)):
        assert 3 in trial.held_out_rows
        assert sorted([*trial.held_out_rows, *trial.candidate_rows]) == list(range(10))


def test_favorite_extraction_beats_random_guessing():
    rng = np.random.default_rng(0)
    recipes = [[f"food {number}" for number in rng.choice(150, 7, replace=False)] for _ in range(120)]
    results = evaluate_ingredient_extraction(recipes, seed=0)
    assert results.favorites_by_cutoff[5].precision.mean > 1.5 * results.random_precision.mean
    assert results.favorites_by_cutoff[20].recall.mean > results.favorites_by_cutoff[5].recall.mean
    assert list(to_builtins(results)) == ["people", "favourites", "dislikes", "chance"]
    assert evaluate_ingredient_extraction(recipes[:99], seed=0) is None
    assert evaluate_ingredient_extraction([["salt"]] * 120, seed=0) is None
