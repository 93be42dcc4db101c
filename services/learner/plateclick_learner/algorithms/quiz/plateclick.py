"""Algorithms 1 to 4 of Yang et al., "PlateClick" (CIKM 2015)."""

from dataclasses import dataclass

import numpy as np

from plateclick_learner.algorithms.arrays import Floats, Mask, Rows, sample_evenly
from plateclick_learner.algorithms.quiz.base import RoundObservation
from plateclick_learner.algorithms.scaling import log_softmax

DISTANCE_SAMPLE_SIZE = 500
"""δ is estimated from the pairwise distances of at most this many recipes."""


@dataclass(frozen=True)
class PlateClickConfig:
    neighbor_quantile: float = 0.25
    """δ is this quantile of the distances between recipes. The paper's δ = 35 is specific to its feature scale."""
    learning_rate: float = 0.2
    """β is this value divided by the number of recipes. The paper gives no value."""
    max_exponent: float = 3.0
    """Bounds the exponent of Eq. 4, which overflows once a rejected recipe's p is tiny."""
    top_percentile: float = 99.0
    """The first recipe of a pair is drawn from those whose p is at least this percentile."""


@dataclass(frozen=True)
class PlateClickState:
    log_probabilities: Floats
    """The logarithm of the paper's p."""
    is_explored: Mask


class PlateClickEngine:
    def __init__(self, features: Floats, config: PlateClickConfig = PlateClickConfig()) -> None:
        self.features = features
        self._config = config
        self._squared_norms = np.einsum("ij,ij->i", features, features)
        recipe_count = max(1, len(features))
        self.beta = config.learning_rate / recipe_count
        # The mean squared distance over all pairs (Eq. 7) is twice the total variance.
        total_variance = self._squared_norms.sum() / recipe_count - ((features.sum(axis=0) / recipe_count) ** 2).sum()
        self.alpha_squared = max(2 * float(total_variance), 1e-9)
        sample = sample_evenly(np.arange(len(features)), DISTANCE_SAMPLE_SIZE)
        distances = self._compute_squared_distances(sample, sample)[np.triu_indices(len(sample), 1)]
        self.delta_squared = float(np.quantile(distances, config.neighbor_quantile)) if len(distances) else 0.0

    def create_state(self) -> PlateClickState:
        recipe_count = len(self.features)
        return PlateClickState(log_softmax(np.zeros(recipe_count)), np.zeros(recipe_count, bool))

    def update_state(self, state: PlateClickState, observation: RoundObservation) -> PlateClickState:
        """Algorithm 2: propagate the labels to neighboring recipes, then take an exponentiated gradient step."""
        shown_rows = np.array(observation.shown_rows, np.intp)
        labels = np.repeat([1.0, -1.0], [len(observation.liked_rows), len(observation.rejected_rows)])  # Eq. 5
        distances = self._compute_squared_distances(shown_rows, slice(None))
        distances[np.arange(len(shown_rows)), shown_rows] = 0
        is_neighbor = distances <= self.delta_squared
        propagated_labels = labels @ (np.exp(-distances / (2 * self.alpha_squared)) * is_neighbor)  # Eq. 7 and 9
        exponent = self.beta * propagated_labels * np.exp(np.minimum(-state.log_probabilities, 300))  # Eq. 4
        exponent = np.clip(exponent, -self._config.max_exponent, self._config.max_exponent)
        is_explored = state.is_explored | is_neighbor.any(axis=0)  # Eq. 10
        return PlateClickState(log_softmax(state.log_probabilities + exponent), is_explored)

    def select_question(
        self, state: PlateClickState, candidates: Rows, count: int, is_pair: bool, rng: np.random.Generator
    ) -> list[int]:
        """Algorithm 4: a grid that covers the catalog, or a pair of a top-scoring and an unexplored recipe."""
        if not is_pair:
            return self._sample_k_means_plus_plus(candidates, count, rng)
        scores = state.log_probabilities[candidates]
        min_top_score = np.percentile(scores, self._config.top_percentile, method="higher")
        top_row = rng.choice(candidates[scores >= min_top_score])
        other_rows = candidates[candidates != top_row]
        unexplored_rows = other_rows[~state.is_explored[other_rows]]
        return [int(top_row), int(rng.choice(unexplored_rows if len(unexplored_rows) else other_rows))]

    def predict_scores(self, state: PlateClickState) -> Floats:
        return state.log_probabilities

    def _sample_k_means_plus_plus(self, candidates: Rows, count: int, rng: np.random.Generator) -> list[int]:
        """Algorithm 3."""
        selected = [int(rng.choice(candidates))]
        min_distances = np.full(len(candidates), np.inf)
        while len(selected) < count:
            distances = self._compute_squared_distances(np.array(selected[-1:]), slice(None))[0, candidates]
            min_distances = np.minimum(min_distances, distances + 1e-12)  # so that identical recipes can be drawn
            min_distances[candidates == selected[-1]] = 0
            selected.append(int(rng.choice(candidates, p=min_distances / min_distances.sum())))
        return selected

    def _compute_squared_distances(self, rows: Rows, other_rows: Rows | slice) -> Floats:
        products = (self.features[other_rows] @ self.features[rows].T).T
        squared_norms = self._squared_norms
        distances: Floats = np.maximum(squared_norms[rows, None] + squared_norms[other_rows] - 2 * products, 0)
        return distances
