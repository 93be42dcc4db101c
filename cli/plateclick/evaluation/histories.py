"""Evaluates ranking on cooking histories: the first 80% of each history is for training, and the rest is predicted."""

import math
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import partial

import numpy as np
from msgspec import Struct, field
from rich.progress import Progress

from plateclick.evaluation.config import EvaluationConfig
from plateclick.evaluation.metrics import MIN_USER_COUNT, TOP_K, ConfidenceInterval, compute_ndcg_and_recall
from plateclick_common.errors import CommandError
from plateclick_learner.algorithms.arrays import Rows, select_top_k
from plateclick_learner.algorithms.ranking.blend import BlendScorer
from plateclick_learner.algorithms.ranking.collaborative import (
    AlignedFactors,
    align_to_catalog,
    fit_collaborative_model,
)
from plateclick_learner.algorithms.ranking.diversity import rerank_for_diversity
from plateclick_learner.algorithms.ranking.interactions import SECONDS_PER_DAY, EventCode, Interactions
from plateclick_learner.catalog.snapshot import CatalogSnapshot
from plateclick_recipes.ueda.scorer import UedaConfig, UedaEvent, UedaScorer

TRAIN_FRACTION = 0.8
NOW = datetime(2025, 1, 1, tzinfo=UTC)
OLDEST_EVENT_AGE_DAYS = 60
"""Every history is rescaled to start this long before NOW, which is within Ueda's period."""
NEWEST_EVENT_AGE_DAYS = 10
"""Every history ends at least this long before NOW, so that no repeat penalty applies."""

type Recommender = Callable[[Interactions, Rows], Sequence[int]]
"""Maps a user's events and the candidate rows to the top TOP_K rows."""


class RankingMetrics(Struct, frozen=True):
    ndcg: ConfidenceInterval
    recall: ConfidenceInterval
    coverage: float
    """The fraction of the catalog that is recommended to at least one user."""


class HistoryResults(Struct, frozen=True):
    user_count: int = field(name="people")
    methods: dict[str, RankingMetrics]
    blend_gain_over_popularity: ConfidenceInterval = field(name="blend_over_popularity")
    """The paired difference in NDCG."""


def evaluate_histories(
    snapshot: CatalogSnapshot,
    histories: Sequence[Sequence[int]],
    config: EvaluationConfig,
    ueda_config: UedaConfig,
    progress: Progress,
) -> HistoryResults:
    """Train on all users, and test on a sample of at most `config.max_user_count`."""
    train_sets = [_build_interactions(rows[: math.ceil(TRAIN_FRACTION * len(rows))]) for rows in histories]
    test_sets = [set(rows).difference(train.rows.tolist()) for rows, train in zip(histories, train_sets, strict=True)]
    testable_users = [user for user, test_rows in enumerate(test_sets) if test_rows]
    if len(testable_users) < MIN_USER_COUNT:
        raise CommandError(
            f"The histories need at least {MIN_USER_COUNT} users with five meals or more and a new recipe in the last "
            f"fifth of them, and have {len(testable_users)}."
        )
    test_users = np.random.default_rng(config.seed).permutation(testable_users)[: config.max_user_count].tolist()

    methods = {}
    ndcgs_by_method = {}
    for name, recommend in _build_recommenders(snapshot, train_sets, ueda_config).items():
        user_metrics = []
        recommended_rows: set[int] = set()
        for user in progress.track(test_users, description=name):
            is_candidate = snapshot.recipes.is_active & ~snapshot.recipes.build_row_mask(train_sets[user].rows)
            top_rows = recommend(train_sets[user], np.flatnonzero(is_candidate))
            user_metrics.append(compute_ndcg_and_recall(top_rows, test_sets[user]))
            recommended_rows.update(top_rows)
        ndcgs_by_method[name], recalls = np.transpose(user_metrics)
        methods[name] = RankingMetrics(
            ndcg=ConfidenceInterval.from_samples(ndcgs_by_method[name]),
            recall=ConfidenceInterval.from_samples(recalls),
            coverage=len(recommended_rows) / len(snapshot.recipes),
        )
    blend_gain = ConfidenceInterval.from_samples(ndcgs_by_method["blend"] - ndcgs_by_method["popularity"])
    return HistoryResults(len(test_users), methods, blend_gain)


def _build_interactions(rows: Sequence[int]) -> Interactions:
    age_days = np.linspace(OLDEST_EVENT_AGE_DAYS, NEWEST_EVENT_AGE_DAYS, len(rows), endpoint=False)
    codes = np.full(len(rows), EventCode.COOKED, np.int8)
    return Interactions(np.array(rows, np.intp), codes, NOW.timestamp() - age_days * SECONDS_PER_DAY)


def _fit_factors(snapshot: CatalogSnapshot, train_sets: Sequence[Interactions]) -> AlignedFactors | None:
    interactions = Interactions(
        np.concatenate([train.rows for train in train_sets]),
        np.concatenate([train.codes for train in train_sets]),
        np.concatenate([train.timestamps for train in train_sets]),
    )
    user_indices = np.repeat(np.arange(len(train_sets)), list(map(len, train_sets)))
    model = fit_collaborative_model(snapshot.recipes.ids, snapshot.features, user_indices, interactions, NOW)
    return align_to_catalog(model, snapshot.recipes.rows_by_id, snapshot.features) if model else None


def _build_recommenders(
    snapshot: CatalogSnapshot, train_sets: Sequence[Interactions], ueda_config: UedaConfig
) -> dict[str, Recommender]:
    features = snapshot.features
    distinct_rows = np.concatenate([np.unique(train.rows) for train in train_sets])
    user_counts = np.bincount(distinct_rows, minlength=len(features)).astype(float)
    ueda_scorer = UedaScorer(snapshot.recipes.list_food_names(), ueda_config)

    def recommend_by_popularity(_: Interactions, candidates: Rows) -> list[int]:
        return list(select_top_k(user_counts, candidates, TOP_K).tolist())

    def recommend_by_ueda(interactions: Interactions, candidates: Rows) -> list[int]:
        meals = zip(interactions.rows.tolist(), interactions.timestamps.tolist(), strict=True)
        events = [UedaEvent(row, True, datetime.fromtimestamp(timestamp, UTC)) for row, timestamp in meals]
        scores = ueda_scorer.score_recipes(ueda_scorer.extract_preferences(events, NOW, UTC))
        return list(select_top_k(scores, candidates, TOP_K).tolist())

    def recommend_by_blend(scorer: BlendScorer, interactions: Interactions, candidates: Rows) -> list[int]:
        scores = scorer.compute_components(None, interactions, NOW).total
        return rerank_for_diversity(scores, features, candidates, TOP_K)[0]

    return {
        "ueda": recommend_by_ueda,
        "blend, untrained": partial(recommend_by_blend, BlendScorer(features)),
        "popularity": recommend_by_popularity,
        "blend": partial(recommend_by_blend, BlendScorer(features, _fit_factors(snapshot, train_sets))),
    }
