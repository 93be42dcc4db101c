"""Search: relevance selects the recipes, and the user's scores adjust their order."""

import numpy as np

from plateclick_client.schemas.recommendations import Feed, FeedQuery, Reason
from plateclick_client.schemas.search import Alternative, Alternatives, AlternativesQuery, SearchQuery
from plateclick_common.clients.recipes import RecipesClient
from plateclick_common.errors import ConflictError, NotFoundError, ServiceUnavailableError
from plateclick_common.messages.catalog import SearchRequest, SearchResponse
from plateclick_common.messages.embedding import VECTOR_DTYPE
from plateclick_common.web.auth import Caller
from plateclick_learner.algorithms.arrays import Floats, Mask, Rows, select_top_k
from plateclick_learner.algorithms.scaling import standardize_scores
from plateclick_learner.catalog.filters import CandidateFilter, find_conflicting_filters
from plateclick_learner.catalog.projection import FeatureProjector
from plateclick_learner.catalog.snapshot import CatalogSnapshot
from plateclick_learner.recommendations.context import RankingContext, RankingContextBuilder
from plateclick_learner.recommendations.cursor import FeedCursor
from plateclick_learner.search.alternatives import build_nutrition_filter, list_nutrient_differences

RERANK_CANDIDATE_COUNT = 400
"""The full embeddings of this many candidates are compared with the query."""
PERSONALIZATION_WEIGHT = 0.08
"""The cosine similarity that one standard deviation of the user's scores is worth."""
MAX_Z_SCORE = 2.5
MIN_ITEM_SIMILARITY = 0.25
"""The minimum cosine similarity between the features of similar recipes. For an alternative, half of it suffices."""
MIN_QUERY_SIMILARITY = 0.15
"""The minimum cosine similarity between a query and a result."""
MIN_RELATIVE_SIMILARITY = 0.6
"""The minimum ratio of a result's similarity to that of the best result."""
KEYWORD_BOOST = 0.25
"""Replaces half of a keyword match's similarity, so that the user's scores matter more among keyword matches."""
TITLE_BOOST = 0.4


class SearchService:
    def __init__(self, context_builder: RankingContextBuilder, recipes_client: RecipesClient) -> None:
        self._context_builder = context_builder
        self._recipes_client = recipes_client

    async def search_by_text(self, caller: Caller, user_id: str, query: SearchQuery) -> Feed:
        context = await self._context_builder.build_context(caller, user_id, query)
        recipes = context.snapshot.recipes
        encoded_query = await self._recipes_client.encode_search_query(caller.tenant_id, SearchRequest(text=query.q))
        relevance = await self._compute_query_similarities(caller, context, encoded_query, is_photo=False)
        keyword_rows = _decode_rows(encoded_query.matching_rows, len(recipes))
        is_match = _apply_similarity_threshold(relevance, recipes.is_active) | recipes.build_row_mask(keyword_rows)
        relevance[keyword_rows] = relevance[keyword_rows] / 2 + KEYWORD_BOOST
        relevance[_decode_rows(encoded_query.title_matching_rows, len(recipes))] += TITLE_BOOST
        return _build_feed(context, relevance, CandidateFilter(is_match, "no_match", "a match for the search"), query)

    async def search_by_photo(self, caller: Caller, user_id: str, photo: bytes, query: FeedQuery) -> Feed:
        context = await self._context_builder.build_context(caller, user_id, query)
        if context.snapshot.projection is None:
            raise ConflictError("No recipe has been embedded yet. GET /v1/catalog shows the progress.")
        encoded_query = await self._recipes_client.encode_search_query(caller.tenant_id, SearchRequest(photo=photo))
        if encoded_query.vector is None or encoded_query.encoder != context.snapshot.recipes.encoder:
            raise ServiceUnavailableError("The photo could not be embedded: the encoder is unavailable. Retry shortly.")
        relevance = await self._compute_query_similarities(caller, context, encoded_query, is_photo=True)
        is_match = _apply_similarity_threshold(relevance, context.build_allowed_mask())
        return _build_feed(context, relevance, CandidateFilter(is_match, "no_match", "like the photo"), query)

    async def list_similar_recipes(self, caller: Caller, user_id: str, recipe_id: str, query: FeedQuery) -> Feed:
        context = await self._context_builder.build_context(caller, user_id, query)
        similarities = _compute_item_similarities(context.snapshot, _get_embedded_row(context.snapshot, recipe_id))
        return _build_feed(context, similarities, _build_similarity_filter(similarities, MIN_ITEM_SIMILARITY), query)

    async def list_alternatives(
        self, caller: Caller, user_id: str, recipe_id: str, query: AlternativesQuery
    ) -> Alternatives:
        context = await self._context_builder.build_context(caller, user_id, query)
        recipes = context.snapshot.recipes
        original_row = _get_embedded_row(context.snapshot, recipe_id)
        similarities = _compute_item_similarities(context.snapshot, original_row)
        filters = [
            _build_similarity_filter(similarities, MIN_ITEM_SIMILARITY / 2),
            build_nutrition_filter(recipes, original_row, context.members[0].context.user.goals),
        ]
        # Default to the original's course, so that a sauce is not offered in place of a main course.
        if query.course is None and (course := recipes.find_course(original_row)) is not None:
            filters.append(CandidateFilter(recipes.get_label_mask("courses", course), "course", course))
        scores = _personalize_relevance(context, similarities)
        rows = select_top_k(scores, np.flatnonzero(context.build_allowed_mask(*filters)), query.limit).tolist()
        items = [
            Alternative(**vars(item), differences=list_nutrient_differences(recipes, original_row, row))
            for row, item in zip(rows, context.build_recommendations(rows, scores[rows].tolist()), strict=True)
        ]
        return Alternatives(items=items, empty_because=find_conflicting_filters(recipes, [*context.filters, *filters]))

    async def _compute_query_similarities(
        self, caller: Caller, context: RankingContext, encoded_query: SearchResponse, is_photo: bool
    ) -> Floats:
        """Return every recipe's cosine similarity to the query, which is treated as a recipe with one modality.

        Features are too coarse to distinguish related recipes, so they only select the candidates whose full
        embeddings are compared. Every other recipe gets zero.
        """
        snapshot = context.snapshot
        projection = snapshot.projection
        similarities = np.zeros(len(context.scores), np.float32)
        if not (encoded_query.vector and projection and encoded_query.encoder == projection.encoder):
            return similarities
        basis = projection.basis
        vector = np.frombuffer(encoded_query.vector, VECTOR_DTYPE).astype(np.float32)[None]
        photo_vector = vector if is_photo else np.zeros_like(vector)
        text_vector = basis.text_mean[None] if is_photo else basis.text_mean + vector

        # Allowed recipes and keyword matches have priority as candidates.
        query_features = basis.project_embeddings(photo_vector, text_vector)[0]
        priorities = snapshot.features @ query_features + context.build_allowed_mask()
        priorities[_decode_rows(encoded_query.matching_rows, len(priorities))[: RERANK_CANDIDATE_COUNT // 2]] += 0.5
        searchable_rows = np.flatnonzero(snapshot.is_embedded & snapshot.recipes.is_active)
        rows = select_top_k(priorities, searchable_rows, RERANK_CANDIDATE_COUNT)
        if len(rows):
            projector = FeatureProjector(self._recipes_client, caller.tenant_id, snapshot.recipes)
            embeddings = basis.fuse_embeddings(*await projector.fetch_embeddings(rows))
            similarities[rows] = embeddings @ basis.fuse_embeddings(photo_vector, text_vector)[0]
        return similarities


def _decode_rows(data: bytes, row_count: int) -> Rows:
    """Decode an int32 array of rows, omitting those that are newer than a snapshot with `row_count` rows."""
    rows = np.frombuffer(data, np.int32).astype(np.intp)
    return rows[rows < row_count]


def _build_feed(context: RankingContext, relevance: Floats, match_filter: CandidateFilter, query: FeedQuery) -> Feed:
    scores = _personalize_relevance(context, relevance)
    cursor = FeedCursor.from_string(query.cursor)
    page = cursor.select_page(scores, context.build_allowed_mask(match_filter), query.limit)
    filters = [match_filter, *context.filters]
    obstacles = [] if page.rows else find_conflicting_filters(context.snapshot.recipes, filters)
    items = context.build_recommendations(page.rows, page.scores)
    for item in items:
        if item.reasons[0].code == "something_else":
            item.reasons = [Reason(code="match", text=f"It is {match_filter.name}")]
    return Feed(items=items, next_cursor=page.next_cursor, empty_because=obstacles)


def _personalize_relevance(context: RankingContext, relevance: Floats) -> Floats:
    z_scores: Floats = np.clip(standardize_scores(context.scores), -MAX_Z_SCORE, MAX_Z_SCORE)
    return relevance + PERSONALIZATION_WEIGHT * z_scores


def _apply_similarity_threshold(similarities: Floats, reference_mask: Mask) -> Mask:
    """Apply the absolute threshold, and the one relative to the most similar recipe in `reference_mask`."""
    max_similarity = float(similarities[reference_mask].max(initial=0))
    return similarities >= max(MIN_QUERY_SIMILARITY, MIN_RELATIVE_SIMILARITY * max_similarity)


def _build_similarity_filter(similarities: Floats, min_similarity: float) -> CandidateFilter:
    return CandidateFilter(similarities >= min_similarity, "no_match", "like that dish")


def _get_embedded_row(snapshot: CatalogSnapshot, recipe_id: str) -> int:
    row = snapshot.recipes.find_active_row(recipe_id)
    if row is None:
        raise NotFoundError(f"There is no recipe {recipe_id!r}.")
    if not snapshot.is_embedded[row]:
        raise ConflictError(f"The recipe {recipe_id!r} is still being embedded. GET /v1/catalog shows the progress.")
    return row


def _compute_item_similarities(snapshot: CatalogSnapshot, row: int) -> Floats:
    similarities: Floats = snapshot.features @ snapshot.features[row]
    similarities[row] = -1  # excludes the recipe itself from the results
    return similarities
