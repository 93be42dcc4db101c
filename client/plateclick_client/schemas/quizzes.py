"""Quizzes."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from plateclick_client.schemas.base import Id, RequestModel, ResponseModel
from plateclick_client.schemas.filters import RecipeFilters
from plateclick_client.schemas.recipes import Card

EngineName = Literal["adaptive", "plateclick"]
QuestionKind = Literal["grid", "pair"]
MAX_ROUNDS = 100
SEED_UPPER_BOUND = 2**63


class QuizOptions(RecipeFilters):
    model_config = ConfigDict(json_schema_extra={"examples": [{}]})

    engine: EngineName = "adaptive"
    """`plateclick` is the algorithm of the PlateClick paper."""
    rounds: int = Field(default=15, ge=1, le=MAX_ROUNDS)
    seed: Annotated[int, Field(ge=0, lt=SEED_UPPER_BOUND)] | None = None
    """The same seed, catalog and answers give the same questions."""
    exclude_ids: list[Id] = Field(default=[], max_length=10_000)
    """Recipes never to show."""


class Answer(RequestModel):
    model_config = ConfigDict(json_schema_extra={"examples": [{"round": 1, "liked": ["tomato-soup"]}]})

    round: int = Field(ge=1, le=MAX_ROUNDS)
    liked: list[Id] = Field(max_length=100)
    """The liked dishes of a grid, or the preferred dish of a pair. An empty list rejects all of them."""
    seconds: Annotated[float, Field(ge=0, le=10**9)] | None = None
    """The user's response time."""


class Question(ResponseModel):
    kind: QuestionKind
    dishes: list[Card]


class Quiz(ResponseModel):
    id: str
    user_id: str
    engine: EngineName
    round: int
    """The round to answer, from 1, or the last round if the quiz is done."""
    answered: int
    total_rounds: int
    """Less than the requested `rounds` if the catalog has too few recipes."""
    done: bool
    ended_because: Literal["completed", "out_of_dishes"] | None
    question: Question | None


class QuizStatistics(ResponseModel):
    """Statistics of the tenant's latest 5,000 quizzes."""

    started: int
    finished: int
    median_seconds: float | None
    """The median duration of the finished quizzes in which every answer has `seconds`."""
    left_after: list[int]
    """The number of unfinished quizzes with 0, 1, 2, ... answers."""
