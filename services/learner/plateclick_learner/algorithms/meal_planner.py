"""Selects a meal plan's recipes one day at a time. A day with bounds on its sums is a small integer program."""

import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
lazy from scipy.optimize import Bounds, LinearConstraint, milp

from plateclick_common.ueda import compute_recency_weight
from plateclick_learner.algorithms.arrays import Floats, Rows, sample_evenly, select_top_k
from plateclick_learner.algorithms.ranking.blend import BlendConfig
from plateclick_learner.algorithms.ranking.diversity import compute_redundancy

DUPLICATE_PENALTY = 1_000.0
"""The penalty for the identical recipe, which therefore repeats within a week only if there is no alternative."""
TOP_CANDIDATE_COUNT = 100
"""A meal is selected from this many of its top-scoring recipes, plus the two sets below if there are bounds."""
EXTREME_CANDIDATE_COUNT = 15
"""For each bound, this many recipes with the highest amounts and as many with the lowest."""
SAMPLED_CANDIDATE_COUNT = 100
"""An even sample of all of the meal's recipes."""
OPTIMIZATION_TIMEOUT_SECONDS = 0.3
"""The solver's time limit for a day's optimal solution."""
FEASIBILITY_TIMEOUT_SECONDS = 5
"""The solver's time limit for any feasible solution, if the optimization found none."""
PLAN_TIMEOUT_SECONDS = 30
MAX_EXHAUSTIVE_COMBINATIONS = 200_000
MILP_TIMEOUT_STATUS = 1
MILP_INFEASIBLE_STATUS = 2

type MealSlot = tuple[int, int]
"""The indices of a day and of a meal within it."""


@dataclass(frozen=True)
class DailyBound:
    quantity: str
    """The name of what is summed, such as `calories_kcal`."""
    expression: str
    """The bound as error messages show it, such as `calories_kcal<=2000`."""
    amounts: Floats
    """The quantity for every recipe."""
    minimum: float = -np.inf
    maximum: float = np.inf


class InfeasiblePlanError(Exception):
    """No plan satisfies the constraints, or none was found within the time limit."""


def plan_meals(
    scores: Floats,
    features: Floats,
    candidates_by_meal: Sequence[Rows],
    day_count: int,
    bounds: Sequence[DailyBound] = (),
    fixed_rows: Mapping[MealSlot, int] | None = None,
    avoid_repeats: bool = True,
) -> list[list[int]]:
    """Return the rows of each day's meals.

    `candidates_by_meal` has the allowed rows for each meal of a day, and `fixed_rows` preassigns some slots. Without
    `avoid_repeats`, only identical recipes on other days are penalized, not similar ones.
    """
    shortlists = [_select_candidates(scores, rows, bounds) for rows in candidates_by_meal]
    assigned_rows = dict(fixed_rows or {})
    deadline = time.monotonic() + PLAN_TIMEOUT_SECONDS
    for day in range(day_count):
        if time.monotonic() > deadline:
            raise InfeasiblePlanError(
                f"Planning exceeded {PLAN_TIMEOUT_SECONDS} seconds at day {day + 1} of days={day_count}. "
                "Widen `daily_nutrients` or `daily_minutes`, or reduce `days`."
            )
        candidates = [
            np.array([assigned_rows[day, meal]]) if (day, meal) in assigned_rows else rows
            for meal, rows in enumerate(shortlists)
        ]
        other_meals = [(abs(other_day - day), row) for (other_day, _), row in assigned_rows.items() if other_day != day]
        values = [
            scores[rows] - _compute_repeat_penalties(features, rows, other_meals, avoid_repeats) for rows in candidates
        ]
        if bounds:
            day_rows = _solve_day(candidates, values, bounds, day)
        else:
            day_rows = _select_greedily(candidates, values, features)
        assigned_rows |= {(day, meal): row for meal, row in enumerate(day_rows)}
    return [[assigned_rows[day, meal] for meal in range(len(shortlists))] for day in range(day_count)]


def _select_candidates(scores: Floats, rows: Rows, bounds: Sequence[DailyBound]) -> Rows:
    subsets = [select_top_k(scores, rows, TOP_CANDIDATE_COUNT)]
    if bounds:
        subsets += [
            select_top_k(sign * bound.amounts, rows, EXTREME_CANDIDATE_COUNT) for bound in bounds for sign in (1, -1)
        ]
        subsets.append(sample_evenly(rows, SAMPLED_CANDIDATE_COUNT))
    return np.unique(np.concatenate(subsets))


def _compute_repeat_penalties(
    features: Floats, rows: Rows, other_meals: Sequence[tuple[int, int]], penalize_similar: bool = True
) -> Floats:
    """Apply Ueda et al.'s Eq. 6 and 7 to `rows`. Each of `other_meals` is a distance in days and a row.

    An identical recipe also has a small penalty at any distance.
    """
    planned_rows = np.array([row for _, row in other_meals], np.intp)
    weights = compute_recency_weight([day_distance for day_distance, _ in other_meals])
    redundancy = compute_redundancy(features[rows] @ features[planned_rows].T)
    is_identical = rows[:, None] == planned_rows
    repetition = penalize_similar * redundancy @ weights + is_identical.sum(axis=1) / 2
    penalties: Floats = BlendConfig.repeat_penalty * repetition + DUPLICATE_PENALTY * is_identical @ weights
    return penalties


def _select_greedily(candidates: list[Rows], values: list[Floats], features: Floats) -> list[int]:
    """Assign a day's meals in order of their number of candidates, fewest first."""
    rows_by_meal: dict[int, int] = {}
    for meal in sorted(range(len(candidates)), key=lambda meal: len(candidates[meal])):
        penalties = _compute_repeat_penalties(features, candidates[meal], [(0, row) for row in rows_by_meal.values()])
        rows_by_meal[meal] = int(candidates[meal][(values[meal] - penalties).argmax()])
    return [rows_by_meal[meal] for meal in range(len(candidates))]


def _solve_day(candidates: list[Rows], values: list[Floats], bounds: Sequence[DailyBound], day: int) -> list[int]:
    if rows := _search_exhaustively(candidates, values, bounds):
        return rows
    status, rows = _solve_integer_program(candidates, bounds, -np.concatenate(values), OPTIMIZATION_TIMEOUT_SECONDS)
    if not rows and status == MILP_TIMEOUT_STATUS:
        status, rows = _solve_integer_program(candidates, bounds, None, FEASIBILITY_TIMEOUT_SECONDS)
    if rows:
        return rows
    if status != MILP_INFEASIBLE_STATUS:
        raise InfeasiblePlanError(
            f"No solution for day {day + 1} was found within {FEASIBILITY_TIMEOUT_SECONDS} seconds. "
            "Widen `daily_nutrients` or `daily_minutes`, or list fewer `courses`."
        )
    if conflicting_bounds := _find_conflicting_bounds(candidates, bounds):
        expressions = " together with ".join(bound.expression for bound in conflicting_bounds)
        raise InfeasiblePlanError(f"No combination of recipes was found for day {day + 1} that meets {expressions}.")
    raise InfeasiblePlanError(f"There are too few different dishes for the {len(candidates)} meals of day {day + 1}.")


def _find_conflicting_bounds(candidates: list[Rows], bounds: Sequence[DailyBound]) -> list[DailyBound]:
    """Return a subset of `bounds` that is infeasible, and becomes feasible without any one of its elements."""
    conflicting = list(bounds)
    for bound in bounds:
        remaining = [other for other in conflicting if other is not bound]
        status, _ = _solve_integer_program(candidates, remaining, None, OPTIMIZATION_TIMEOUT_SECONDS)
        if status == MILP_INFEASIBLE_STATUS:
            conflicting = remaining
    return conflicting


def _search_exhaustively(candidates: list[Rows], values: list[Floats], bounds: Sequence[DailyBound]) -> list[int]:
    """Return the best feasible combination, or an empty list if there is none or there are too many to enumerate.

    For two meals and one bound, planning a day this way takes 1.4 ms, against 76 ms with the solver.
    """
    if math.prod(map(len, candidates)) > MAX_EXHAUSTIVE_COMBINATIONS:
        return []
    row_grids = np.ix_(*candidates)
    total_values = np.asarray(sum(np.ix_(*values)))
    is_feasible = np.ones(total_values.shape, bool)
    for first_rows, second_rows in combinations(row_grids, 2):
        is_feasible &= first_rows != second_rows
    for bound in bounds:
        amounts = sum(bound.amounts[rows] for rows in row_grids)
        is_feasible &= (bound.minimum <= amounts) & (amounts <= bound.maximum)
    if not is_feasible.any():
        return []
    indices = np.unravel_index(np.where(is_feasible, total_values, -np.inf).argmax(), is_feasible.shape)
    return [int(rows[index]) for rows, index in zip(candidates, indices, strict=True)]


def _solve_integer_program(
    candidates: list[Rows], bounds: Sequence[DailyBound], costs: Floats | None, timeout_seconds: float
) -> tuple[int, list[int]]:
    """Return the solver's status and a row for each meal, if it found any. Without `costs`, any solution is optimal."""
    rows = np.concatenate(candidates)
    meal_indices = np.repeat(np.arange(len(candidates)), list(map(len, candidates)))
    distinct_rows, counts = np.unique(rows, return_counts=True)
    constraints = [
        LinearConstraint(meal_indices == np.arange(len(candidates))[:, None], 1, 1),
        *(LinearConstraint(bound.amounts[rows], bound.minimum, bound.maximum) for bound in bounds),
    ]
    if (counts > 1).any():  # a recipe appears at most once in a day
        constraints.append(LinearConstraint(rows == distinct_rows[counts > 1, None], 0, 1))
    result = milp(
        np.zeros(len(rows)) if costs is None else costs.astype(float),
        constraints=constraints,
        integrality=np.ones_like(rows),
        bounds=Bounds(0, 1),
        options={"time_limit": timeout_seconds, "presolve": False},
    )
    return result.status, [] if result.x is None else rows[result.x > 0.5].tolist()
