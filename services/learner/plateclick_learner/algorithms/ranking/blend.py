"""The blend: one score from the user's quiz, the user's events and the events of the tenant's other users.

A score is the log-odds that the user chooses the recipe next, up to an additive constant. It is a sum of components,
and a component with no data is zero.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache, partial

import numpy as np

from plateclick_learner.algorithms.arrays import Floats, select_top_k
from plateclick_learner.algorithms.ranking.collaborative import AlignedFactors
from plateclick_learner.algorithms.ranking.diversity import compute_redundancy
from plateclick_learner.algorithms.ranking.interactions import (
    Interactions,
    SparseWeights,
    compute_history_weights,
    compute_recency_weights,
    count_ignored_impressions,
)
from plateclick_learner.algorithms.scaling import standardize_scores

MAX_RECENT_MEALS = 32
"""Only this many of a week's distinct meals, the most recent, are compared with the catalog, which bounds the cost."""
MAX_NEIGHBORS = 2_048
"""A meal penalizes at most this many recipes, which bounds the size of a cache entry."""
NEIGHBOR_CACHE_SIZE = 2_048
"""A cache hit saves 0.2 ms for each recent meal, at 10,000 recipes."""
ROUND_PSEUDOCOUNT = 15
"""After this many rounds, the `plateclick` engine's rescaled scores have a standard deviation of one half."""


@dataclass(frozen=True)
class BlendConfig:
    quiz_weight: float = 2.0
    """The weight of expected utility. Utilities start at zero, and their variance grows with the number of answers."""
    popularity_weight: float = 0.85
    content_weight: float = 9.0
    """The weight of a recipe's feature similarity to the user's history."""
    collaborative_weight: float = 7.0
    """The weight of a recipe's item factor similarity to the user's history."""
    history_saturation: float = 4.0
    """Above this value, the sum of the content and collaborative scores grows logarithmically."""
    whitening_exponent: float = 0.6
    """From 0 to 1. A history reveals finer preferences than a quiz, so high-variance feature axes are damped."""
    history_half_life: float = 15
    """An event's weight halves after this many later meals, or other events of the same total weight."""
    history_pseudocount: float = 3
    """This many neutral meals are added to the history, so that a single event does not dominate."""
    repeat_penalty: float = 6.0
    """Ueda's α: the penalty for a duplicate of yesterday's meal."""
    impression_penalty: float = 0.7
    """The penalty for each time that a recipe was shown and ignored."""
    max_impression_penalty: float = 4.0
    impression_half_life_days: float = 3


@dataclass(frozen=True)
class ScoreComponents:
    """The components of every recipe's score."""

    quiz: Floats
    history: Floats
    popularity: Floats
    repeat_penalty: Floats
    impression_penalty: Floats
    history_weights: SparseWeights
    """The normalized weight of each recipe in the user's history."""

    @property
    def preference_scores(self) -> Floats:
        """The scores before the penalties."""
        return self.quiz + self.history + self.popularity

    def subtract_penalties(self, scores: Floats) -> Floats:
        return scores - self.repeat_penalty - self.impression_penalty

    @property
    def total(self) -> Floats:
        return self.subtract_penalties(self.preference_scores)


@dataclass(frozen=True)
class Attribution:
    """The recipe in the user's history that contributed most to another recipe's score."""

    row: int
    content_score: float
    """The contribution through feature similarity."""
    collaborative_score: float
    """The contribution through item factor similarity."""


class BlendScorer:
    """Scores one catalog with one collaborative model. An instance is shared by all users."""

    def __init__(
        self, features: Floats, factors: AlignedFactors | None = None, config: BlendConfig = BlendConfig()
    ) -> None:
        if factors is None:
            factors = AlignedFactors(np.zeros(len(features), np.float32), np.zeros((len(features), 0), np.float32))
        self._features = features
        self._config = config
        self._popularity = config.popularity_weight * factors.log_popularity
        self._item_factors = factors.item_factors
        is_embedded = features.any(axis=1)
        metric = _compute_whitened_metric(features, int(is_embedded.sum()), config.whitening_exponent)
        self._content_metric = config.content_weight * metric
        # A recipe with no features is similar to no other, but gets the average recipe's similarity to itself.
        self._fallback_self_similarity = np.where(is_embedded, 0, config.content_weight).astype(np.float32)
        self._find_neighbors = lru_cache(NEIGHBOR_CACHE_SIZE)(partial(_find_neighbors, features))

    def compute_components(
        self, quiz_utilities: Floats | None, interactions: Interactions, now: datetime, avoid_repeats: bool = True
    ) -> ScoreComponents:
        """Score every recipe for one user. `now` must be in the user's time zone."""
        config = self._config
        zeros = np.zeros(len(self._features), np.float32)
        quiz = zeros if quiz_utilities is None else config.quiz_weight * quiz_utilities
        if not len(interactions):
            empty_history = SparseWeights(interactions.rows, zeros[:0])
            return ScoreComponents(quiz, zeros, self._popularity, zeros, zeros, empty_history)
        history = compute_history_weights(interactions, config.history_half_life)
        total_weight = np.abs(history.weights).sum() + config.history_pseudocount
        history = SparseWeights(history.rows, history.weights / total_weight)
        return ScoreComponents(
            quiz=quiz,
            history=self._compute_history_scores(history) if len(history.rows) else zeros,
            popularity=self._popularity,
            repeat_penalty=self._compute_repeat_penalties(interactions, now) if avoid_repeats else zeros,
            impression_penalty=self._compute_impression_penalties(interactions, now),
            history_weights=history,
        )

    def compute_attributions(self, components: ScoreComponents, rows: Sequence[int]) -> list[Attribution | None]:
        """For each of `rows`, return the largest term of its history score before saturation.

        The result is None unless that term and the history score are both positive.
        """
        rows = list(rows)
        is_positive = components.history_weights.weights > 0
        history_rows = components.history_weights.rows[is_positive]
        weights = components.history_weights.weights[is_positive]
        if not len(history_rows):
            return [None] * len(rows)
        content = self._features[rows] @ self._content_metric @ self._features[history_rows].T
        self_similarity = np.equal.outer(rows, history_rows) * self._fallback_self_similarity[history_rows]
        content = (content + self_similarity) * weights
        factors = self._item_factors
        collaborative = self._config.collaborative_weight * factors[rows] @ factors[history_rows].T * weights
        totals = content + collaborative
        return [
            Attribution(
                int(history_rows[best_index]),
                float(content[index, best_index]),
                float(collaborative[index, best_index]),
            )
            if components.history[rows[index]] > 0 and totals[index, best_index] > 0
            else None
            for index, best_index in enumerate(totals.argmax(axis=1))
        ]

    def _compute_history_scores(self, history: SparseWeights) -> Floats:
        config = self._config
        content = self._features @ (self._content_metric @ (history.weights @ self._features[history.rows]))
        content[history.rows] += history.weights * self._fallback_self_similarity[history.rows]
        user_factors = config.collaborative_weight * history.weights @ self._item_factors[history.rows]
        total = content + self._item_factors @ user_factors
        saturated: Floats = config.history_saturation * np.arcsinh(total / config.history_saturation)
        return saturated

    def _compute_repeat_penalties(self, interactions: Interactions, now: datetime) -> Floats:
        """Ueda et al., Eq. 6, with sim() computed from the features."""
        meals = compute_recency_weights(interactions, now)
        indices = np.argsort(-meals.weights, kind="stable")[:MAX_RECENT_MEALS]
        penalties = np.zeros(len(self._features), np.float32)
        for row, weight in zip(meals.rows[indices].tolist(), meals.weights[indices].tolist(), strict=True):
            neighbors = self._find_neighbors(row)
            penalties[neighbors.rows] += self._config.repeat_penalty * weight * neighbors.weights
        return penalties

    def _compute_impression_penalties(self, interactions: Interactions, now: datetime) -> Floats:
        config = self._config
        counts = count_ignored_impressions(interactions, now, config.impression_half_life_days)
        penalties = np.zeros(len(self._features), np.float32)
        penalties[counts.rows] = np.minimum(config.impression_penalty * counts.weights, config.max_impression_penalty)
        return penalties


def rescale_log_probabilities(log_probabilities: Floats, round_count: int) -> Floats:
    """Rescale the `plateclick` engine's scores, which have no natural scale, to that of expected utilities."""
    if not len(log_probabilities) or not np.ptp(log_probabilities):
        return np.zeros_like(log_probabilities)
    return standardize_scores(log_probabilities, min_std=0) * round_count / (round_count + ROUND_PSEUDOCOUNT)


def _find_neighbors(features: Floats, row: int) -> SparseWeights:
    """Return the recipes that are redundant with `row`, weighted by their redundancy."""
    redundancy = compute_redundancy(features @ features[row])
    redundancy[row] = 1  # even if the recipe is not embedded yet
    rows = select_top_k(redundancy, np.flatnonzero(redundancy), MAX_NEIGHBORS)
    return SparseWeights(rows, redundancy[rows])


def _compute_whitened_metric(features: Floats, embedded_count: int, whitening_exponent: float) -> Floats:
    """Return M such that f·M·g is the similarity of two recipes, and f·M·f is one on average."""
    variances, axes = np.linalg.eigh(features.T @ features / max(1, embedded_count))
    scales = np.maximum(variances, 1e-3) ** -whitening_exponent
    mean_self_similarity = float(variances @ scales) or 1.0
    metric: Floats = (axes * scales) @ axes.T / mean_self_similarity
    return metric
