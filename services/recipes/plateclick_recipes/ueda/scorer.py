"""Ueda, Takahata and Nakajima, "User's Food Preference Extraction for Personalized Cooking Recipe Recommendation".

A recipe is a set of canonical ingredient names, identified by its row. Equations are numbered as in the paper (2011).
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo
from itertools import chain
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field
from scipy.sparse import csr_array

from plateclick_common.ueda import REPEAT_DAYS, compute_recency_weight

type FloatArray = NDArray[np.float64]


class UedaConfig(BaseModel):
    """The parameters that the paper does not fix. A field's alias, or else its name, is a key of PLATECLICK_UEDA."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    period_days: int = Field(default=90, ge=1)
    """D: the number of calendar days of history to use, including today."""
    favorite_count: int = Field(default=20, ge=1, alias="favourites")
    """N: the number of favorite ingredients that contribute to a recipe's score (§3.2)."""
    dislike_exponent: float = Field(default=1.0, gt=0)
    """x: the higher it is, the more consistently an ingredient must be avoided to affect scores."""
    dislike_reference_set: Literal["opened", "catalog"] = Field(default="opened", alias="dislike_among")
    """The recipes that form the set A. The paper uses the catalog, but a large catalog then yields no dislikes."""
    min_viewed_count: int = Field(default=3, ge=1, alias="fewest_opened")
    """The minimum number of viewed recipes that must contain an ingredient for it to be disliked."""
    repeat_penalty: float = Field(default=0.5, ge=0)
    """α: the penalty for a recipe that is identical to yesterday's meal. Zero disables the penalty."""
    similarity: Literal["jaccard", "cosine"] = "jaccard"
    """sim(): the similarity measure between two sets of ingredients."""


DEFAULT_CONFIG = UedaConfig()


class UedaEvent(NamedTuple):
    row: int
    is_cooked: bool
    """False if the recipe was only viewed."""
    occurred_at: datetime


@dataclass(frozen=True)
class UedaPreferences:
    favorites: Mapping[str, float]
    """I⁺ of the top N ingredients, in descending order."""
    dislikes: Mapping[str, float]
    """I⁻ of the ingredients for which it is positive, in descending order."""
    never_cooked: frozenset[str]
    """Eq. 9: the ingredients that occur in a viewed recipe and in no cooked recipe."""
    recency_weights: Mapping[int, float]
    """The sum of w_d (Eq. 7) for each recipe that was cooked in the last REPEAT_DAYS days, by row."""


class ExtractionAccuracy(NamedTuple):
    precision: float
    recall: float
    f_measure: float


class UedaScorer:
    """Scores one catalog, `recipes`, for any user."""

    def __init__(self, recipes: Sequence[Collection[str]], config: UedaConfig = DEFAULT_CONFIG) -> None:
        self._config = config
        self._ingredients = sorted(set(chain.from_iterable(recipes)))
        self._columns = {ingredient: column for column, ingredient in enumerate(self._ingredients)}
        recipe_columns = [sorted({self._columns[ingredient] for ingredient in recipe}) for recipe in recipes]
        self._recipe_sizes = np.array([len(columns) for columns in recipe_columns], np.intp)
        column_indices = np.fromiter(chain.from_iterable(recipe_columns), np.intp)
        row_offsets = np.append(0, self._recipe_sizes.cumsum())
        self._incidence = csr_array(
            (np.ones(len(column_indices)), column_indices, row_offsets), shape=(len(recipes), len(self._ingredients))
        )
        self._incidence_transposed = self._incidence.T.tocsr()
        self._catalog_counts = np.bincount(column_indices, minlength=len(self._ingredients))
        self._specificities = np.log10(len(recipes) / self._catalog_counts)

    def get_specificity(self, ingredient: str) -> float:
        """Eq. 4: the inverse recipe frequency (IRF). Table 1 shows that the logarithm is to base 10."""
        return float(self._specificities[self._columns[ingredient]])

    def extract_preferences(self, events: Iterable[UedaEvent], now: datetime, time_zone: tzinfo) -> UedaPreferences:
        """Return a user's preferences as of `now`. Days are calendar days in `time_zone`."""
        config = self._config
        today = now.astimezone(time_zone).date()
        viewed_rows: set[int] = set()
        cooked_rows: list[int] = []
        recency_weights: dict[int, float] = {}
        for event in events:
            days_ago = (today - event.occurred_at.astimezone(time_zone).date()).days
            if days_ago < config.period_days:
                viewed_rows.add(event.row)
                if event.is_cooked:
                    cooked_rows.append(event.row)
            if event.is_cooked and days_ago <= REPEAT_DAYS:
                recency_weights[event.row] = recency_weights.get(event.row, 0) + float(compute_recency_weight(days_ago))

        cooked_counts = self._count_ingredients(cooked_rows)
        viewed_counts = self._count_ingredients(viewed_rows)
        uncooked_counts = self._count_ingredients(viewed_rows.difference(cooked_rows))
        favorite_scores = cooked_counts / config.period_days * self._specificities  # Eq. 2 and 3
        reference_counts = viewed_counts if config.dislike_reference_set == "opened" else self._catalog_counts
        avoidance_ratios = (
            uncooked_counts / np.maximum(reference_counts, 1) * (viewed_counts >= config.min_viewed_count)
        )
        never_cooked_columns = np.flatnonzero((uncooked_counts > 0) & (cooked_counts == 0))
        return UedaPreferences(
            favorites=self._select_top_ingredients(favorite_scores, config.favorite_count),
            dislikes=self._select_top_ingredients(compute_dislike_scores(avoidance_ratios, config.dislike_exponent)),
            never_cooked=frozenset(self._ingredients[column] for column in never_cooked_columns),
            recency_weights=recency_weights,
        )

    def score_recipes(self, preferences: UedaPreferences) -> FloatArray:
        """Eq. 6, for every recipe."""
        ingredient_scores = np.zeros(len(self._ingredients))
        for sign, scores_by_ingredient in ((1, preferences.favorites), (-1, preferences.dislikes)):  # Eq. 1
            for ingredient, score in scores_by_ingredient.items():
                ingredient_scores[self._columns[ingredient]] += sign * score
        scores: FloatArray = self._incidence @ ingredient_scores - self.compute_repeat_penalties(preferences)
        return scores

    def compute_repeat_penalties(self, preferences: UedaPreferences) -> FloatArray:
        """The second term of Eq. 6, for every recipe."""
        meal_rows = np.array(list(preferences.recency_weights) if self._config.repeat_penalty else [], np.intp)
        overlaps = (self._incidence[meal_rows] @ self._incidence_transposed).tocoo()
        meal_sizes = self._recipe_sizes[meal_rows][overlaps.row]
        recipe_sizes = self._recipe_sizes[overlaps.col]
        if self._config.similarity == "jaccard":
            similarities = overlaps.data / (meal_sizes + recipe_sizes - overlaps.data)
        else:
            similarities = overlaps.data / np.sqrt(meal_sizes * recipe_sizes)
        weighted_similarities = np.array(list(preferences.recency_weights.values()))[overlaps.row] * similarities
        totals: FloatArray = np.bincount(overlaps.col, weighted_similarities, len(self._recipe_sizes)).astype(
            np.float64
        )
        return self._config.repeat_penalty * totals

    def _count_ingredients(self, rows: Iterable[int]) -> NDArray[np.intp]:
        """Return, for each ingredient, how many of the recipes at `rows` contain it."""
        return np.bincount(self._incidence[np.fromiter(rows, np.intp)].indices, minlength=len(self._ingredients))

    def _select_top_ingredients(self, scores: FloatArray, max_count: int | None = None) -> dict[str, float]:
        """Return up to `max_count` ingredients with positive `scores`, in descending order."""
        columns = np.flatnonzero(scores > 0)
        top_columns = columns[np.argsort(-scores[columns], kind="stable")[:max_count]]
        return {self._ingredients[column]: float(scores[column]) for column in top_columns}


def compute_dislike_scores(avoidance_ratios: FloatArray, exponent: float) -> FloatArray:
    """Eq. 5, where `avoidance_ratios` is |U_k| / |A_k|. The paper misprints the conditions, with this ratio doubled."""
    return np.maximum(2 * avoidance_ratios - 1, 0) ** exponent


def compute_accuracy(extracted: Sequence[str], ground_truth: Collection[str], top_count: int) -> ExtractionAccuracy:
    """Eq. 8: the accuracy of the first `top_count` of the `extracted` ingredients against the user's `ground_truth`."""
    hit_count = len(set(extracted[:top_count]).intersection(ground_truth))
    if not hit_count:
        return ExtractionAccuracy(0.0, 0.0, 0.0)
    precision = hit_count / top_count
    recall = hit_count / len(ground_truth)
    return ExtractionAccuracy(precision, recall, 2 * precision * recall / (precision + recall))
