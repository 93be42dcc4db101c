"""The blend, with the collaborative model and the event weights that it uses."""

from datetime import UTC, datetime
from itertools import chain
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plateclick_common.vectors import l2_normalize
from plateclick_learner.algorithms.ranking.blend import BlendScorer, rescale_log_probabilities
from plateclick_learner.algorithms.ranking.collaborative import align_to_catalog, fit_collaborative_model
from plateclick_learner.algorithms.ranking.interactions import (
    SECONDS_PER_DAY,
    EventCode,
    Interactions,
    compute_history_weights,
    compute_recency_weights,
    find_disliked_rows,
)

NOW = datetime(2025, 6, 20, 18, tzinfo=UTC)
RECIPE_COUNT = 40
RECIPE_IDS = [f"recipe-{row}" for row in range(RECIPE_COUNT)]
ROWS_BY_ID = {recipe_id: row for row, recipe_id in enumerate(RECIPE_IDS)}
FEATURES = l2_normalize(
    np.repeat(np.eye(4, 30), 10, axis=0) + np.random.default_rng(0).normal(size=(RECIPE_COUNT, 30)) / 15
)
"""Four clusters of ten recipes."""
EMPTY_FEATURES = np.zeros((RECIPE_COUNT, 0), np.float32)
HISTORY_STRATEGY = st.lists(
    st.tuples(st.integers(0, RECIPE_COUNT - 1), st.sampled_from(EventCode), st.integers(-5, 400)), max_size=30
)


def build_interactions(*events):
    """Each of `events` is (row, code, days ago)."""
    rows, codes, days_ago = np.array(events, float).reshape(-1, 3).T
    return Interactions(rows.astype(np.intp), codes.astype(np.int8), NOW.timestamp() - days_ago * SECONDS_PER_DAY)


def build_meals(rows, days_ago=20):
    return [(row, EventCode.COOKED, days_ago) for row in rows]


def fit_model(histories, features=FEATURES):
    user_indices = np.repeat(np.arange(len(histories)), [len(history) for history in histories])
    return fit_collaborative_model(RECIPE_IDS, features, user_indices, build_interactions(*chain(*histories)), NOW)


def train_scorer(histories, features=FEATURES):
    return BlendScorer(features, align_to_catalog(fit_model(histories, features), ROWS_BY_ID, features))


def compute_scores(scorer, *events, quiz_utilities=None, **options):
    return scorer.compute_components(quiz_utilities, build_interactions(*events), NOW, **options).total


def test_order_equals_the_quiz_order_without_events():
    utilities = np.random.default_rng(0).normal(size=RECIPE_COUNT)
    scores = compute_scores(BlendScorer(FEATURES), quiz_utilities=utilities)
    assert scores.argsort().tolist() == utilities.argsort().tolist()


def test_single_event_affects_its_cluster_without_a_trained_model():
    scorer = BlendScorer(FEATURES)
    assert set(compute_scores(scorer, (12, EventCode.VIEWED, 0)).argsort()[-10:]) == set(range(10, 20))
    assert set(compute_scores(scorer, (12, EventCode.DISLIKED, 0)).argsort()[:10]) == set(range(10, 20))


def test_event_on_a_recipe_without_features_raises_only_its_own_score():
    scorer = BlendScorer(np.vstack([FEATURES, np.zeros((2, 30), np.float32)]))
    cooked_row = RECIPE_COUNT + 1
    components = scorer.compute_components(None, build_interactions(*build_meals([cooked_row])), NOW)
    assert components.total.argmax() == cooked_row
    assert components.total.max() == pytest.approx(compute_scores(scorer, *build_meals([12])).max(), rel=0.25)
    other_attribution, cooked_attribution = scorer.compute_attributions(components, [RECIPE_COUNT, cooked_row])
    assert (other_attribution, cooked_attribution.row) == (None, cooked_row)


@pytest.mark.parametrize(("cohort_rows", "other_rows"), [(range(5), range(5, 10)), (range(5, 10), range(5))])
def test_recipes_of_similar_users_score_highest(cohort_rows, other_rows):
    scorer = train_scorer([build_meals(range(5))] * 8 + [build_meals(range(5, 10))] * 6, EMPTY_FEATURES)
    scores = compute_scores(scorer, *build_meals(cohort_rows[:1]))
    assert scores[cohort_rows].min() > np.delete(scores, cohort_rows).max()
    assert scores[cohort_rows].min() > scores[other_rows].max() + 1


def test_new_user_gets_recently_popular_recipes_first():
    scores = compute_scores(train_scorer([build_meals([1], 300) + build_meals([2], 1)] * 6))
    assert scores.argsort()[-2:].tolist() == [1, 2]


def test_repeated_events_of_one_user_count_once_toward_popularity():
    assert compute_scores(train_scorer([build_meals([1])] * 5 + [build_meals([2] * 100)])).argmax() == 1


def test_fit_returns_none_with_fewer_than_five_users_with_positive_events():
    assert fit_model([build_meals([1, 2])] * 4 + [[(1, EventCode.SHOWN, 0)], [(1, EventCode.DISLIKED, 0)]]) is None
    assert fit_model([]) is None


def test_identical_histories_give_zero_item_factors():
    assert not fit_model([build_meals([1, 2, 3])] * 9).item_factors.any()


def test_quiz_outweighs_popularity():
    scorer = train_scorer([build_meals(range(10))] * 20)
    assert compute_scores(scorer).argmax() < 10
    assert compute_scores(scorer, quiz_utilities=np.repeat([-1.0, 0, 0, 1], 10)).argmax() >= 30


def test_alignment_reindexes_rows_and_predicts_factors_for_a_new_recipe():
    model = fit_model([build_meals(range(8))] * 8 + [build_meals(range(10, 18))] * 8)
    reversed_rows = {recipe_id: RECIPE_COUNT - 1 - row for recipe_id, row in ROWS_BY_ID.items() if row != 0}
    log_popularity, factors = (array[::-1] for array in align_to_catalog(model, reversed_rows, FEATURES[::-1]))
    assert log_popularity.tolist() == [0, *model.log_popularity[1:]]
    assert factors[0] @ factors[1] > 0 > factors[0] @ factors[10]


def test_repeat_penalty_decays_over_a_week_and_can_be_disabled():
    scorer = BlendScorer(FEATURES)
    scores_by_day = [compute_scores(scorer, *build_meals([3], days_ago))[3:5] for days_ago in range(1, 9)]
    assert (np.diff(scores_by_day, axis=0) > 0).all()
    assert (scores_by_day[0] < compute_scores(scorer, *build_meals([3], 1))[10:].min()).all()
    assert compute_scores(scorer, *build_meals([3], 1), avoid_repeats=False)[3:5] == pytest.approx(scores_by_day[-1])


def test_recency_weights_use_calendar_days_across_a_daylight_saving_change():
    zone = ZoneInfo("Europe/Madrid")
    timestamps = [datetime(2025, 3, day, 23, 45, tzinfo=zone).timestamp() for day in (23, 24, 29, 30, 31)]
    interactions = Interactions(np.arange(5), np.full(5, EventCode.ORDERED), np.array(timestamps))
    meals = compute_recency_weights(interactions, datetime(2025, 3, 31, 0, 15, tzinfo=zone))
    assert dict(zip(meals.rows, 7 * meals.weights, strict=True)) == pytest.approx({1: 1, 2: 6, 3: 7, 4: 7})


def test_impression_penalty_accumulates_decays_resets_and_is_capped():
    def compute_penalty(*events):
        return BlendScorer(FEATURES).compute_components(None, build_interactions(*events), NOW).impression_penalty[3]

    impression = (3, EventCode.SHOWN, 1)
    assert compute_penalty(impression, impression) > compute_penalty(impression) > 0.01
    assert compute_penalty((3, EventCode.SHOWN, 30)) < 0.01
    assert compute_penalty(impression, (3, EventCode.VIEWED, 0)) == 0
    assert compute_penalty(*[impression] * 100) == compute_penalty(*[impression] * 50)


def test_only_the_latest_rating_counts():
    interactions = build_interactions(
        (1, EventCode.DISLIKED, 2),
        (1, EventCode.LIKED, 5),
        (1, EventCode.COOKED, 1),
        (2, EventCode.LIKED, 1),
        (2, EventCode.DISLIKED, 3),
    )
    assert find_disliked_rows(interactions).tolist() == [1]
    assert compute_history_weights(interactions, half_life=np.inf).weights.tolist() == [-1.5, 1.5]


def test_later_meals_have_higher_weights():
    interactions = build_interactions((1, EventCode.COOKED, 900), (2, EventCode.COOKED, 800))
    assert compute_history_weights(interactions, half_life=1).weights.tolist() == [0.5, 1]


def test_attribution_names_the_recipe_that_raised_the_score():
    scorer = train_scorer([build_meals([0, 35])] * 8 + [build_meals([10, 25])] * 8)
    interactions = build_interactions(*build_meals([0, 12]), (22, EventCode.DISLIKED, 1))
    components = scorer.compute_components(None, interactions, NOW)
    content_match, collaborative_match, negative_match = scorer.compute_attributions(components, [13, 35, 23])
    assert (content_match.row, collaborative_match.row, negative_match) == (12, 0, None)
    assert collaborative_match.collaborative_score > collaborative_match.content_score
    assert scorer.compute_attributions(scorer.compute_components(None, build_interactions(), NOW), [1]) == [None]


@given(st.lists(HISTORY_STRATEGY, max_size=9), HISTORY_STRATEGY, st.sampled_from([0, 1, 30]))
def test_scores_are_finite_with_missing_features_or_events(training_histories, history, feature_count):
    features = FEATURES[:, :feature_count]
    model = fit_model(training_histories, features)
    scorer = BlendScorer(features, model and align_to_catalog(model, ROWS_BY_ID, features))
    components = scorer.compute_components(None, build_interactions(*history), NOW)
    assert np.isfinite(components.total).all()
    assert len(scorer.compute_attributions(components, range(RECIPE_COUNT))) == RECIPE_COUNT


def test_empty_catalog_has_no_scores():
    assert len(compute_scores(BlendScorer(np.zeros((0, 0), np.float32)))) == 0


def test_std_of_rescaled_log_probabilities_grows_with_the_round_count():
    scores = np.log([0.7, 0.2, 0.1])
    assert rescale_log_probabilities(scores * 0, 3).std() == 0
    assert 0 < rescale_log_probabilities(scores, 1).std() < rescale_log_probabilities(scores, 15).std() < 1
