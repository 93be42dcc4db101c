"""PlateClickEngine against a loop-by-loop transcription of the paper, which keeps the paper's symbols."""

import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plateclick_learner.algorithms.quiz.base import RoundObservation
from plateclick_learner.algorithms.quiz.plateclick import PlateClickConfig, PlateClickEngine, PlateClickState


def compute_reference_alpha_squared(f):
    total = 0
    for f_i in f:
        for f_j in f:
            total += math.dist(f_i, f_j) ** 2
    return total / len(f) ** 2


def run_reference_update(f, shown_rows, liked_rows, explored_rows, p, beta, delta):
    alpha_squared = compute_reference_alpha_squared(f)
    explored_rows = set(explored_rows)
    new_p = list(p)
    for i in range(len(f)):
        u_i = 0
        for j in shown_rows:
            y_j = 1 if j in liked_rows else -1  # Eq. 5
            distance = math.dist(f[i], f[j])
            w_ij = math.exp(-(distance**2) / (2 * alpha_squared)) if distance <= delta else 0  # Eq. 7
            u_i += w_ij * y_j  # Eq. 9
        new_p[i] = p[i] * math.exp(beta * u_i / p[i])  # Eq. 4
        if min(math.dist(f[i], f[j]) for j in shown_rows) <= delta:  # Eq. 10
            explored_rows.add(i)
    return explored_rows, [value / sum(new_p) for value in new_p]


def run_reference_k_means_plus_plus(f, count, rng):
    selected_rows = [rng.choice(len(f))]
    while len(selected_rows) < count:
        weights = [0] * len(f)
        for i in range(len(f)):
            weights[i] = min(math.dist(f[i], f[j]) ** 2 for j in selected_rows)
        selected_rows.append(rng.choice(len(f), p=[weight / sum(weights) for weight in weights]))
    return selected_rows


def generate_features(seed, recipe_count=40):
    return np.random.default_rng(seed).normal(size=(recipe_count, 6))


@pytest.mark.parametrize("seed", range(12))
def test_whole_quiz_matches_the_paper(seed):
    features = generate_features(seed)
    rng = np.random.default_rng(seed)
    # At this learning rate, the paper's unbounded exponent stays finite.
    engine = PlateClickEngine(features, PlateClickConfig(learning_rate=0.04, max_exponent=math.inf))
    # With 780 distances, δ falls strictly between two of them.
    distances = [math.dist(features[i], features[j]) for i in range(40) for j in range(i)]
    delta = float(np.quantile(distances, 0.25))
    state = engine.create_state()
    explored_rows = set()
    p = [1 / 40] * 40
    for round_number in range(1, 16):  # Algorithm 1
        is_pair = round_number > 2
        rows = engine.select_question(state, np.arange(40), 2 if is_pair else 10, is_pair, rng)
        if is_pair:  # Algorithm 4
            assert p[rows[0]] >= np.percentile(p, 99) * (1 - 1e-9)
            assert rows[1] not in explored_rows or explored_rows | {rows[0]} == set(range(40))
        liked_rows = tuple(row for row in rows if rng.random() < 0.4)
        state = engine.update_state(state, RoundObservation(liked_rows, tuple(set(rows) - set(liked_rows)), is_pair))
        explored_rows, p = run_reference_update(features, rows, liked_rows, explored_rows, p, 0.04 / 40, delta)
        assert np.exp(state.log_probabilities) == pytest.approx(p, rel=1e-9)
        assert set(np.flatnonzero(state.is_explored)) == explored_rows


def test_default_config_matches_the_paper_below_the_exponent_bound():
    features = generate_features(0)
    engine = PlateClickEngine(features)
    state = engine.update_state(engine.create_state(), RoundObservation((0, 1, 2), (3, 4, 5, 6, 7, 8, 9), False))
    delta = engine.delta_squared**0.5
    _, p = run_reference_update(features, range(10), {0, 1, 2}, set(), [1 / 40] * 40, 0.2 / 40, delta)
    assert np.exp(state.log_probabilities) == pytest.approx(p, rel=1e-9)


@pytest.mark.parametrize("seed", range(12))
def test_grid_matches_the_papers_k_means_plus_plus(seed):
    features = generate_features(seed)
    engine = PlateClickEngine(features)
    grid = engine.select_question(engine.create_state(), np.arange(40), 10, False, np.random.default_rng(seed))
    assert grid == run_reference_k_means_plus_plus(features, 10, np.random.default_rng(seed))


def test_pair_is_sampled_uniformly_from_the_top_percentile_and_the_unexplored_recipes():
    engine = PlateClickEngine(generate_features(0, 400))
    rng = np.random.default_rng(0)
    state = PlateClickState(np.linspace(-9, -3, 400), np.arange(400) >= 5)
    pairs = [engine.select_question(state, np.arange(400), 2, True, rng) for _ in range(1000)]
    top_counts, unexplored_counts = (Counter(rows) for rows in zip(*pairs, strict=True))
    assert (set(top_counts), set(unexplored_counts)) == ({396, 397, 398, 399}, {0, 1, 2, 3, 4})
    assert min(top_counts.values()) > 200
    assert min(unexplored_counts.values()) > 150


@given(st.lists(st.booleans(), min_size=9, max_size=300))
def test_probabilities_stay_normalized_under_repeated_ratings_of_one_recipe(ratings):
    engine = PlateClickEngine(generate_features(0))
    state = engine.create_state()
    with np.errstate(over="raise", invalid="raise", divide="raise"):
        for is_liked in [False] * 8 + ratings:
            observation = RoundObservation((0,), (), True) if is_liked else RoundObservation((), (0,), True)
            state = engine.update_state(state, observation)
    assert np.isfinite(state.log_probabilities).all()
    assert np.exp(state.log_probabilities).sum() == pytest.approx(1)
