"""The taste profile route."""

from typing import Annotated

from plateclick_client.schemas.profiles import Profile
from plateclick_common.web.auth import UserCallerDep, UserId
from plateclick_common.web.routing import create_public_router, depend_on_app_state
from plateclick_learner.profiles.service import ProfileService

router = create_public_router("Results")
ProfileServiceDep = Annotated[ProfileService, depend_on_app_state("profile_service")]


@router.get("/users/{user_id}/profile")
async def get_profile(user_id: UserId, caller: UserCallerDep, service: ProfileServiceDep) -> Profile:
    """Return what the user likes and dislikes, with confidences. The user's `corrections` override the inference."""
    return await service.build_profile(caller, user_id)
