"""The meal plan routes."""

from typing import Annotated

from plateclick_client.schemas.plans import GroupPlanRequest, Plan, PlanRequest
from plateclick_common.web.auth import ApiKeyCallerDep, UserCallerDep, UserId
from plateclick_common.web.routing import create_public_router, depend_on_app_state
from plateclick_learner.plans.service import MealPlanService

router = create_public_router("Plans")
MealPlanServiceDep = Annotated[MealPlanService, depend_on_app_state("meal_plan_service")]


@router.post("/users/{user_id}/plans")
async def make_plan(user_id: UserId, request: PlanRequest, caller: UserCallerDep, service: MealPlanServiceDep) -> Plan:
    """Plan varied meals for `days` days. Nothing is stored. A 409 names the constraints that cannot be met."""
    return await service.create_plan(caller, user_id, request)


@router.post("/groups/plans")
async def make_group_plan(request: GroupPlanRequest, caller: ApiKeyCallerDep, service: MealPlanServiceDep) -> Plan:
    """Plan shared meals for a group of users. It needs an API key."""
    return await service.create_plan(caller, request.user_ids, request)
