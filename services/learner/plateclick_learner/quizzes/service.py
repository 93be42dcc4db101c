"""Starting, answering, exporting and deleting quizzes."""

import secrets
from collections.abc import Callable, Sequence

import numpy as np

from plateclick_client.schemas.quizzes import SEED_UPPER_BOUND, Answer, Question, Quiz, QuizOptions, QuizStatistics
from plateclick_client.schemas.users import QuizRecord, User
from plateclick_common.database import Database
from plateclick_common.errors import ConflictError, InvalidRequestError, NotFoundError
from plateclick_common.ids import generate_id
from plateclick_common.web.auth import Caller
from plateclick_learner.catalog.filters import (
    CandidateFilter,
    apply_filters,
    build_excluded_id_filters,
    build_request_filters,
    find_conflicting_filters,
)
from plateclick_learner.catalog.recipe_table import RecipeTable
from plateclick_learner.catalog.snapshot import CatalogSnapshot
from plateclick_learner.quizzes import repository
from plateclick_learner.quizzes.questions import PAIR_SIZE, add_next_question, needs_question
from plateclick_learner.quizzes.state import QuizState
from plateclick_learner.quizzes.statistics import STATISTICS_QUIZ_COUNT, compute_quiz_statistics
from plateclick_learner.users.answers import AnswerHistory
from plateclick_learner.users.context import UserContext, UserContextLoader


class QuizService:
    def __init__(self, database: Database, user_loader: UserContextLoader) -> None:
        self._database = database
        self._user_loader = user_loader

    async def start_quiz(self, caller: Caller, user_id: str, options: QuizOptions, idempotency_key: str | None) -> Quiz:
        history = await self._user_loader.load_history_or_create_user(caller, user_id)
        incarnation = caller.require_existing_user(user_id, history.revisions.incarnation)
        quiz_id = generate_id("quiz", incarnation, idempotency_key)

        if quiz_id not in history.rounds_by_quiz:
            seed = secrets.randbelow(SEED_UPPER_BOUND) if options.seed is None else options.seed
            quiz = QuizState(quiz_id, user_id, incarnation, options, seed, options.rounds)
            context = await self._load_context(caller, quiz, history)
            filters = _build_quiz_filters(context, options)
            _require_enough_candidates(context.snapshot, filters)
            quiz = await add_next_question(quiz, context, apply_filters(context.snapshot.recipes, filters))
            if await self._database.write_batched(repository.insert_quiz, caller.tenant_id, quiz):
                return _to_response(quiz, context.snapshot.recipes, caller.origin)

        def require_same_options(stored_quiz: QuizState) -> QuizState:
            if stored_quiz.options != options:
                raise InvalidRequestError.for_field(
                    "Idempotency-Key", "was used for a quiz with other options; send a new one"
                )
            return stored_quiz

        return await self._update_with_retry(caller, quiz_id, require_same_options)

    async def get_quiz(self, caller: Caller, quiz_id: str) -> Quiz:
        return await self._update_with_retry(caller, quiz_id, lambda quiz: quiz)

    async def answer_question(self, caller: Caller, quiz_id: str, answer: Answer) -> Quiz:
        return await self._update_with_retry(caller, quiz_id, lambda quiz: quiz.apply_answer(answer))

    async def undo_answer(self, caller: Caller, quiz_id: str, round_number: int) -> Quiz:
        return await self._update_with_retry(caller, quiz_id, lambda quiz: quiz.undo_answer(round_number))

    async def get_statistics(self, tenant_id: str) -> QuizStatistics:
        quizzes = await self._database.read(repository.list_recent_quizzes, tenant_id, STATISTICS_QUIZ_COUNT)
        return compute_quiz_statistics(quizzes)

    async def export_quizzes(self, tenant_id: str, incarnation: str) -> list[QuizRecord]:
        return await self._database.read(repository.list_quiz_records, tenant_id, incarnation)

    async def reassign_quizzes(self, tenant_id: str, incarnation: str, target_user: User) -> None:
        await self._database.write(repository.reassign_quizzes, tenant_id, incarnation, target_user)

    async def erase_user(self, tenant_id: str, incarnation: str) -> None:
        await self._database.write(repository.delete_quizzes, tenant_id, incarnation)
        await self._user_loader.evict_user(incarnation)

    async def _update_with_retry(
        self, caller: Caller, quiz_id: str, transition: Callable[[QuizState], QuizState]
    ) -> Quiz:
        """Apply `transition`, ensure that the pending question is allowed, and commit. Retry on a version conflict."""
        while True:
            stored_quiz, history = await self._load_quiz(caller, quiz_id)
            updated_quiz = transition(stored_quiz)
            context = await self._load_context(caller, updated_quiz, history)
            recipes = context.snapshot.recipes
            allowed_mask = apply_filters(recipes, _build_quiz_filters(context, updated_quiz.options))
            quiz = updated_quiz
            if needs_question(quiz, recipes, allowed_mask):
                quiz = await add_next_question(quiz, context, allowed_mask)
            # A question that cannot be replaced stays stored, because its recipes may soon be allowed again.
            quiz_to_store = updated_quiz if updated_quiz.pending_round and not quiz.pending_round else quiz
            is_unchanged = quiz_to_store is stored_quiz
            if is_unchanged or await self._database.write_batched(repository.update_quiz, quiz_to_store):
                return _to_response(quiz, recipes, caller.origin)

    async def _load_quiz(self, caller: Caller, quiz_id: str) -> tuple[QuizState, AnswerHistory]:
        if result := await self._database.read_batched(repository.find_quizzes, (caller.tenant_id, quiz_id)):
            quiz, history = result
            if caller.incarnation in (None, quiz.incarnation):
                return quiz, history
        raise NotFoundError(f"There is no quiz {quiz_id!r}. Start one with POST /v1/users/{{user_id}}/quizzes.")

    async def _load_context(self, caller: Caller, quiz: QuizState, history: AnswerHistory) -> UserContext:
        history = history.with_quiz(quiz.id, quiz.options.engine, quiz.rounds)
        return await self._user_loader.build_context(caller, history)


def _build_quiz_filters(context: UserContext, options: QuizOptions) -> list[CandidateFilter]:
    recipes = context.snapshot.recipes
    return [
        *context.build_filters(),
        *build_request_filters(recipes, options),
        *build_excluded_id_filters(recipes, options.exclude_ids),
    ]


def _require_enough_candidates(snapshot: CatalogSnapshot, filters: Sequence[CandidateFilter]) -> None:
    recipes = snapshot.recipes
    requirement = f"A quiz needs at least {PAIR_SIZE} recipes"
    if (recipe_count := np.count_nonzero(recipes.is_active)) < PAIR_SIZE:
        raise ConflictError(f"{requirement}, and the catalog has {recipe_count}. Add some with `plateclick import`.")
    if obstacles := find_conflicting_filters(recipes, filters, PAIR_SIZE):
        raise ConflictError(f"{requirement}. {obstacles[0].text}.")
    if np.count_nonzero(apply_filters(recipes, filters) & snapshot.is_embedded) < PAIR_SIZE:
        raise ConflictError(f"{requirement}, and they are still being embedded. GET /v1/catalog shows the progress.")


def _to_response(quiz: QuizState, recipes: RecipeTable, origin: str) -> Quiz:
    answer_count = len(quiz.answered_rounds)
    question = None
    if pending_round := quiz.pending_round:
        rows = recipes.find_rows(pending_round.dishes)
        cards = [recipes.build_card(row, origin, hide_flagged_photo=True) for row in rows]
        question = Question(kind=pending_round.kind, dishes=cards)
    return Quiz(
        id=quiz.id,
        user_id=quiz.user_id,
        engine=quiz.options.engine,
        round=max(1, len(quiz.rounds)),
        answered=answer_count,
        total_rounds=quiz.total_rounds,
        done=quiz.is_done,
        ended_because=None if question else "completed" if answer_count == quiz.options.rounds else "out_of_dishes",
        question=question,
    )
