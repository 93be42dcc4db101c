"""The reasons for a recommendation. Each is a fact that contributed to the score, worded for end users."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice

import numpy as np

from plateclick_client.schemas.recommendations import Reason, ReasonCode
from plateclick_learner.algorithms.arrays import Floats, Mask
from plateclick_learner.algorithms.ranking.blend import Attribution
from plateclick_learner.algorithms.ranking.interactions import EventCode
from plateclick_learner.algorithms.scaling import center_scores
from plateclick_learner.catalog.filters import apply_filters
from plateclick_learner.recommendations.goals import NUTRIENT_COLUMNS, get_active_goals
from plateclick_learner.recommendations.strategies import UserScores

MAX_REASON_COUNT = 3
MIN_SIMILARITY = 0.33
"""The minimum cosine similarity at which a reason calls one recipe similar to another."""
FAVORITE_MEAL_COUNT = 50
"""Favorite foods are counted over this many of the user's most recent meals."""
MAX_FAVORITE_COUNT = 12
MIN_FAVORITE_OCCURRENCES = 3
MIN_FAVORITE_LIFT = 2
"""A favorite food is at least this many times as frequent in those meals as in the catalog."""
MIN_POPULARITY_SCORE = 0.5
MIN_REPEAT_PENALTY = 1.0
GOAL_QUANTILE = 0.35
"""A goal is a reason only for a recipe within this fraction of the low or high end of its course."""
_VERBS_BY_PRIORITY = {
    EventCode.LIKED: "liked",
    EventCode.ORDERED: "ordered",
    EventCode.COOKED: "cooked",
    EventCode.VIEWED: "opened",
}


class ReasonBuilder:
    def __init__(self, user_scores: UserScores) -> None:
        self._user_scores = user_scores
        self._context = user_scores.context
        self._recipes = self._context.snapshot.recipes
        self._features = self._context.snapshot.features
        self._quiz_ratings: dict[str, bool] = {}
        """Whether each recipe was liked in the latest answer that showed it. Empty if the strategy ignores quizzes."""
        if user_scores.quiz_scores is not None:
            for answer in self._context.answers:
                for recipe_id in answer.rejected_ids:
                    self._quiz_ratings[recipe_id] = False
                for recipe_id in answer.liked_ids:
                    self._quiz_ratings[recipe_id] = True

    def build_reasons(self, rows: Sequence[int]) -> list[list[Reason]]:
        """Return from one to MAX_REASON_COUNT reasons for each of `rows`, in the order of `_iter_reasons`."""
        scorer = self._user_scores.blend_scorer
        components = self._user_scores.blend_components
        attributions = scorer.compute_attributions(components, rows) if scorer and components else [None] * len(rows)
        return [
            list(islice(self._iter_reasons(row, liked_row, attribution), MAX_REASON_COUNT))
            or [self._build_default_reason(row)]
            for row, liked_row, attribution in zip(rows, self._find_nearest_liked_rows(rows), attributions, strict=True)
        ]

    def _iter_reasons(self, row: int, liked_row: int | None, attribution: Attribution | None) -> Iterator[Reason]:
        user_scores = self._user_scores
        components = user_scores.blend_components
        if reason := self._find_quiz_reason(row, liked_row):
            yield reason
        if components and components.repeat_penalty[row] > MIN_REPEAT_PENALTY:
            yield Reason(code="had_recently", text="You had this, or something like it, in the past week")
        if attribution and (reason := self._find_history_reason(row, attribution)):
            yield reason
        for name, rating, member_mask in user_scores.corrections:
            if rating == "like" and member_mask[row]:
                yield Reason(code="stated_like", text=f"You said that you like {name}", name=name)
        percentiles = user_scores.nutrient_percentiles
        if percentiles is not None and (reason := self._find_goal_reason(percentiles[row])):
            yield reason
        if (attribution or user_scores.ueda_favorites) and (reason := self._find_favorite_food_reason(row)):
            yield reason
        if components and components.popularity[row] > MIN_POPULARITY_SCORE:
            yield Reason(code="popular", text="Popular with other people")

    def _build_default_reason(self, row: int) -> Reason:
        if self._user_scores.quiz_scores is None or not self._above_quiz_mean_mask[row]:
            return Reason(code="something_else", text="Something else to try")
        if self._quiz_ratings:
            return Reason(code="fits_quiz", text="Fits your quiz answers")
        return Reason(code="popular", text="The kind of dish that other people pick")

    def _find_quiz_reason(self, row: int, liked_row: int | None) -> Reason | None:
        recipe_id = self._recipes.ids[row]
        if self._quiz_ratings.get(recipe_id):
            return Reason(code="picked", text="You picked this", recipe_id=recipe_id)
        if recipe_id in self._quiz_ratings:
            return Reason(code="passed", text="You passed this over", recipe_id=recipe_id)
        if liked_row is not None and self._above_quiz_mean_mask[row]:
            return self._build_reference_reason("similar_to_pick", "Like", liked_row, "picked")
        return None

    def _find_history_reason(self, row: int, attribution: Attribution) -> Reason | None:
        source_row = attribution.row
        interactions = self._context.interactions
        codes = interactions.codes[interactions.rows == source_row].tolist()
        verb = next(verb for code, verb in _VERBS_BY_PRIORITY.items() if code in codes)
        if source_row == row:
            code: ReasonCode = "liked" if EventCode.LIKED in codes else "had_before"
            return Reason(code=code, text=f"You {verb} this", recipe_id=self._recipes.ids[row])
        if not self._allowed_mask[source_row]:
            return None
        if self._features[row] @ self._features[source_row] >= MIN_SIMILARITY:
            return self._build_reference_reason("similar_to_history", "Like", source_row, verb)
        if attribution.collaborative_score > max(attribution.content_score, 0):
            return self._build_reference_reason("similar_people", "Tends to suit people who choose", source_row, verb)
        return None

    def _build_reference_reason(self, code: ReasonCode, prefix: str, source_row: int, verb: str) -> Reason:
        """Return a reason that names another recipe, at `source_row`, and what the user did with it."""
        title = self._recipes.get_title(source_row)
        text = f"{prefix} {title}, which you {verb}"
        return Reason(code=code, text=text, recipe_id=self._recipes.ids[source_row], name=title)

    def _find_goal_reason(self, recipe_percentiles: Floats) -> Reason | None:
        for goal, direction in get_active_goals(self._context.user.goals).items():
            percentile = recipe_percentiles[NUTRIENT_COLUMNS[goal]]
            if direction == "reduce" and percentile < GOAL_QUANTILE:
                return Reason(code="goal", text=f"Lower in {goal} than most of its kind", name=goal)
            if direction == "increase" and percentile > 1 - GOAL_QUANTILE:
                return Reason(code="goal", text=f"Higher in {goal} than most of its kind", name=goal)
        return None

    def _find_favorite_food_reason(self, row: int) -> Reason | None:
        ueda_favorites = self._user_scores.ueda_favorites
        prefix = "You have cooked or ordered dishes with" if ueda_favorites else "You often have"
        recipe_foods = self._recipes.list_non_staple_foods(row)
        for food in ueda_favorites or self._favorite_foods:
            if food in recipe_foods:
                return Reason(code="favourite_ingredient", text=f"{prefix} {food}", name=food)
        return None

    def _find_nearest_liked_rows(self, rows: Sequence[int]) -> Sequence[int | None]:
        """For each of `rows`, return the most similar recipe that was liked in a quiz, if it is similar enough."""
        liked_ids = (recipe_id for recipe_id, is_liked in self._quiz_ratings.items() if is_liked)
        liked_rows = [row for row in self._recipes.find_rows(liked_ids) if self._allowed_mask[row]]
        if not liked_rows:
            return [None] * len(rows)
        similarities = self._features[list(rows)] @ self._features[liked_rows].T
        nearest = zip(similarities.argmax(axis=1).tolist(), similarities.max(axis=1).tolist(), strict=True)
        return [liked_rows[index] if similarity >= MIN_SIMILARITY else None for index, similarity in nearest]

    def _compute_catalog_frequency(self, food: str) -> float:
        return int(np.count_nonzero(self._recipes.get_label_mask("foods", food))) / len(self._recipes)

    @cached_property
    def _favorite_foods(self) -> list[str]:
        meal_rows = self._context.consumed_rows[-FAVORITE_MEAL_COUNT:].tolist()
        counts = Counter(food for row in meal_rows for food in sorted(set(self._recipes.list_non_staple_foods(row))))
        return [
            food
            for food, count in counts.most_common(MAX_FAVORITE_COUNT)
            if count >= MIN_FAVORITE_OCCURRENCES
            and count / len(meal_rows) >= MIN_FAVORITE_LIFT * self._compute_catalog_frequency(food)
        ]

    @cached_property
    def _above_quiz_mean_mask(self) -> Mask:
        quiz_scores = self._user_scores.quiz_scores
        assert quiz_scores is not None
        return center_scores(quiz_scores) > 1e-4

    @cached_property
    def _allowed_mask(self) -> Mask:
        """The recipes within the user's dietary restrictions. A reason never names any other."""
        return apply_filters(self._recipes, self._context.restriction_filters)
