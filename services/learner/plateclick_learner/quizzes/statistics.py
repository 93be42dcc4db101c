"""Completion and duration statistics over a tenant's quizzes."""

from collections.abc import Sequence
from statistics import median

import numpy as np

from plateclick_client.schemas.quizzes import QuizStatistics
from plateclick_learner.quizzes.repository import QuizProgress

STATISTICS_QUIZ_COUNT = 5_000
"""The statistics cover this many of the most recent quizzes."""


def compute_quiz_statistics(quizzes: Sequence[QuizProgress]) -> QuizStatistics:
    """The median duration covers only the finished quizzes in which every answer has its `seconds`."""
    finished_quizzes = [quiz for quiz in quizzes if quiz.answer_count >= quiz.total_rounds]
    unfinished_answer_counts = [quiz.answer_count for quiz in quizzes if quiz.answer_count < quiz.total_rounds]
    round_durations = [[quiz_round.seconds for quiz_round in quiz.rounds] for quiz in finished_quizzes]
    durations = [sum(filter(None, seconds)) for seconds in round_durations if seconds and None not in seconds]
    return QuizStatistics(
        started=len(quizzes),
        finished=len(finished_quizzes),
        median_seconds=median(durations) if durations else None,
        left_after=np.bincount(np.array(unfinished_answer_counts, int)).tolist(),
    )
