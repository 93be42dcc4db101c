"""The routes that export, erase and merge users."""

from http import HTTPStatus
from typing import Annotated

from fastapi import Response

from plateclick_client.schemas.user_data import Export
from plateclick_client.schemas.users import Merge, User
from plateclick_common.web.auth import UserId
from plateclick_common.web.routing import create_public_router, depend_on_app_state
from plateclick_gateway.auth.endpoints import CredentialDep
from plateclick_gateway.proxy.bodies import SizeLimitedRoute
from plateclick_gateway.user_data.service import UserDataService

router = create_public_router("Users", SizeLimitedRoute)
UserDataServiceDep = Annotated[UserDataService, depend_on_app_state("user_data_service")]


@router.get("/users/{user_id}/export")
async def export_user(user_id: UserId, credential: CredentialDep, service: UserDataServiceDep) -> Export:
    """Return all stored data about the user."""
    return await service.export_user(credential.caller, user_id)


@router.delete(
    "/users/{user_id}",
    status_code=HTTPStatus.NO_CONTENT,
    responses={HTTPStatus.ACCEPTED: {"description": "The erasure has started, and will be completed automatically"}},
)
async def erase_user(user_id: UserId, credential: CredentialDep, service: UserDataServiceDep) -> Response:
    """Erase all stored data about the user. It also succeeds if the user does not exist.

    202 means that the user is no longer accessible, and that deletion is pending in a service that is unavailable.
    It is retried automatically.
    """
    is_complete = await service.erase_user(credential.caller, user_id)
    return Response(status_code=HTTPStatus.NO_CONTENT if is_complete else HTTPStatus.ACCEPTED)


@router.post("/users/{user_id}/merges")
async def merge_user(user_id: UserId, merge: Merge, credential: CredentialDep, service: UserDataServiceDep) -> User:
    """Move an anonymous user's quizzes and events to this user, typically at sign-up. Requires an API key.

    This user is created if necessary, and gets the dietary restrictions of both. The anonymous user and their tokens
    are deleted.
    """
    return await service.merge_user(credential.caller, user_id, merge)
