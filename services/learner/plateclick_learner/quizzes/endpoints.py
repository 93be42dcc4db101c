"""The quiz routes, and the internal routes for exporting, merging and erasing a user's quizzes."""

from typing import Annotated

from fastapi import Path

from plateclick_client.schemas.base import Id
from plateclick_client.schemas.quizzes import Answer, Quiz, QuizOptions, QuizStatistics
from plateclick_client.schemas.users import QuizRecord, User
from plateclick_common.web.auth import ApiKeyCallerDep, CallerDep, IdempotencyKey, UserCallerDep, UserId
from plateclick_common.web.routing import create_internal_router, create_public_router, depend_on_app_state
from plateclick_learner.quizzes.service import QuizService

router = create_public_router("Quizzes")
internal_router = create_internal_router()
QuizServiceDep = Annotated[QuizService, depend_on_app_state("quiz_service")]


@router.post("/users/{user_id}/quizzes", status_code=201)
async def start_quiz(
    user_id: UserId,
    caller: UserCallerDep,
    service: QuizServiceDep,
    options: QuizOptions | None = None,
    idempotency_key: IdempotencyKey = None,
) -> Quiz:
    """Start a quiz and return its first question.

    With an API key, an unknown `user_id` creates the user. A later quiz builds on the answers to earlier ones.
    """
    return await service.start_quiz(caller, user_id, options or QuizOptions(), idempotency_key)


@router.get("/quizzes/{quiz_id}")
async def get_quiz(quiz_id: Id, caller: CallerDep, service: QuizServiceDep) -> Quiz:
    """Return the quiz with its pending question, to resume it."""
    return await service.get_quiz(caller, quiz_id)


@router.post("/quizzes/{quiz_id}/answers")
async def answer_question(quiz_id: Id, answer: Answer, caller: CallerDep, service: QuizServiceDep) -> Quiz:
    """Record which dishes the user liked, and return the next question.

    Repeating an answer changes nothing. A different answer to an answered round returns 409.
    """
    return await service.answer_question(caller, quiz_id, answer)


@router.delete("/quizzes/{quiz_id}/answers/{round}")
async def undo_answer(
    quiz_id: Id, round: Annotated[int, Path(ge=1)], caller: CallerDep, service: QuizServiceDep
) -> Quiz:
    """Delete the latest answer, and return its question. If `round` has no answer, nothing changes."""
    return await service.undo_answer(caller, quiz_id, round)


@router.get("/quiz-statistics")
async def get_quiz_statistics(caller: ApiKeyCallerDep, service: QuizServiceDep) -> QuizStatistics:
    """Return how many quizzes were finished, and their median duration."""
    return await service.get_statistics(caller.tenant_id)


@internal_router.put("/incarnations/{incarnation}/quizzes/owner", status_code=204)
async def reassign_quizzes(
    incarnation: str, target_user: User, caller: ApiKeyCallerDep, service: QuizServiceDep
) -> None:
    await service.reassign_quizzes(caller.tenant_id, incarnation, target_user)


@internal_router.get("/incarnations/{incarnation}/quizzes")
async def export_quizzes(incarnation: str, caller: ApiKeyCallerDep, service: QuizServiceDep) -> list[QuizRecord]:
    return await service.export_quizzes(caller.tenant_id, incarnation)


@internal_router.delete("/incarnations/{incarnation}", status_code=204)
async def erase_user(incarnation: str, caller: ApiKeyCallerDep, service: QuizServiceDep) -> None:
    await service.erase_user(caller.tenant_id, incarnation)
