"""The operations behind the event routes."""

from collections.abc import Sequence

from sqlalchemy import Connection

from plateclick_client.schemas.base import Page
from plateclick_client.schemas.events import Event, EventFilter, EventInput, EventQuery, EventsOutcome
from plateclick_common.database import Database
from plateclick_common.ids import generate_id
from plateclick_common.messages.events import EventHistoryPage
from plateclick_common.web.auth import Caller
from plateclick_common.web.pagination import InvalidCursorError, decode_cursor, paginate
from plateclick_recipes.events import recording, repository
from plateclick_recipes.users.repository import get_user

MAX_BATCHED_WRITE_EVENTS = 20
"""A request with at most this many events is small enough for a batched write, which may run on the event loop."""
HISTORY_PAGE_EVENT_COUNT = 100_000


class EventService:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def record_events(
        self, caller: Caller, events: Sequence[EventInput], idempotency_key: str | None
    ) -> EventsOutcome:
        for user_id in {event["user_id"] for event in events}:
            caller.require_user_access(user_id)
        request_key = generate_id("request", idempotency_key=idempotency_key, size=8)
        write = self._database.write_batched if len(events) <= MAX_BATCHED_WRITE_EVENTS else self._database.write
        return await write(recording.insert_events, caller, events, request_key)

    async def list_events(self, caller: Caller, user_id: str, query: EventQuery) -> Page[Event]:
        before = _decode_event_cursor(query.cursor)

        def read_events(connection: Connection) -> list[Event]:
            incarnation = get_user(connection, caller, user_id).incarnation
            return repository.list_events(connection, incarnation, query, before, query.limit + 1)

        items, next_cursor = paginate(await self._database.read(read_events), query.limit, _format_event_position)
        return Page(items=items, next_cursor=next_cursor)

    async def delete_event(self, caller: Caller, user_id: str, event_id: str) -> None:
        await self._database.write(repository.delete_events, caller, user_id, {"id": event_id})

    async def delete_events(self, caller: Caller, user_id: str, event_filter: EventFilter) -> None:
        await self._database.write(repository.delete_events, caller, user_id, repository.to_column_values(event_filter))

    async def export_events(self, incarnation: str) -> list[Event]:
        return await self._database.read(repository.list_events, incarnation, EventFilter())

    async def list_event_histories(self, caller: Caller, after_user_id: str) -> EventHistoryPage:
        """Return a page of the tenant's events for training, grouped by user."""
        return await self._database.read(
            repository.read_history_page, caller.tenant_id, after_user_id, HISTORY_PAGE_EVENT_COUNT
        )


def _format_event_position(event: Event) -> str:
    return f"{event.at.timestamp()} {event.id}"


def _decode_event_cursor(cursor: str | None) -> tuple[float, str] | None:
    """Return the timestamp and id of the previous page's last event, or None for the first page."""
    timestamp, _, event_id = decode_cursor(cursor).partition(" ")
    try:
        return (float(timestamp), event_id) if timestamp else None
    except ValueError as error:
        raise InvalidCursorError from error
