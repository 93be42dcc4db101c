"""The typed client of the learner service."""

from pydantic import TypeAdapter

from plateclick_client.schemas.users import QuizRecord, User
from plateclick_common.clients.base import ServiceClient
from plateclick_common.web.auth import Caller

_QUIZ_RECORD_LIST = TypeAdapter(list[QuizRecord])


class LearnerClient(ServiceClient):
    service_name = "learner"

    async def export_quizzes(self, tenant_id: str, incarnation: str) -> list[QuizRecord]:
        target = f"/internal/incarnations/{incarnation}/quizzes"
        return _QUIZ_RECORD_LIST.validate_json(await self.fetch_body("GET", target, Caller(tenant_id=tenant_id)))

    async def reassign_quizzes(self, caller: Caller, incarnation: str, target_user: User) -> None:
        """Move the quizzes of the user with this `incarnation` to `target_user`."""
        await self.fetch_body("PUT", f"/internal/incarnations/{incarnation}/quizzes/owner", caller, target_user)

    async def erase_user(self, tenant_id: str, incarnation: str) -> None:
        await self.fetch_body("DELETE", f"/internal/incarnations/{incarnation}", Caller(tenant_id=tenant_id))
