"""An in-memory cache of each user's settings and events, refreshed whenever the user's revision increases."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from cachetools import TTLCache

from plateclick_client.schemas.users import User
from plateclick_common.clients.recipes import RecipesClient
from plateclick_common.messages.events import EVENT_DTYPE
from plateclick_common.messages.users import UserChanges
from plateclick_common.revisions import RevisionState
from plateclick_common.web.auth import Caller
from plateclick_learner.algorithms.arrays import Rows
from plateclick_learner.algorithms.ranking.interactions import Interactions, find_disliked_rows

USER_CACHE_BYTES = 128 * 2**20
USER_TTL_SECONDS = 900
_EVENT_DTYPE = np.dtype(EVENT_DTYPE)


@dataclass(frozen=True)
class CachedUser:
    """An entry of the cache. Request handlers use UserContext."""

    user: User
    revision: int
    analyzer_version: str
    """The analyzer version that resolved `user.avoided_foods`."""
    event_bytes: bytes
    """An array of EVENT_DTYPE."""

    @cached_property
    def interactions(self) -> Interactions:
        return Interactions.from_array(np.frombuffer(self.event_bytes, _EVENT_DTYPE))

    @cached_property
    def disliked_rows(self) -> Rows:
        return find_disliked_rows(self.interactions)

    def is_current(self, revision: int, analyzer_version: str) -> bool:
        return self.revision >= revision and (not self.user.avoid or self.analyzer_version == analyzer_version)

    def estimate_size_bytes(self) -> int:
        return 4_000 + 3 * len(self.event_bytes)


class UserCache:
    def __init__(self, recipes_client: RecipesClient) -> None:
        self._recipes_client = recipes_client
        self._entries_by_incarnation: TTLCache[str, CachedUser] = TTLCache(
            USER_CACHE_BYTES, USER_TTL_SECONDS, getsizeof=CachedUser.estimate_size_bytes
        )

    async def get_user(
        self, caller: Caller, user_id: str, revisions: RevisionState, analyzer_version: str
    ) -> CachedUser:
        """Return the user at `revisions.user_revision` or later."""
        incarnation = caller.require_existing_user(user_id, revisions.incarnation)
        entry = self._entries_by_incarnation.get(incarnation)
        if entry is None or not entry.is_current(revisions.user_revision, analyzer_version):
            entry = await self._fetch_user(caller, user_id, entry)
            # The user may have been erased since `revisions` was read, and the id reused.
            caller.require_existing_user(user_id, incarnation if entry.user.incarnation == incarnation else None)
        return entry

    async def create_user(self, caller: Caller, user_id: str) -> None:
        """Create the user in the recipes service, unless it exists."""
        changes = await self._recipes_client.create_user(caller, user_id)
        self._store_user(changes, changes.events)

    def evict_user(self, incarnation: str) -> None:
        self._entries_by_incarnation.pop(incarnation, None)

    async def _fetch_user(self, caller: Caller, user_id: str, previous: CachedUser | None) -> CachedUser:
        """Fetch only the events after `previous`, unless some were deleted or the id now has another incarnation."""
        if previous:
            changes = await self._recipes_client.fetch_user_changes(caller, user_id, previous.revision)
            event_bytes = previous.event_bytes + changes.events
            is_complete = len(event_bytes) == changes.event_count * _EVENT_DTYPE.itemsize
            if is_complete and changes.user.incarnation == previous.user.incarnation:
                return self._store_user(changes, event_bytes)
        changes = await self._recipes_client.fetch_user_changes(caller, user_id, 0)
        return self._store_user(changes, changes.events)

    def _store_user(self, changes: UserChanges, event_bytes: bytes) -> CachedUser:
        entry = CachedUser(changes.user, changes.revision, changes.analyzer_version, event_bytes)
        self._entries_by_incarnation[changes.user.incarnation] = entry
        return entry
