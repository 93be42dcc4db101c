"""Validates, deduplicates and stores a batch of events. A rejected event does not affect the others."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

from sqlalchemy import Connection

from plateclick_client.schemas.events import EVENT_TYPES, EventInput, EventsOutcome, RejectedEvent
from plateclick_common import revisions
from plateclick_common.database import utc_now
from plateclick_common.web.auth import Caller
from plateclick_recipes.catalog.repository import find_row_indexes
from plateclick_recipes.events import repository
from plateclick_recipes.events.repository import EventPayload
from plateclick_recipes.users.repository import UserRecord, lock_or_create_users

MAX_EVENTS_PER_USER = 200_000
MAX_CLOCK_SKEW_SECONDS = 86_400
DEFAULT_TIME_STEP_SECONDS = 1e-6
"""Events without `at` are this far apart, which preserves their order in the batch."""
RATING_TYPES = frozenset({"liked", "disliked"})
"""The latest rating of a recipe supersedes earlier ones. So that a later one always can, none is in the future."""


def insert_events(
    connection: Connection, caller: Caller, batch: Sequence[EventInput], request_key: str
) -> EventsOutcome:
    """Store the new and valid events of `batch`.

    `request_key` must be the same on a retry: it identifies the events that have neither `id` nor `at`.
    """
    recipe_rows = find_row_indexes(connection, caller.tenant_id, {event["recipe_id"] for event in batch})
    user_ids = {event["user_id"] for event in batch if event["recipe_id"] in recipe_rows}
    if caller.user_id is not None:  # a token is verified even if no event is valid
        user_ids.add(caller.user_id)
    users = lock_or_create_users(connection, caller, user_ids)
    incarnations = {user.id: user.incarnation for user in users.values()}
    user_revisions = revisions.increment_user_revisions(connection, caller.tenant_id, incarnations)

    records, invalid_events = _build_records(batch, request_key, recipe_rows, users, user_revisions)
    new_records, conflicting_events = _deduplicate_records(connection, batch, records, users)
    repository.insert_records(connection, new_records)
    rejected_events = sorted([*invalid_events, *conflicting_events], key=lambda event: event.index)
    duplicate_count = len(batch) - len(new_records) - len(rejected_events)
    return EventsOutcome(accepted=len(new_records), duplicates=duplicate_count, rejected=rejected_events)


def _build_records(
    batch: Sequence[EventInput],
    request_key: str,
    recipe_rows: Mapping[str, int],
    users: Mapping[str, UserRecord],
    user_revisions: Mapping[str, int],
) -> tuple[dict[int, dict[str, Any]], list[RejectedEvent]]:
    """Return the column values of each valid event, by its index in `batch`, and the invalid events."""
    now = utc_now().timestamp()
    records = {}
    rejected_events = []
    for index, event in enumerate(batch):
        if (row := recipe_rows.get(event["recipe_id"])) is None:
            reason = f"There is no recipe {event['recipe_id']!r}. Import recipes before their events."
            rejected_events.append(RejectedEvent(index=index, reason=reason))
            continue
        user = users[event["user_id"]]
        id_suffix: float | str
        if occurred_at := event.get("at"):
            timestamp, id_suffix = _resolve_timestamps(occurred_at, user)
        else:
            timestamp = now - (len(batch) - index) * DEFAULT_TIME_STEP_SECONDS
            id_suffix = f"{request_key}-{index}"
        if not 0 <= timestamp <= now + MAX_CLOCK_SKEW_SECONDS:
            reason = f"`at` is {occurred_at}, which is before 1970 or more than a day in the future."
            rejected_events.append(RejectedEvent(index=index, reason=reason))
        elif user.event_count >= MAX_EVENTS_PER_USER:
            reason = f"The user {user.id!r} has reached the limit of {MAX_EVENTS_PER_USER:,} events. Delete some."
            rejected_events.append(RejectedEvent(index=index, reason=reason))
        else:
            kind = EVENT_TYPES.index(event["type"])
            records[index] = {
                "incarnation": user.incarnation,
                "id": event.get("id") or f"auto-{row}-{kind}-{id_suffix}",
                "revision": user_revisions[user.id],
                "recipe_id": event["recipe_id"],
                "row": row,
                "kind": kind,
                "time": min(timestamp, now) if event["type"] in RATING_TYPES else timestamp,
            }
    return records, rejected_events


def _resolve_timestamps(occurred_at: datetime, user: UserRecord) -> tuple[float, float]:
    """Return the event's timestamp, and the timestamp for its generated id.

    A naive `occurred_at` is in the user's time zone. Its id uses UTC, so that it is stable if the time zone changes.
    """
    if occurred_at.tzinfo:
        timestamp = occurred_at.timestamp()
        return timestamp, timestamp
    time_zone = ZoneInfo(user.settings.get("timezone", "UTC"))
    return occurred_at.replace(tzinfo=time_zone).timestamp(), occurred_at.replace(tzinfo=UTC).timestamp()


def _deduplicate_records(
    connection: Connection,
    batch: Sequence[EventInput],
    records: Mapping[int, dict[str, Any]],
    users: Mapping[str, UserRecord],
) -> tuple[list[dict[str, Any]], list[RejectedEvent]]:
    """Return those of `records` that are new, and the events whose id belongs to a different event.

    Such an event is rejected, because counting it as a duplicate would lose it silently.
    """
    incarnations_with_events = {user.incarnation for user in users.values() if user.event_count}
    payloads = repository.find_payloads(
        connection,
        [
            (record["incarnation"], record["id"])
            for record in records.values()
            if record["incarnation"] in incarnations_with_events
        ],
    )
    new_records = []
    rejected_events = []
    for index, record in records.items():
        key = record["incarnation"], record["id"]
        if key not in payloads:
            payloads[key] = repository.get_payload(record)
            new_records.append(record)
        elif not _is_duplicate(batch[index], record, payloads[key]):
            reason = f"The id {record['id']!r} belongs to another of this user's events."
            rejected_events.append(RejectedEvent(index=index, reason=reason))
    return new_records, rejected_events


def _is_duplicate(event: EventInput, record: Mapping[str, Any], existing_payload: EventPayload) -> bool:
    """Return whether `record`, which was built from `event`, repeats the existing event with the same id."""
    row, kind, time = existing_payload
    # A retry's time may differ if the server assigned or clamped it, and a generated id already encodes the time.
    compares_time = event.get("id") and event.get("at") and event["type"] not in RATING_TYPES
    return (record["row"], record["kind"]) == (row, kind) and (not compares_time or record["time"] == time)
