"""A simulated quiz taker, who answers from a real user's ratings."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from plateclick.evaluation.metrics import compute_pairwise_accuracy, compute_top_bottom_accuracy
from plateclick_learner.algorithms.arrays import Floats, Rows
from plateclick_learner.algorithms.quiz.base import QuizEngine, RoundObservation
from plateclick_learner.catalog.recipe_table import RecipeTable
from plateclick_learner.quizzes.questions import PAIR_SIZE, compute_question_sizes, select_candidates

HELD_OUT_FRACTION = 0.3
MAX_HELD_OUT_COUNT = 300
"""Every pair of held-out recipes is compared, so this bounds the cost."""


@dataclass(frozen=True)
class QuizTrial:
    """One split of a user's rated recipes, and the seed of the quiz."""

    candidate_rows: Rows
    held_out_rows: Rows
    """In random order, so that tied scores favor no recipe."""
    held_out_ratings: Floats
    seed: int


class SimulatedUser:
    def __init__(self, recipes: RecipeTable, ratings_by_row: Mapping[int, float], round_count: int) -> None:
        """The ratings are centered: a positive one means that the user likes the recipe."""
        self.rated_rows = np.array(sorted(ratings_by_row), np.intp)
        self._recipes = recipes
        self._ratings_by_row = ratings_by_row
        self._round_count = round_count
        self._held_out_count = min(int(HELD_OUT_FRACTION * len(ratings_by_row)), MAX_HELD_OUT_COUNT)
        self.is_testable = self._held_out_count >= PAIR_SIZE and len(set(ratings_by_row.values())) > 1

    def sample_trial(self, rng: np.random.Generator) -> QuizTrial:
        """Return a random split whose held-out ratings are not all equal."""
        while True:
            held_out_rows, candidate_rows = np.split(rng.permutation(self.rated_rows), [self._held_out_count])
            ratings = np.array([self._ratings_by_row[row] for row in held_out_rows.tolist()])
            if ratings.min() < ratings.max():
                return QuizTrial(candidate_rows, held_out_rows, ratings, int(rng.integers(2**63)))

    def run_trial(self, engine: QuizEngine[Any], trial: QuizTrial) -> Floats:
        """Return the pairwise and top-bottom accuracies as columns, before the quiz and after each round.

        If the quiz runs out of candidates, its last accuracies fill the remaining rounds.
        """
        rounds = self.take_quiz(engine, trial.candidate_rows, np.random.default_rng(trial.seed))
        states = [engine.create_state(), *(state for _, state in rounds)]
        scores = np.array([engine.predict_scores(state)[trial.held_out_rows] for state in states])
        ratings = trial.held_out_ratings
        accuracies = [compute_pairwise_accuracy(scores, ratings), compute_top_bottom_accuracy(scores, ratings)]
        return np.pad(np.transpose(accuracies), [(0, self._round_count + 1 - len(states)), (0, 0)], mode="edge")

    def take_quiz(
        self, engine: QuizEngine[Any], allowed_rows: Rows, rng: np.random.Generator
    ) -> Iterator[tuple[RoundObservation, Any]]:
        """Yield each answer, with the engine's state after it."""
        state = engine.create_state()
        candidates = np.flatnonzero(select_candidates(self._recipes, self._recipes.build_row_mask(allowed_rows)))
        for size in compute_question_sizes(len(candidates), len(candidates), range(1, self._round_count + 1)):
            shown_rows = engine.select_question(state, candidates, size, size == PAIR_SIZE, rng)
            observation = self.answer_question(rng.permutation(shown_rows).tolist())
            state = engine.update_state(state, observation)
            candidates = candidates[~np.isin(candidates, shown_rows)]
            yield observation, state

    def answer_question(self, shown_rows: list[int]) -> RoundObservation:
        """In a grid, like every positive rating. In a pair, like the higher or the first, unless both are negative."""
        is_pair = len(shown_rows) == PAIR_SIZE
        if is_pair:
            best_row = max(shown_rows, key=self._ratings_by_row.__getitem__)
            liked_rows = [best_row] if self._ratings_by_row[best_row] >= 0 else []
        else:
            liked_rows = [row for row in shown_rows if self._ratings_by_row[row] > 0]
        return RoundObservation(tuple(liked_rows), tuple(row for row in shown_rows if row not in liked_rows), is_pair)
