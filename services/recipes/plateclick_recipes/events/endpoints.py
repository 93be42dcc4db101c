"""The routes that record, list, delete and export events."""

from typing import Annotated

from fastapi import Query

from plateclick_client.schemas.base import Id, Page
from plateclick_client.schemas.events import Event, EventBatch, EventFilter, EventQuery, EventsOutcome
from plateclick_common.messages.events import EventHistoryPage
from plateclick_common.web.auth import ApiKeyCallerDep, CallerDep, IdempotencyKey, UserCallerDep, UserId
from plateclick_common.web.routing import create_internal_router, create_public_router, depend_on_app_state
from plateclick_recipes.events.service import EventService

router = create_public_router("History")
internal_router = create_internal_router()
EventServiceDep = Annotated[EventService, depend_on_app_state("event_service")]


@router.post("/events")
async def record_events(
    batch: EventBatch, caller: CallerDep, service: EventServiceDep, idempotency_key: IdempotencyKey = None
) -> EventsOutcome:
    """Record that recipes were shown, viewed, cooked, ordered, liked or disliked. Events affect the next request.

    With an API key, an unknown user id creates the user. A user token can record only its own user's events.
    """
    return await service.record_events(caller, batch.events, idempotency_key)


@router.get("/users/{user_id}/events")
async def list_events(
    user_id: UserId, query: Annotated[EventQuery, Query()], caller: UserCallerDep, service: EventServiceDep
) -> Page[Event]:
    """List the user's events, newest first."""
    return await service.list_events(caller, user_id, query)


@router.delete("/users/{user_id}/events/{event_id}", status_code=204)
async def delete_event(user_id: UserId, event_id: Id, caller: UserCallerDep, service: EventServiceDep) -> None:
    """Delete one event, if it exists."""
    await service.delete_event(caller, user_id, event_id)


@router.delete("/users/{user_id}/events", status_code=204)
async def delete_events(
    user_id: UserId, event_filter: Annotated[EventFilter, Query()], caller: UserCallerDep, service: EventServiceDep
) -> None:
    """Delete the user's events that match `recipe_id` and `type`. With neither parameter, delete all of them."""
    await service.delete_events(caller, user_id, event_filter)


@internal_router.get("/histories")
async def list_event_histories(after: str, caller: ApiKeyCallerDep, service: EventServiceDep) -> EventHistoryPage:
    return await service.list_event_histories(caller, after)


@internal_router.get("/incarnations/{incarnation}/events")
async def export_events(incarnation: str, caller: ApiKeyCallerDep, service: EventServiceDep) -> list[Event]:
    return await service.export_events(incarnation)
