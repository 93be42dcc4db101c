"""The accuracy metrics and the confidence interval."""

from math import log2

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from plateclick.evaluation.metrics import (
    ConfidenceInterval,
    compute_ndcg_and_recall,
    compute_pairwise_accuracy,
    compute_top_bottom_accuracy,
)


@given(st.integers(0, 1000))
def test_pairwise_accuracy_is_rescaled_somers_d(seed):
    ratings, scores = np.random.default_rng(seed).integers(4, size=(2, 20)).astype(float)
    expected = stats.somersd(ratings, scores).statistic / 2 + 0.5
    assert compute_pairwise_accuracy(scores[None], ratings) == pytest.approx([expected])


def test_top_bottom_accuracy_compares_only_the_extreme_percentiles():
    scores = np.arange(200.0)
    ratings = np.zeros(200)
    ratings[[0, 1, 198, 199]] = 1, 3, 3, 2
    assert compute_top_bottom_accuracy(np.array([scores, -scores]), ratings).tolist() == [2.5 / 4, 1.5 / 4]


def test_ndcg_discounts_by_position():
    assert compute_ndcg_and_recall([7, 1, 8], {1, 2}) == pytest.approx((1 / log2(3) / (1 + 1 / log2(3)), 0.5))
    assert compute_ndcg_and_recall(range(10), set(range(40))) == (1, 0.25)
    assert compute_ndcg_and_recall([], {1}) == (0, 0)


def test_confidence_interval_matches_students_t():
    values = [0.6, 0.7, 0.9, 0.75]
    interval = ConfidenceInterval.from_samples(values)
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert (interval.mean - interval.margin, interval.mean + interval.margin) == pytest.approx(tuple(expected))
