"""Feeds, rankings of given recipes, and the quiz's preference distribution."""

from bisect import bisect_right

import numpy as np

from plateclick_client.schemas.base import Page
from plateclick_client.schemas.recommendations import (
    Exclusion,
    Feed,
    FeedQuery,
    Preference,
    PreferenceQuery,
    Ranking,
    RankingRequest,
)
from plateclick_common.concurrency import yield_to_event_loop
from plateclick_common.web.auth import Caller
from plateclick_common.web.pagination import decode_cursor, paginate
from plateclick_learner.algorithms.arrays import Rows, select_top_k
from plateclick_learner.algorithms.scaling import log_softmax
from plateclick_learner.catalog.filters import apply_filters, find_conflicting_filters, list_exclusion_reasons
from plateclick_learner.catalog.snapshot import CatalogSnapshot
from plateclick_learner.recommendations.context import RankingContextBuilder, UserOrGroup
from plateclick_learner.recommendations.cursor import FeedCursor
from plateclick_learner.users.context import UserContextLoader


class RecommendationService:
    def __init__(self, user_loader: UserContextLoader, context_builder: RankingContextBuilder) -> None:
        self._user_loader = user_loader
        self._context_builder = context_builder

    async def build_feed(self, caller: Caller, user_or_group: UserOrGroup, query: FeedQuery) -> Feed:
        cursor = FeedCursor.from_string(query.cursor)
        context = await self._context_builder.build_context(caller, user_or_group, query, cursor.started_at)
        diversity_features = context.snapshot.features if query.strategy == "blend" else None
        page = cursor.select_page(context.scores, context.build_allowed_mask(), query.limit, diversity_features)
        await yield_to_event_loop()  # see UserContext.predict_quiz_scores for the measured gain
        obstacles = [] if page.rows else find_conflicting_filters(context.snapshot.recipes, context.filters)
        items = context.build_recommendations(page.rows, page.scores)
        await yield_to_event_loop()
        return Feed(items=items, next_cursor=page.next_cursor, empty_because=obstacles)

    async def rank_recipes(self, caller: Caller, user_or_group: UserOrGroup, request: RankingRequest) -> Ranking:
        context = await self._context_builder.build_context(caller, user_or_group, request)
        recipes = context.snapshot.recipes
        requested_ids = dict.fromkeys(request.recipe_ids)
        requested_rows = np.array(recipes.find_rows(requested_ids), np.intp)
        allowed_rows = requested_rows[context.build_allowed_mask()[requested_rows]]
        rows = select_top_k(context.scores, allowed_rows, len(allowed_rows))
        ranked_ids = {recipes.ids[row] for row in rows.tolist()}
        return Ranking(
            items=context.build_recommendations(rows.tolist(), context.scores[rows].tolist()),
            excluded=[
                Exclusion(recipe_id=recipe_id, reasons=list_exclusion_reasons(recipes, context.filters, recipe_id))
                for recipe_id in requested_ids
                if recipe_id not in ranked_ids
            ],
        )

    async def list_preferences(self, caller: Caller, user_id: str, query: PreferenceQuery) -> Page[Preference]:
        """Return a page of the softmax of the quiz scores, over the recipes within the user's dietary restrictions."""
        context = await self._user_loader.load_context(caller, user_id)
        recipes = context.snapshot.recipes
        rows = await context.snapshot.get_or_compute(_sort_rows_by_id, ["id"])
        rows = rows[apply_filters(recipes, context.restriction_filters)[rows]]
        quiz_scores = await context.predict_quiz_scores()
        probabilities = np.exp(log_softmax(quiz_scores[rows].astype(float)))
        start = bisect_right(rows, decode_cursor(query.cursor), key=recipes.ids.__getitem__)
        window = slice(start, start + query.limit + 1)
        preferences = [
            Preference(recipe_id=recipes.ids[row], p=probability)
            for row, probability in zip(rows[window].tolist(), probabilities[window].tolist(), strict=True)
        ]
        items, next_cursor = paginate(preferences, query.limit, lambda preference: preference.recipe_id)
        return Page(items=items, next_cursor=next_cursor)


def _sort_rows_by_id(snapshot: CatalogSnapshot) -> Rows:
    return np.array([row for _, row in sorted(snapshot.recipes.rows_by_id.items())], np.intp)
