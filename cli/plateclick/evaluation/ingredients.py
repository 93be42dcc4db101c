"""The experiment of Ueda et al. (§3), on simulated users whose favorite and disliked ingredients are known.

Each user is shown ten lists of ten recipes from a sample of a hundred, opens three of each list and cooks one of those.
"""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

import numpy as np
from msgspec import Struct, field

from plateclick.evaluation.metrics import ConfidenceInterval
from plateclick_recipes.ueda.scorer import ExtractionAccuracy, UedaEvent, UedaScorer, compute_accuracy

USER_COUNT = 200
RECIPE_SAMPLE_SIZE = 100
LIST_COUNT = 10
RECIPES_PER_LIST = 10
OPENED_PER_LIST = 3
FAVORITE_COUNT = 20
"""The paper's subjects named 19.2 favorite ingredients on average."""
DISLIKE_COUNT = 5
CUTOFFS = (1, 3, 5, 10, 15, 20)
"""The values of the paper's N: how many extracted favorites are evaluated."""
NOW = datetime(2025, 1, 1, tzinfo=UTC)


class ExtractionMetrics(Struct, frozen=True):
    precision: ConfidenceInterval
    recall: ConfidenceInterval
    f_measure: ConfidenceInterval

    @classmethod
    def from_samples(cls, accuracies_by_user: Sequence[ExtractionAccuracy]) -> ExtractionMetrics:
        return cls(*map(ConfidenceInterval.from_samples, np.transpose(accuracies_by_user)))


class IngredientResults(Struct, frozen=True):
    user_count: int = field(name="people")
    favorites_by_cutoff: dict[int, ExtractionMetrics] = field(name="favourites")
    dislikes: ExtractionMetrics
    """The accuracy of the set in Eq. 9."""
    random_precision: ConfidenceInterval = field(name="chance")
    """The precision of a uniform guess among the ingredients that could have been favorites."""


def evaluate_ingredient_extraction(recipes: Sequence[Sequence[str]], seed: int) -> IngredientResults | None:
    """Return None if `recipes` are too few, or share too few ingredients, for the paper's experiment."""
    recipes = [ingredients for ingredients in recipes if ingredients]
    if len(recipes) < RECIPE_SAMPLE_SIZE:
        return None
    rng = np.random.default_rng(seed)
    favorite_accuracies: dict[int, list[ExtractionAccuracy]] = {cutoff: [] for cutoff in CUTOFFS}
    dislike_accuracies = []
    random_precisions = []
    for _ in range(USER_COUNT):
        sample = [set(recipes[row]) for row in rng.choice(len(recipes), RECIPE_SAMPLE_SIZE, replace=False)]
        counts = Counter(name for ingredients in sample for name in ingredients)
        shared_names = sorted(name for name, count in counts.items() if count > 1)  # as in the paper's Table 1
        if len(shared_names) < FAVORITE_COUNT + DISLIKE_COUNT:
            return None
        indices = rng.choice(len(shared_names), FAVORITE_COUNT + DISLIKE_COUNT, replace=False)
        favorites = {shared_names[index] for index in indices[:FAVORITE_COUNT]}
        dislikes = {shared_names[index] for index in indices[FAVORITE_COUNT:]}
        utilities = [len(ingredients & favorites) - 2 * len(ingredients & dislikes) for ingredients in sample]
        extracted = UedaScorer(sample).extract_preferences(_simulate_events(utilities, rng), NOW, UTC)
        for cutoff, accuracies in favorite_accuracies.items():
            accuracies.append(compute_accuracy(list(extracted.favorites), favorites, cutoff))
        dislike_accuracies.append(compute_accuracy(list(extracted.never_cooked), dislikes, len(extracted.never_cooked)))
        random_precisions.append(FAVORITE_COUNT / len(shared_names))
    return IngredientResults(
        user_count=USER_COUNT,
        favorites_by_cutoff={
            cutoff: ExtractionMetrics.from_samples(accuracies) for cutoff, accuracies in favorite_accuracies.items()
        },
        dislikes=ExtractionMetrics.from_samples(dislike_accuracies),
        random_precision=ConfidenceInterval.from_samples(random_precisions),
    )


def _simulate_events(utilities: Sequence[int], rng: np.random.Generator) -> list[UedaEvent]:
    def sample_ranking(rows: list[int]) -> list[int]:
        """Gumbel noise makes the odds of each choice proportional to exp(utility)."""
        return sorted(rows, key=lambda row: -utilities[row] - rng.gumbel())

    events = []
    for days_ago in range(LIST_COUNT):
        listed_rows = rng.choice(len(utilities), RECIPES_PER_LIST, replace=False).tolist()
        opened_rows = sample_ranking(listed_rows)[:OPENED_PER_LIST]
        cooked_row = sample_ranking(opened_rows)[0]
        events += [UedaEvent(row, row == cooked_row, NOW - timedelta(days=days_ago)) for row in opened_rows]
    return events
