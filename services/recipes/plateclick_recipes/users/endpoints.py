"""The routes for user settings, pantry resolution and erasure."""

from typing import Annotated

from fastapi import Query

from plateclick_client.schemas.base import Page, PaginationParams
from plateclick_client.schemas.users import User, UserSettings
from plateclick_common.messages.catalog import FoodNames
from plateclick_common.web.auth import ApiKeyCallerDep, UserCallerDep, UserId
from plateclick_common.web.routing import create_internal_router, create_public_router, depend_on_app_state
from plateclick_recipes.users.service import UserService

router = create_public_router("Users")
internal_router = create_internal_router()
UserServiceDep = Annotated[UserService, depend_on_app_state("user_service")]


@router.put("/users/{user_id}")
async def put_user(user_id: UserId, settings: UserSettings, caller: UserCallerDep, service: UserServiceDep) -> User:
    """Create a user, or update their dietary restrictions, goals and other settings, with immediate effect."""
    return await service.put_user(caller, user_id, settings)


@router.get("/users/{user_id}")
async def get_user(user_id: UserId, caller: UserCallerDep, service: UserServiceDep) -> User:
    """Get the user's settings."""
    return await service.get_user(caller, user_id)


@router.get("/users")
async def list_users(
    query: Annotated[PaginationParams, Query()], caller: ApiKeyCallerDep, service: UserServiceDep
) -> Page[User]:
    """List users in order of id."""
    return await service.list_users(caller, query)


@internal_router.post("/pantries")
async def resolve_pantry_foods(pantry: FoodNames, service: UserServiceDep) -> FoodNames:
    return FoodNames(names=service.resolve_pantry_foods(pantry.names))


@internal_router.delete("/incarnations/{incarnation}", status_code=204)
async def erase_user(incarnation: str, caller: ApiKeyCallerDep, service: UserServiceDep) -> None:
    await service.erase_user(caller, incarnation)
