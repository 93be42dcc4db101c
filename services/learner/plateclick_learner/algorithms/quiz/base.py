"""The interface of a quiz engine."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from plateclick_learner.algorithms.arrays import Floats, Rows


@dataclass(frozen=True)
class RoundObservation:
    """One answered round: the recipes that were shown, split into those that were liked and the rest."""

    liked_rows: tuple[int, ...]
    rejected_rows: tuple[int, ...]
    is_pair: bool

    @property
    def shown_rows(self) -> tuple[int, ...]:
        """The liked rows, followed by the rejected rows."""
        return self.liked_rows + self.rejected_rows


class QuizEngine[State](Protocol):
    """Learns one user's preferences. States are immutable, so a cached one can be updated more than once."""

    def create_state(self) -> State: ...

    def update_state(self, state: State, observation: RoundObservation) -> State: ...

    def select_question(
        self, state: State, candidates: Rows, count: int, is_pair: bool, rng: np.random.Generator
    ) -> list[int]:
        """Return `count` distinct rows of `candidates` to show next."""
        ...

    def predict_scores(self, state: State) -> Floats:
        """Return a score for every recipe: the logarithm of Yang et al.'s preference p, up to an additive constant."""
        ...
