"""A user's quiz rounds, the queries that read them, and their conversion to an engine's observations."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from pydantic import BaseModel, TypeAdapter
from sqlalchemy import Connection, Text, bindparam, cast, func, select

from plateclick_client.schemas.quizzes import EngineName, QuestionKind
from plateclick_common.database import CompiledStatement
from plateclick_common.revisions import RevisionState, build_user_exists_condition, read_revisions_per_user
from plateclick_learner.algorithms.quiz.base import RoundObservation
from plateclick_learner.catalog.snapshot import CatalogSnapshot
from plateclick_learner.tables import quizzes

MAX_QUIZZES_PER_USER = 50
"""Only this many of a user's most recent quizzes affect their scores."""


class QuizRound(BaseModel, frozen=True):
    """The field names are the JSON keys in `quizzes.rounds`, and appear in user exports."""

    kind: QuestionKind
    dishes: tuple[str, ...]
    """The recipe ids of the question."""
    withdrawn: tuple[tuple[str, ...], ...] = ()
    """This round's earlier questions, oldest first. Each was replaced because one of its recipes was filtered out."""
    liked: tuple[str, ...] | None = None
    """None until the round is answered."""
    seconds: float | None = None

    @property
    def is_answered(self) -> bool:
        return self.liked is not None

    @property
    def shown_ids(self) -> set[str]:
        return set(self.dishes).union(*self.withdrawn)

    @property
    def liked_ids(self) -> tuple[str, ...]:
        return self.liked or ()

    @property
    def rejected_ids(self) -> tuple[str, ...]:
        """The recipes that were not liked in the answered question: the latest one that contains all liked recipes."""
        liked_ids = self.liked_ids
        question_ids = self.dishes
        if self.withdrawn:
            newest_first = (self.dishes, *self.withdrawn[::-1])
            question_ids = next((ids for ids in newest_first if set(liked_ids) <= set(ids)), self.dishes)
        return tuple(recipe_id for recipe_id in question_ids if recipe_id not in liked_ids)


ROUNDS_ADAPTER = TypeAdapter(tuple[QuizRound, ...])
ROUNDS_AS_TEXT = cast(quizzes.c.rounds, Text).label("rounds")
"""Pydantic validates JSON text faster than parsed objects: 20 µs against 23 µs for 15 rounds."""

_IS_USER_QUIZ = quizzes.c.incarnation == bindparam("incarnation")
_LATEST_QUIZ_NUMBER = select(func.max(quizzes.c.number)).where(_IS_USER_QUIZ).correlate(None).scalar_subquery()
_SELECT_HISTORY = CompiledStatement(
    select(*quizzes.c["number", "id", "engine"], ROUNDS_AS_TEXT)
    .where(_IS_USER_QUIZ, (quizzes.c.answered > 0) | (quizzes.c.number == _LATEST_QUIZ_NUMBER))
    .order_by(quizzes.c.number.desc())
    .limit(MAX_QUIZZES_PER_USER)
)


@dataclass(frozen=True)
class AnswerHistory:
    """A user's revisions and quiz rounds, read in one transaction."""

    user_id: str
    revisions: RevisionState
    engine_name: EngineName
    """The engine of the user's latest quiz."""
    rounds_by_quiz: dict[str, tuple[QuizRound, ...]]
    """The latest quiz and the most recent ones that have answers, oldest first."""

    def with_quiz(self, quiz_id: str, engine_name: EngineName, rounds: tuple[QuizRound, ...]) -> AnswerHistory:
        """Return the history as one quiz sees it: with its engine, and `rounds` in place of its stored rounds."""
        return AnswerHistory(self.user_id, self.revisions, engine_name, {**self.rounds_by_quiz, quiz_id: rounds})

    def list_answers(self) -> list[QuizRound]:
        return [
            quiz_round for rounds in self.rounds_by_quiz.values() for quiz_round in rounds if quiz_round.is_answered
        ]


def load_answer_histories(connection: Connection, user_keys: list[tuple[str, str]]) -> list[AnswerHistory]:
    """Return a history for each (tenant id, user id) in `user_keys`."""
    revision_states = read_revisions_per_user(connection, user_keys)
    incarnations = [[revisions.incarnation or ""] for revisions in revision_states]
    rows_by_user = _SELECT_HISTORY.fetch_all_per_key(connection, ["incarnation"], incarnations)
    return [
        AnswerHistory(
            user_id,
            revisions,
            rows[-1].engine if rows else "adaptive",
            {row.id: ROUNDS_ADAPTER.validate_json(row.rounds) for row in rows},
        )
        for (_, user_id), revisions, rows in zip(user_keys, revision_states, map(sorted, rows_by_user), strict=True)
    ]


def load_recent_answers(connection: Connection, tenant_id: str, max_user_count: int) -> list[list[QuizRound]]:
    """Return the answered rounds of each of the `max_user_count` users with the most recent answered quizzes."""
    user_exists = build_user_exists_condition(quizzes.c.tenant_id, quizzes.c.user_id, quizzes.c.incarnation)
    has_answers = (quizzes.c.tenant_id == tenant_id) & (quizzes.c.answered > 0) & user_exists
    recent_user_ids = (
        select(quizzes.c.user_id)
        .where(has_answers)
        .group_by(quizzes.c.user_id)
        .order_by(func.max(quizzes.c.number).desc())
        .limit(max_user_count)
        .correlate(None)
    )
    query = select(quizzes.c.user_id, ROUNDS_AS_TEXT).where(has_answers, quizzes.c.user_id.in_(recent_user_ids))
    answers_by_user: dict[str, list[QuizRound]] = defaultdict(list)
    for user_id, rounds_json in connection.execute(query.order_by(quizzes.c.number)):
        rounds = ROUNDS_ADAPTER.validate_json(rounds_json)
        answers_by_user[user_id] += [quiz_round for quiz_round in rounds if quiz_round.is_answered]
    return list(answers_by_user.values())


def build_observations(snapshot: CatalogSnapshot, answers: Iterable[QuizRound]) -> list[RoundObservation]:
    """Convert `answers` from recipe ids to rows, omitting the recipes that are not embedded."""

    def find_embedded_rows(recipe_ids: tuple[str, ...]) -> tuple[int, ...]:
        return tuple(row for row in snapshot.recipes.find_rows(recipe_ids) if snapshot.is_embedded[row])

    return [
        RoundObservation(
            find_embedded_rows(answer.liked_ids), find_embedded_rows(answer.rejected_ids), answer.kind == "pair"
        )
        for answer in answers
    ]
