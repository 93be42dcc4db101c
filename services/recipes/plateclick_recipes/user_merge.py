"""Merges one user's settings and events into another user's."""

from collections.abc import Mapping
from functools import partial
from typing import Annotated, Any

from sqlalchemy import Connection

from plateclick_client.schemas.users import Merge, User
from plateclick_common import revisions
from plateclick_common.database import Database
from plateclick_common.web.auth import ApiKeyCallerDep, Caller, UserId
from plateclick_common.web.routing import create_internal_router, depend_on_app_state
from plateclick_recipes.events.repository import copy_events
from plateclick_recipes.users.repository import UserRecord, erase_user, get_user, upsert_settings

RESTRICTION_FIELDS = ("diets", "allergens", "avoid", "avoided_foods", "nutrient_limits")
MAX_CORRECTIONS_PER_CATEGORY = 100
MAX_MERGED_FROM_IDS = 20

internal_router = create_internal_router()
DatabaseDep = Annotated[Database, depend_on_app_state("database")]


@internal_router.post("/users/{user_id}/merges")
async def merge_user(user_id: UserId, merge: Merge, caller: ApiKeyCallerDep, database: DatabaseDep) -> User:
    return await database.write(_merge_user_records, caller, user_id, merge.from_user_id)


def _merge_user_records(connection: Connection, caller: Caller, target_user_id: str, source_user_id: str) -> User:
    """Merge the source user into the target user, creating the target if necessary, and erase the source."""
    revisions.lock_revisions(connection, caller.tenant_id, target_user_id, source_user_id)
    source_user = get_user(connection, caller, source_user_id)
    target_user = upsert_settings(connection, caller, target_user_id, partial(_merge_settings, source_user))
    copy_events(connection, caller.tenant_id, source_user.incarnation, target_user)
    erase_user(connection, caller.tenant_id, source_user.incarnation)
    return target_user


def _merge_settings(source_user: UserRecord, target_settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return the union of both users' dietary restrictions. For any other setting, the target's value prevails."""
    source_settings = source_user.settings
    restrictions = {
        name: list(dict.fromkeys([*target_settings.get(name, []), *source_settings.get(name, [])]))
        for name in RESTRICTION_FIELDS
    }
    corrections = _merge_corrections(source_settings.get("corrections", {}), target_settings.get("corrections", {}))
    merged_from = [*target_settings.get("merged_from", []), source_user.id][-MAX_MERGED_FROM_IDS:]
    return {
        **source_settings,
        **target_settings,
        **restrictions,
        "corrections": corrections,
        "merged_from": merged_from,
    }


def _merge_corrections(
    source_corrections: dict[str, dict[str, str]], target_corrections: dict[str, dict[str, str]]
) -> dict[str, dict[str, str]]:
    """Merge the preferences in each category. Beyond MAX_CORRECTIONS_PER_CATEGORY, the source's are dropped first."""
    merged_corrections = {}
    for category in target_corrections | source_corrections:
        preferences = source_corrections.get(category, {}) | target_corrections.get(category, {})
        merged_corrections[category] = dict(list(preferences.items())[-MAX_CORRECTIONS_PER_CATEGORY:])
    return merged_corrections
