"""Ueda's scorer, checked against the paper's equations and tables."""

from datetime import UTC, datetime, timedelta
from math import log10
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from plateclick_common.ueda import compute_recency_weight
from plateclick_recipes.ueda.scorer import UedaConfig, UedaEvent, UedaScorer, compute_accuracy, compute_dislike_scores

NOW = datetime(2025, 6, 20, 18, tzinfo=UTC)
RECIPES = [
    {"rice", "onion", "mussel"},
    {"egg", "potato", "onion"},
    {"shrimp", "garlic"},
    {"shrimp", "rice"},
    {"shrimp", "egg", "garlic"},
]
PAELLA, TORTILLA, GAMBAS, FRIED_RICE, SCRAMBLE = range(5)


def create_cooked_event(row, days_ago):
    return UedaEvent(row, True, NOW - timedelta(days=days_ago))


def create_viewed_event(row, days_ago=0):
    return UedaEvent(row, False, NOW - timedelta(days=days_ago))


def extract_preferences(events, **settings):
    return UedaScorer(RECIPES, UedaConfig(**settings)).extract_preferences(events, NOW, UTC)


@pytest.mark.parametrize(
    ("recipe_count", "published_specificity"),
    [(2, 1.70), (3, 1.52), (4, 1.40), (5, 1.30), (6, 1.22), (7, 1.15), (10, 1.00), (17, 0.77), (29, 0.54), (36, 0.44)],
)
def test_specificity_reproduces_table_1(recipe_count, published_specificity):
    scorer = UedaScorer([{"saffron"}] * recipe_count + [{"other"}] * (100 - recipe_count))
    assert round(scorer.get_specificity("saffron"), 2) == published_specificity


def test_worked_example():
    scorer = UedaScorer(RECIPES, UedaConfig(period_days=10, repeat_penalty=0.7, fewest_opened=2))
    events = [
        create_cooked_event(PAELLA, 1),
        create_cooked_event(TORTILLA, 3),
        create_viewed_event(GAMBAS),
        create_viewed_event(FRIED_RICE),
        create_viewed_event(SCRAMBLE),
    ]
    preferences = scorer.extract_preferences(events, NOW, UTC)

    rare_score = log10(5 / 1) / 10  # an ingredient of one recipe, cooked once in ten days
    common_score = log10(5 / 2) / 10  # an ingredient of two recipes
    expected_favorites = {
        "onion": 2 * common_score,
        "mussel": rare_score,
        "potato": rare_score,
        "egg": common_score,
        "rice": common_score,
    }
    assert preferences.favorites == pytest.approx(expected_favorites)
    assert list(preferences.favorites) == list(expected_favorites)
    assert preferences.dislikes == {"garlic": 1, "shrimp": 1}
    assert preferences.never_cooked == {"garlic", "shrimp"}
    assert scorer.score_recipes(preferences) == pytest.approx(
        [
            3 * common_score + rare_score - 0.7 * (1 + 5 / 7 * 1 / 5),
            3 * common_score + rare_score - 0.7 * (1 / 5 + 5 / 7),
            -2,
            common_score - 1 - 0.7 * 1 / 4,
            common_score - 2 - 0.7 * 5 / 7 * 1 / 5,
        ]
    )


def test_dislike_starts_when_more_than_half_are_avoided():
    assert compute_dislike_scores(np.array([0, 0.3, 0.5, 0.75, 1]), 2).tolist() == [0, 0, 0, 0.25, 1]


def test_ingredient_that_is_sometimes_cooked_is_partially_disliked():
    preferences = extract_preferences(
        [
            create_viewed_event(GAMBAS),
            create_viewed_event(GAMBAS),
            create_viewed_event(SCRAMBLE),
            create_viewed_event(FRIED_RICE),
            create_cooked_event(FRIED_RICE, 9),
        ]
    )
    assert preferences.dislikes == pytest.approx({"shrimp": 1 / 3})
    assert preferences.never_cooked == {"egg", "garlic"}


def test_dislike_can_be_counted_over_the_catalog_as_in_the_paper():
    preferences = extract_preferences(
        [create_viewed_event(GAMBAS), create_viewed_event(SCRAMBLE)], dislike_among="catalog", fewest_opened=1
    )
    assert preferences.dislikes == pytest.approx({"garlic": 1, "shrimp": 1 / 3})


def test_only_the_top_favorites_contribute_to_scores():
    scorer = UedaScorer(RECIPES, UedaConfig(favourites=1))
    scores = scorer.score_recipes(scorer.extract_preferences([create_cooked_event(PAELLA, 20)], NOW, UTC))
    assert np.flatnonzero(scores).tolist() == [PAELLA]


def test_history_before_the_period_is_ignored():
    assert extract_preferences([create_cooked_event(PAELLA, 89)]).favorites
    assert not extract_preferences([create_cooked_event(PAELLA, 90)]).favorites


def test_recency_weight_decays_over_a_week():
    assert [7 * compute_recency_weight(days_ago) for days_ago in range(-1, 10)] == pytest.approx(
        [7, 7, 7, 6, 5, 4, 3, 2, 1, 0, 0]
    )


@pytest.mark.parametrize(
    ("cooked_at", "now", "expected_weight"),
    [
        ("2025-03-29T23:45", "2025-03-31T00:15", 6 / 7),  # 23.5 hours, but two calendar days: DST started
        ("2025-10-25T00:15", "2025-10-26T23:45", 1),  # 48.5 hours, but one calendar day: DST ended
        ("2025-10-20T00:15", "2025-10-27T23:45", 1 / 7),
    ],
)
def test_days_are_calendar_days_across_daylight_saving_transitions(cooked_at, now, expected_weight):
    time_zone = ZoneInfo("Europe/Madrid")
    cooked_at, now = (
        datetime.fromisoformat(time).replace(tzinfo=time_zone).astimezone(UTC) for time in (cooked_at, now)
    )
    preferences = UedaScorer(RECIPES).extract_preferences([UedaEvent(PAELLA, True, cooked_at)], now, time_zone)
    assert preferences.recency_weights == pytest.approx({PAELLA: expected_weight})


@given(
    st.lists(st.sets(st.sampled_from("abcdef")), min_size=1, max_size=8),
    st.lists(st.tuples(st.integers(0, 7), st.integers(0, 9)), max_size=6),
    st.sampled_from(["jaccard", "cosine"]),
)
def test_repeat_penalty_matches_equation_6(recipes, meals, similarity):
    def compute_similarity(first, second):
        denominator = len(first | second) if similarity == "jaccard" else (len(first) * len(second)) ** 0.5
        return len(first & second) and len(first & second) / denominator

    meals = [(row % len(recipes), days_ago) for row, days_ago in meals]
    scorer = UedaScorer(recipes, UedaConfig(repeat_penalty=2, similarity=similarity))
    preferences = scorer.extract_preferences([create_cooked_event(*meal) for meal in meals], NOW, UTC)
    expected = [
        2 * sum(compute_recency_weight(days_ago) * compute_similarity(recipe, recipes[row]) for row, days_ago in meals)
        for recipe in recipes
    ]
    assert scorer.compute_repeat_penalties(preferences) == pytest.approx(expected)


@pytest.mark.parametrize("recipes", [[], [set()], RECIPES])
def test_user_without_history_gets_zero_scores(recipes):
    scorer = UedaScorer(recipes)
    assert scorer.score_recipes(scorer.extract_preferences([], NOW, UTC)).tolist() == [0] * len(recipes)


def test_accuracy_matches_equation_8():
    assert compute_accuracy(["egg", "rice", "onion"], {"egg", "onion", "miso", "tofu"}, 2) == pytest.approx(
        (1 / 2, 1 / 4, 1 / 3)
    )
    assert compute_accuracy([], set(), 5) == (0, 0, 0)


@pytest.mark.parametrize(
    "settings",
    [{"period_days": 0}, {"dislike_exponent": 0}, {"repeat_penalty": float("inf")}, {"similarity": "x"}, {"alpha": 1}],
)
def test_invalid_settings_are_rejected(settings):
    with pytest.raises(ValidationError):
        UedaConfig(**settings)
