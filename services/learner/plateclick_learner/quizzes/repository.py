"""SQL queries that create, update, export and delete quizzes."""

from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from plateclick_client.schemas.quizzes import QuizOptions
from plateclick_client.schemas.users import QuizRecord, User
from plateclick_common import revisions
from plateclick_common.database import CompiledStatement, utc_now
from plateclick_learner.quizzes.state import QuizState
from plateclick_learner.tables import quizzes
from plateclick_learner.users.answers import (
    ROUNDS_ADAPTER,
    ROUNDS_AS_TEXT,
    AnswerHistory,
    QuizRound,
    load_answer_histories,
)

_STATE_COLUMNS = quizzes.c["user_id", "incarnation", "options", "seed", "total_rounds", "version"]
_SELECT_QUIZ = CompiledStatement(
    select(*_STATE_COLUMNS, ROUNDS_AS_TEXT).filter_by(tenant_id=bindparam("tenant_id"), id=bindparam("quiz_id"))
)
_UPDATE_QUIZ = CompiledStatement(
    update(quizzes)
    .filter_by(id=bindparam("quiz_id"), version=bindparam("expected_version"))
    .values({name: bindparam(name) for name in ("version", "rounds", "answered", "total_rounds")})
    .returning(quizzes.c.id)
)


class QuizProgress(NamedTuple):
    answer_count: int
    total_rounds: int
    rounds: tuple[QuizRound, ...]


def find_quizzes(
    connection: Connection, quiz_keys: list[tuple[str, str]]
) -> list[tuple[QuizState, AnswerHistory] | None]:
    """Return the quiz and its user's history for each (tenant id, quiz id), or None if either no longer exists."""
    rows = _SELECT_QUIZ.fetch_first_per_key(connection, ("tenant_id", "quiz_id"), quiz_keys)
    rows_by_key = {key: row for key, row in zip(quiz_keys, rows, strict=True) if row}
    user_keys = [(tenant_id, row.user_id) for (tenant_id, _), row in rows_by_key.items()]
    histories = load_answer_histories(connection, user_keys)
    results_by_key = {
        (tenant_id, quiz_id): (_to_quiz_state(quiz_id, row, history), history)
        for ((tenant_id, quiz_id), row), history in zip(rows_by_key.items(), histories, strict=True)
        if row.incarnation == history.revisions.incarnation
    }
    return list(map(results_by_key.get, quiz_keys))


def insert_quiz(connection: Connection, tenant_id: str, quiz: QuizState) -> bool:
    """Return False, inserting nothing, if the user has been erased or a retried request has inserted the quiz."""
    revisions.lock_revisions(connection, tenant_id, quiz.user_id)
    is_erased = revisions.read_revisions(connection, tenant_id, quiz.user_id).incarnation != quiz.incarnation
    if is_erased or _SELECT_QUIZ.fetch_first(connection, tenant_id=tenant_id, quiz_id=quiz.id):
        return False
    values = {
        "id": quiz.id,
        "tenant_id": tenant_id,
        "user_id": quiz.user_id,
        "incarnation": quiz.incarnation,
        "engine": quiz.options.engine,
        "seed": quiz.seed,
        "options": quiz.options.model_dump(exclude_defaults=True),
        "created_at": utc_now(),
    }
    connection.execute(insert(quizzes), values | _build_mutable_values(quiz))
    return True


def update_quiz(connection: Connection, quiz: QuizState) -> bool:
    """Return False, updating nothing, if the stored version is no longer `quiz.version`."""
    values = _build_mutable_values(quiz)
    return bool(_UPDATE_QUIZ.fetch_all(connection, quiz_id=quiz.id, expected_version=quiz.version, **values))


def list_quiz_records(connection: Connection, tenant_id: str, incarnation: str) -> list[QuizRecord]:
    query = select(quizzes).filter_by(tenant_id=tenant_id, incarnation=incarnation).order_by(quizzes.c.number)
    return [QuizRecord.model_validate(row, from_attributes=True) for row in connection.execute(query)]


def list_recent_quizzes(connection: Connection, tenant_id: str, limit: int) -> list[QuizProgress]:
    query = select(quizzes.c.answered, quizzes.c.total_rounds, ROUNDS_AS_TEXT).filter_by(tenant_id=tenant_id)
    return [
        QuizProgress(row.answered, row.total_rounds, ROUNDS_ADAPTER.validate_json(row.rounds))
        for row in connection.execute(query.order_by(quizzes.c.number.desc()).limit(limit))
    ]


def delete_quizzes(connection: Connection, tenant_id: str, incarnation: str) -> None:
    connection.execute(delete(quizzes).filter_by(tenant_id=tenant_id, incarnation=incarnation))


def reassign_quizzes(connection: Connection, tenant_id: str, incarnation: str, target_user: User) -> None:
    statement = update(quizzes).filter_by(tenant_id=tenant_id, incarnation=incarnation)
    connection.execute(statement.values(user_id=target_user.id, incarnation=target_user.incarnation))


def _to_quiz_state(quiz_id: str, row: Any, history: AnswerHistory) -> QuizState:
    options = QuizOptions.model_validate(row.options)
    rounds = history.rounds_by_quiz.get(quiz_id) or ROUNDS_ADAPTER.validate_json(row.rounds)
    return QuizState(quiz_id, row.user_id, row.incarnation, options, row.seed, row.total_rounds, rounds, row.version)


def _build_mutable_values(quiz: QuizState) -> dict[str, Any]:
    return {
        "version": quiz.version + 1,
        "rounds": ROUNDS_ADAPTER.dump_python(quiz.rounds, exclude_defaults=True),
        "answered": len(quiz.answered_rounds),
        "total_rounds": quiz.total_rounds,
    }
