"""Diversity reranking and top-k selection."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from plateclick_common.vectors import l2_normalize
from plateclick_learner.algorithms.arrays import select_top_k
from plateclick_learner.algorithms.ranking.diversity import DiversityConfig, rerank_for_diversity


def test_duplicates_of_the_top_recipe_are_demoted():
    features = np.vstack([np.eye(11)[[0] * 10], np.eye(11)[1:]])
    rows, _ = rerank_for_diversity(np.repeat([2.5, 0], 10), features, np.arange(20), 10)
    assert rows == [0, 1, 2, *range(10, 17)]


def test_distinct_recipes_keep_their_order_and_scores():
    assert rerank_for_diversity(np.array([1.0, 3, 2]), np.eye(3), np.arange(3), 5) == ([1, 2, 0], [3, 2, 1])


@given(st.lists(st.integers(0, 4), max_size=40), st.integers(0, 45), st.integers(1, 30))
def test_shorter_result_is_a_prefix_of_a_longer_one(scores, count, rerank_count):
    features = l2_normalize(np.random.default_rng(0).normal(size=(len(scores), 3)))
    candidates = np.arange(1, len(scores))
    arguments = (np.array(scores, np.float32), features, candidates)
    config = DiversityConfig(rerank_count=rerank_count)
    rows, final_scores = rerank_for_diversity(*arguments, 50, config)
    assert sorted(rows) == candidates.tolist()
    assert final_scores == sorted(final_scores, reverse=True)
    assert rerank_for_diversity(*arguments, count, config) == (rows[:count], final_scores[:count])


@given(st.lists(st.integers(0, 5), max_size=40), st.integers(1, 50))
def test_top_k_is_a_prefix_of_a_stable_sort(scores, count):
    expected = sorted(range(len(scores)), key=lambda row: -scores[row])[:count]
    assert select_top_k(np.array(scores, float), np.arange(len(scores)), count).tolist() == expected
