"""Exports, erases and merges a user's data in the gateway, the recipes service and the learner.

An erasure is stored before it starts, so any gateway process can complete it. It refers to the user's incarnation,
a random id. The row therefore holds no personal data, and a late pass cannot affect a new user with the same user id.
"""

from contextlib import suppress
from datetime import timedelta

from plateclick_client.schemas.user_data import Export
from plateclick_client.schemas.users import Merge, User
from plateclick_common.clients.learner import LearnerClient
from plateclick_common.clients.recipes import RecipesClient
from plateclick_common.database import Database, utc_now
from plateclick_common.errors import InvalidRequestError, NotFoundError, ServiceUnavailableError
from plateclick_common.tasks.background import BackgroundTask
from plateclick_common.web.auth import Caller
from plateclick_gateway.user_data import repository

RETRY_DELAY = timedelta(seconds=5)
SECOND_PASS_DELAY = timedelta(minutes=3)
"""Requests that were in flight during the first pass have ended by then, so the second deletes what they wrote."""


class UserDataService:
    def __init__(self, database: Database, recipes_client: RecipesClient, learner_client: LearnerClient) -> None:
        self._database = database
        self._recipes_client = recipes_client
        self._learner_client = learner_client
        self.erasure_task = BackgroundTask(
            "finish erasures", self._process_due_erasures, poll_interval_seconds=RETRY_DELAY.total_seconds()
        )

    async def export_user(self, caller: Caller, user_id: str) -> Export:
        user = await self._recipes_client.get_user(caller, user_id)
        return Export(
            user=user,
            quizzes=await self._learner_client.export_quizzes(caller.tenant_id, user.incarnation),
            events=await self._recipes_client.export_events(caller.tenant_id, user.incarnation),
            tokens=await self._database.read(repository.list_tokens, user.incarnation),
        )

    async def erase_user(self, caller: Caller, user_id: str) -> bool:
        """Return whether every service has deleted the user's data. In either case, no route serves it any longer."""
        try:
            incarnation = (await self._recipes_client.get_user(caller, user_id)).incarnation
        except NotFoundError:
            return True
        await self._database.write(repository.schedule_erasure, caller.tenant_id, incarnation, utc_now() + RETRY_DELAY)
        await self._recipes_client.erase_user(caller.tenant_id, incarnation)
        try:
            await self._erase_learner_data(caller.tenant_id, incarnation, is_last_pass=False)
        except ServiceUnavailableError:
            return False
        await self._database.purge_deleted_data()
        return True

    async def merge_user(self, caller: Caller, user_id: str, merge: Merge) -> User:
        """Merge `merge.from_user_id` into `user_id`.

        Each step is idempotent and the source user is deleted last, so a retry completes an interrupted merge.
        """
        caller.require_api_key()
        if merge.from_user_id == user_id:
            raise InvalidRequestError.for_field("from_user_id", f"must differ from user_id={user_id!r} in the path")
        try:
            source_user = await self._recipes_client.get_user(caller, merge.from_user_id)
        except NotFoundError:
            with suppress(NotFoundError):
                target_user = await self._recipes_client.get_user(caller, user_id)
                if merge.from_user_id in target_user.merged_from:  # an earlier attempt merged them
                    await self._database.write(repository.revoke_tokens, caller.tenant_id, merge.from_user_id)
                    return target_user
            raise
        target_user = await self._recipes_client.get_or_create_user(caller, user_id)
        await self._learner_client.reassign_quizzes(caller, source_user.incarnation, target_user)
        merged_user = await self._recipes_client.merge_user(caller, user_id, merge)
        await self._database.write(repository.schedule_erasure, caller.tenant_id, source_user.incarnation, utc_now())
        self.erasure_task.notify()
        return merged_user

    async def _process_due_erasures(self) -> bool:
        """Run one batch of erasures, and return whether there were any."""
        due_erasures = await self._database.read(repository.list_due_erasures)
        # The recipes service goes first, so that no user stays accessible while the learner or Redis is unavailable.
        for tenant_id, incarnation, _ in due_erasures:
            await self._recipes_client.erase_user(tenant_id, incarnation)
        for tenant_id, incarnation, pass_count in due_erasures:
            await self._erase_learner_data(tenant_id, incarnation, is_last_pass=pass_count > 0)
        if due_erasures:
            await self._database.purge_deleted_data()
        return bool(due_erasures)

    async def _erase_learner_data(self, tenant_id: str, incarnation: str, is_last_pass: bool) -> None:
        """Erase the learner's data, which completes the current pass."""
        await self._learner_client.erase_user(tenant_id, incarnation)
        next_due_at = None if is_last_pass else utc_now() + SECOND_PASS_DELAY
        await self._database.write(repository.complete_erasure_pass, incarnation, next_due_at)
