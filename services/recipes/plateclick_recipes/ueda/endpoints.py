"""The routes for Ueda's ingredient preferences and recipe scores."""

from typing import Annotated

from plateclick_client.schemas.events import IngredientPreferences
from plateclick_common.messages.events import UedaScores
from plateclick_common.web.auth import UserCallerDep, UserId
from plateclick_common.web.routing import create_internal_router, create_public_router, depend_on_app_state
from plateclick_recipes.ueda.service import UedaService

router = create_public_router("History")
internal_router = create_internal_router()
UedaServiceDep = Annotated[UedaService, depend_on_app_state("ueda_service")]


@router.get("/users/{user_id}/ingredients")
async def get_ingredient_preferences(
    user_id: UserId, caller: UserCallerDep, service: UedaServiceDep
) -> IngredientPreferences:
    """Get the favourite and disliked ingredients by which `strategy=ueda` scores recipes."""
    return await service.get_ingredient_preferences(caller, user_id)


@internal_router.get("/users/{user_id}/ueda")
async def get_ueda_scores(
    user_id: UserId, avoid_repeats: bool, caller: UserCallerDep, service: UedaServiceDep
) -> UedaScores:
    return await service.score_recipes(caller, user_id, avoid_repeats)
