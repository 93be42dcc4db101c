"""The internal routes from which the learner replicates catalogs and users."""

from typing import Annotated

from fastapi import Response

from plateclick_common.messages.catalog import AnalyzerStatus, VectorRequest
from plateclick_common.messages.users import UserChanges
from plateclick_common.web.auth import ApiKeyCallerDep, UserCallerDep, UserId
from plateclick_common.web.routing import create_internal_router, depend_on_app_state
from plateclick_recipes.replication.service import ReplicationService

internal_router = create_internal_router()
ReplicationServiceDep = Annotated[ReplicationService, depend_on_app_state("replication_service")]


@internal_router.get("/analyzer")
async def get_analyzer_status(service: ReplicationServiceDep) -> AnalyzerStatus:
    return service.get_analyzer_status()


@internal_router.get("/catalog/changes")
async def get_catalog_changes(since: int, caller: ApiKeyCallerDep, service: ReplicationServiceDep) -> Response:
    return Response(await service.get_catalog_changes(caller.tenant_id, since))


@internal_router.post("/catalog/vectors")
async def get_vectors(request: VectorRequest, caller: ApiKeyCallerDep, service: ReplicationServiceDep) -> Response:
    return Response(await service.get_vectors(caller.tenant_id, request))


@internal_router.get("/users/{user_id}")
async def get_user_changes(
    user_id: UserId, since: int, caller: UserCallerDep, service: ReplicationServiceDep
) -> UserChanges:
    return await service.get_user_changes(caller, user_id, since)


@internal_router.put("/users/{user_id}")
async def create_user(user_id: UserId, caller: ApiKeyCallerDep, service: ReplicationServiceDep) -> UserChanges:
    return await service.create_user(caller, user_id)
