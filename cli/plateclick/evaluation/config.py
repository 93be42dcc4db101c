"""The options of an evaluation run."""

from msgspec import Struct, field


class EvaluationConfig(Struct, frozen=True):
    round_count: int = field(name="rounds")
    min_quiz_count: int = field(name="quizzes")
    """The minimum number of quizzes for each engine, divided equally among the users."""
    max_user_count: int = field(name="most_people")
    seed: int
