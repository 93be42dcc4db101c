"""The stored state of a quiz, and its transitions."""

from dataclasses import dataclass, replace
from functools import cached_property

from plateclick_client.schemas.quizzes import Answer, QuizOptions
from plateclick_common.errors import ConflictError, InvalidRequestError
from plateclick_learner.users.answers import QuizRound


@dataclass(frozen=True)
class QuizState:
    id: str
    user_id: str
    incarnation: str
    options: QuizOptions
    seed: int
    total_rounds: int
    rounds: tuple[QuizRound, ...] = ()
    version: int = 0

    @cached_property
    def answered_rounds(self) -> tuple[QuizRound, ...]:
        return self.rounds[:-1] if self.pending_round else self.rounds

    @cached_property
    def pending_round(self) -> QuizRound | None:
        return self.rounds[-1] if self.rounds and not self.rounds[-1].is_answered else None

    @property
    def is_done(self) -> bool:
        return len(self.answered_rounds) >= self.total_rounds

    def apply_answer(self, answer: Answer) -> QuizState:
        """Return the state with the pending round answered, or this state if `answer` repeats a stored answer."""
        liked_ids = tuple(sorted(set(answer.liked)))
        if answer.round <= len(self.answered_rounds):
            if self.rounds[answer.round - 1].liked == liked_ids:
                return self
            raise ConflictError(f"Round {answer.round} already has a different answer. To change it, undo it first.")
        if self.pending_round is None:
            raise ConflictError(f"Round {answer.round} cannot be answered: the quiz is done. Start another quiz.")
        if answer.round != len(self.rounds):
            raise ConflictError(f"Round {answer.round} has not been asked. The quiz is at round {len(self.rounds)}.")
        if unknown_ids := set(liked_ids) - self.pending_round.shown_ids:
            raise InvalidRequestError.for_field("liked", f"{min(unknown_ids)!r} was not shown in round {answer.round}")
        answered_round = self.pending_round.model_copy(update={"liked": liked_ids, "seconds": answer.seconds})
        return replace(self, rounds=(*self.answered_rounds, answered_round))

    def undo_answer(self, round_number: int) -> QuizState:
        """Return the state with the latest answered round pending again, or this state if the round has no answer."""
        answer_count = len(self.answered_rounds)
        if round_number > answer_count:
            return self
        if round_number < answer_count:
            raise ConflictError(
                f"Round {round_number} cannot be undone. Only the latest answer can, which is round {answer_count}."
            )
        reopened_round = self.answered_rounds[-1].model_copy(update={"liked": None, "seconds": None})
        return replace(self, rounds=(*self.answered_rounds[:-1], reopened_round))
