"""The candidates and the size of a quiz's next question. The engine selects among the candidates."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from plateclick_learner.algorithms.arrays import Mask
from plateclick_learner.catalog.recipe_table import RecipeTable
from plateclick_learner.quizzes.state import QuizState
from plateclick_learner.users.answers import QuizRound
from plateclick_learner.users.context import UserContext

GRID_ROUND_COUNT = 2
MAX_GRID_SIZE = 10
MIN_GRID_SIZE = 3
PAIR_SIZE = 2
MIN_PHOTO_CANDIDATES = 46
"""The number of recipes that a default quiz shows: two grids and thirteen pairs."""


def select_candidates(recipes: RecipeTable, allowed_mask: Mask) -> Mask:
    """Keep only recipes with photos if there are enough of them, because users prefer any photo to a drawing."""
    photo_mask = allowed_mask & recipes.has_usable_photo
    return photo_mask if np.count_nonzero(photo_mask) >= MIN_PHOTO_CANDIDATES else allowed_mask


def compute_question_sizes(candidate_count: int, remaining_count: int, round_numbers: Iterable[int]) -> list[int]:
    """Return the number of recipes in each round, until the `remaining_count` unshown candidates are exhausted.

    A grid has at most a third of all `candidate_count` candidates.
    """
    grid_size = min(MAX_GRID_SIZE, candidate_count // 3)
    sizes = []
    for round_number in round_numbers:
        if remaining_count < PAIR_SIZE:
            break
        is_grid = round_number <= GRID_ROUND_COUNT and grid_size >= MIN_GRID_SIZE
        size = min(grid_size, remaining_count) if is_grid else PAIR_SIZE
        sizes.append(size)
        remaining_count -= size
    return sizes


def needs_question(quiz: QuizState, recipes: RecipeTable, allowed_mask: Mask) -> bool:
    """Return whether the quiz lacks a pending question, or has one with a recipe that is no longer allowed."""
    if quiz.pending_round is None:
        return not quiz.is_done
    return not allowed_mask[recipes.find_rows(quiz.pending_round.dishes)].all()


async def add_next_question(quiz: QuizState, context: UserContext, allowed_mask: Mask) -> QuizState:
    """Select the next question, or replace the pending one. If too few candidates remain, end the quiz."""
    engine, state = await context.load_engine_state()
    recipes = context.snapshot.recipes
    round_number = len(quiz.answered_rounds) + 1
    candidate_mask = select_candidates(recipes, allowed_mask)
    remaining_mask = _exclude_shown(candidate_mask, recipes, quiz.answered_rounds)
    sizes = compute_question_sizes(
        int(np.count_nonzero(candidate_mask)),
        int(np.count_nonzero(remaining_mask)),
        range(round_number, quiz.options.rounds + 1),
    )
    if not sizes:
        return replace(quiz, rounds=quiz.answered_rounds, total_rounds=round_number - 1)

    # Candidates are taken in order of priority. A recipe that is not embedded has no features to select it by, and its
    # rating takes effect once it is embedded. Recipes from the user's other quizzes come last.
    is_embedded = context.snapshot.is_embedded
    unseen_mask = _exclude_shown(remaining_mask, recipes, context.answers)
    size = sizes[0]
    rng = np.random.default_rng([quiz.seed, round_number])
    rows: list[int] = []
    for mask in (unseen_mask & is_embedded, unseen_mask & ~is_embedded, remaining_mask & ~unseen_mask):
        if len(rows) < size and len(candidates := np.flatnonzero(mask)):
            count = min(size - len(rows), len(candidates))
            rows += engine.select_question(state, candidates, count, count == size == PAIR_SIZE, rng)
    replaced_round = quiz.pending_round
    next_round = QuizRound(
        kind="pair" if size == PAIR_SIZE else "grid",
        dishes=tuple(recipes.ids[row] for row in rng.permutation(rows).tolist()),  # shuffled against position bias
        withdrawn=(*replaced_round.withdrawn, replaced_round.dishes) if replaced_round else (),
    )
    return replace(quiz, rounds=(*quiz.answered_rounds, next_round), total_rounds=round_number - 1 + len(sizes))


def _exclude_shown(mask: Mask, recipes: RecipeTable, rounds: Iterable[QuizRound]) -> Mask:
    remaining_mask = mask.copy()
    shown_ids = [recipe_id for quiz_round in rounds for recipe_id in quiz_round.shown_ids]
    remaining_mask[recipes.find_rows(shown_ids)] = False
    return remaining_mask
