"""The routes for search, similar recipes and alternatives."""

from typing import Annotated

from fastapi import Query, Request

from plateclick_client.schemas.base import Id
from plateclick_client.schemas.recommendations import Feed, FeedQuery
from plateclick_client.schemas.search import Alternatives, AlternativesQuery, SearchQuery
from plateclick_common.web.auth import UserCallerDep, UserId
from plateclick_common.web.routing import PHOTO_REQUEST_BODY, create_public_router, depend_on_app_state
from plateclick_learner.search.service import SearchService

router = create_public_router("Search")
SearchServiceDep = Annotated[SearchService, depend_on_app_state("search_service")]


@router.get("/users/{user_id}/search")
async def search_by_words(
    user_id: UserId, query: Annotated[SearchQuery, Query()], caller: UserCallerDep, service: SearchServiceDep
) -> Feed:
    """Search by keywords and by semantic similarity. While the encoder is unavailable, only keywords match."""
    return await service.search_by_text(caller, user_id, query)


@router.post("/users/{user_id}/photo-search", openapi_extra={"requestBody": PHOTO_REQUEST_BODY})
async def search_by_photo(
    user_id: UserId,
    request: Request,
    query: Annotated[FeedQuery, Query()],
    caller: UserCallerDep,
    service: SearchServiceDep,
) -> Feed:
    """Search for recipes that are similar to the dish in a photo. The photo is not stored."""
    return await service.search_by_photo(caller, user_id, await request.body(), query)


@router.get("/users/{user_id}/similar/{recipe_id}")
async def get_similar(
    user_id: UserId,
    recipe_id: Id,
    query: Annotated[FeedQuery, Query()],
    caller: UserCallerDep,
    service: SearchServiceDep,
) -> Feed:
    """List the recipes that are similar to `recipe_id`."""
    return await service.list_similar_recipes(caller, user_id, recipe_id, query)


@router.get("/users/{user_id}/alternatives/{recipe_id}")
async def get_alternatives(
    user_id: UserId,
    recipe_id: Id,
    query: Annotated[AlternativesQuery, Query()],
    caller: UserCallerDep,
    service: SearchServiceDep,
) -> Alternatives:
    """List similar recipes of the same course that are better on the user's `goals`, with the nutrient differences."""
    return await service.list_alternatives(caller, user_id, recipe_id, query)
