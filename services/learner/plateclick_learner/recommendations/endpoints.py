"""The routes for feeds, rankings and preferences."""

from typing import Annotated

from fastapi import Query

from plateclick_client.schemas.base import Page
from plateclick_client.schemas.recommendations import (
    Feed,
    FeedQuery,
    GroupFeedRequest,
    GroupRankingRequest,
    Preference,
    PreferenceQuery,
    Ranking,
    RankingRequest,
)
from plateclick_common.web.auth import ApiKeyCallerDep, UserCallerDep, UserId
from plateclick_common.web.routing import create_public_router, create_query_dependency, depend_on_app_state
from plateclick_learner.recommendations.service import RecommendationService

router = create_public_router("Results")
RecommendationServiceDep = Annotated[RecommendationService, depend_on_app_state("recommendation_service")]
# With FastAPI's Query(), a feed costs about 10% more CPU time (32 connections, 10,000 recipes).
FEED_QUERY_DEPENDENCY, FEED_QUERY_OPENAPI = create_query_dependency(FeedQuery)


@router.get("/users/{user_id}/recommendations", openapi_extra=FEED_QUERY_OPENAPI)
async def get_recommendations(
    user_id: UserId,
    query: Annotated[FeedQuery, FEED_QUERY_DEPENDENCY],
    caller: UserCallerDep,
    service: RecommendationServiceDep,
) -> Feed:
    """List the recipes that pass the user's filters, best first. Every answer and event takes effect immediately."""
    return await service.build_feed(caller, user_id, query)


@router.post("/users/{user_id}/rankings")
async def rank_recipes(
    user_id: UserId, request: RankingRequest, caller: UserCallerDep, service: RecommendationServiceDep
) -> Ranking:
    """Rank the given recipes, such as today's menu, for the user, and give the reasons for each exclusion."""
    return await service.rank_recipes(caller, user_id, request)


@router.get("/users/{user_id}/preferences")
async def get_preferences(
    user_id: UserId,
    query: Annotated[PreferenceQuery, Query()],
    caller: UserCallerDep,
    service: RecommendationServiceDep,
) -> Page[Preference]:
    """List the quiz's preference distribution over the catalog (p in Yang et al.), in order of recipe id."""
    return await service.list_preferences(caller, user_id, query)


@router.post("/groups/recommendations")
async def recommend_to_group(
    request: GroupFeedRequest, caller: ApiKeyCallerDep, service: RecommendationServiceDep
) -> Feed:
    """List recipes that meet every member's dietary restrictions and that no member vetoes. It needs an API key."""
    return await service.build_feed(caller, request.user_ids, request)


@router.post("/groups/rankings")
async def rank_for_group(
    request: GroupRankingRequest, caller: ApiKeyCallerDep, service: RecommendationServiceDep
) -> Ranking:
    """Rank the given recipes for a group of users. It needs an API key."""
    return await service.rank_recipes(caller, request.user_ids, request)
