"""SQL queries and updates for events."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

import numpy as np
from sqlalchemy import Connection, bindparam, delete, select, tuple_, update

from plateclick_client.schemas.events import EVENT_TYPES, Event, EventFilter
from plateclick_client.schemas.users import User
from plateclick_common import revisions
from plateclick_common.database import CompiledStatement, bulk_insert
from plateclick_common.messages.events import EVENT_DTYPE, EventHistoryPage
from plateclick_common.web.auth import Caller
from plateclick_recipes.tables import events, users
from plateclick_recipes.users.repository import get_user

type EventKey = tuple[str, str]
"""The user's incarnation and the event's id."""
type EventPayload = tuple[int, int, float]
"""The columns `row`, `kind` and `time`, as in EVENT_DTYPE."""

ESTIMATED_EVENTS_PER_USER = 20
MAX_EVENT_ID_LENGTH = 128
COLLISION_SUFFIX_LENGTH = 12

_PAYLOAD_COLUMNS = events.c.row, events.c.kind, events.c.time
_BELONGS_TO_USER = events.c.incarnation == bindparam("user_incarnation")
_SELECT_PAYLOADS_SINCE = CompiledStatement(
    select(*_PAYLOAD_COLUMNS)
    .where(_BELONGS_TO_USER, events.c.revision > bindparam("since_revision"), events.c.time >= bindparam("min_time"))
    .order_by(events.c.revision, events.c.id)
)
_SELECT_PAYLOADS_BY_ID = select(events.c.id, *_PAYLOAD_COLUMNS).where(
    _BELONGS_TO_USER, events.c.id.in_(bindparam("event_ids"))
)
_ADJUST_EVENT_COUNT = (
    update(users)
    .filter_by(incarnation=bindparam("user_incarnation"))
    .values(event_count=users.c.event_count + bindparam("delta"))
)


def find_payloads(connection: Connection, keys: Iterable[EventKey]) -> dict[EventKey, EventPayload]:
    """Return the payload of each of `keys` that is stored."""
    event_ids_by_incarnation = defaultdict(list)
    for incarnation, event_id in keys:
        event_ids_by_incarnation[incarnation].append(event_id)
    return {
        (incarnation, event_id): (row, kind, time)
        for incarnation, event_ids in event_ids_by_incarnation.items()
        for event_id, row, kind, time in connection.execute(
            _SELECT_PAYLOADS_BY_ID, {"user_incarnation": incarnation, "event_ids": event_ids}
        )
    }


def get_payload(record: Mapping[Any, Any]) -> EventPayload:
    return record["row"], record["kind"], record["time"]


def insert_records(connection: Connection, records: Sequence[Mapping[str, Any]]) -> None:
    """Insert rows of the `events` table, and increase their users' event counts."""
    if records:
        bulk_insert(connection, events, records)
        event_counts = Counter(record["incarnation"] for record in records)
        connection.execute(
            _ADJUST_EVENT_COUNT,
            [{"user_incarnation": incarnation, "delta": count} for incarnation, count in event_counts.items()],
        )


def copy_events(connection: Connection, tenant_id: str, source_incarnation: str, target_user: User) -> None:
    """Copy a user's events to `target_user`. An id that the target uses for a different event is given a suffix."""
    source_records = connection.execute(select(events).filter_by(incarnation=source_incarnation)).mappings().all()
    target_payloads = find_payloads(connection, [(target_user.incarnation, record["id"]) for record in source_records])
    revision = revisions.read_revisions(connection, tenant_id, target_user.id).user_revision
    id_suffix = f"-{source_incarnation[-COLLISION_SUFFIX_LENGTH:]}"
    new_records = []
    for record in source_records:
        event_id = record["id"]
        target_payload = target_payloads.get((target_user.incarnation, event_id))
        if target_payload == get_payload(record):
            continue
        if target_payload:
            event_id = event_id[: MAX_EVENT_ID_LENGTH - len(id_suffix)] + id_suffix
        new_records.append({**record, "incarnation": target_user.incarnation, "id": event_id, "revision": revision})
    insert_records(connection, new_records)


def delete_events(connection: Connection, caller: Caller, user_id: str, column_values: Mapping[str, str | int]) -> None:
    """Delete the user's events that have all of `column_values`."""
    revisions.lock_revisions(connection, caller.tenant_id, user_id)
    incarnation = get_user(connection, caller, user_id).incarnation
    deleted_count = connection.execute(delete(events).filter_by(incarnation=incarnation, **column_values)).rowcount
    connection.execute(_ADJUST_EVENT_COUNT, {"user_incarnation": incarnation, "delta": -deleted_count})
    revisions.increment_user_revisions(connection, caller.tenant_id, {user_id: incarnation})


def list_events(
    connection: Connection,
    incarnation: str,
    event_filter: EventFilter,
    before: tuple[float, str] | None = None,
    limit: int | None = None,
) -> list[Event]:
    """Return the user's matching events, newest first. `before` is an exclusive upper bound on timestamp and id."""
    query = select(events).filter_by(incarnation=incarnation, **to_column_values(event_filter))
    if before:
        query = query.where(tuple_(events.c.time, events.c.id) < before)
    return [
        Event(id=row.id, recipe_id=row.recipe_id, type=EVENT_TYPES[row.kind], at=datetime.fromtimestamp(row.time, UTC))
        for row in connection.execute(query.order_by(events.c.time.desc(), events.c.id.desc()).limit(limit))
    ]


def read_event_array(connection: Connection, incarnation: str, since_revision: int = 0, min_time: float = 0) -> bytes:
    """Return the user's events after `since_revision` and from `min_time` on, as an array of EVENT_DTYPE.

    They are in order of arrival, so that of two events with the same time, the later one takes precedence.
    """
    rows = _SELECT_PAYLOADS_SINCE.fetch_all(
        connection, user_incarnation=incarnation, since_revision=since_revision, min_time=min_time
    )
    return np.array(list(map(tuple, rows)), EVENT_DTYPE).tobytes()


def read_history_page(
    connection: Connection, tenant_id: str, after_user_id: str, target_event_count: int
) -> EventHistoryPage:
    """Return every event of the users after `after_user_id`, up to the user who reaches `target_event_count`."""
    query = (
        select(users.c.id, users.c.incarnation, users.c.event_count)
        .where(users.c.event_count > 0, users.c.tenant_id == tenant_id, users.c.id > after_user_id)
        .order_by(users.c.id)
        .limit(target_event_count // ESTIMATED_EVENTS_PER_USER)
    )
    candidate_users = connection.execute(query).all()
    cumulative_counts = np.cumsum([user.event_count for user in candidate_users])
    page_users = candidate_users[: 1 + int(np.searchsorted(cumulative_counts, target_event_count))]
    return EventHistoryPage(
        event_counts=[user.event_count for user in page_users],
        events=b"".join(read_event_array(connection, user.incarnation) for user in page_users),
        next_cursor=page_users[-1].id if page_users else None,
    )


def to_column_values(event_filter: EventFilter) -> dict[str, str | int]:
    """Return the value that `event_filter` requires of each column that it constrains."""
    values = {"recipe_id": event_filter.recipe_id, "kind": event_filter.type and EVENT_TYPES.index(event_filter.type)}
    return {column: value for column, value in values.items() if value is not None}
