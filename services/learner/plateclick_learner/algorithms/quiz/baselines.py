"""The baselines of Yang et al. (§6.2.1), for offline evaluation.

A variant combines an update rule, label propagation with an exponentiated gradient (LE) or an online perceptron (OP),
with a selection rule, exploitation and exploration (EE) or random selection (RS).
"""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from plateclick_learner.algorithms.arrays import Floats, Mask, Rows
from plateclick_learner.algorithms.quiz.base import QuizEngine, RoundObservation
from plateclick_learner.algorithms.quiz.plateclick import PlateClickEngine, PlateClickState

VariantName = Literal["LE+EE", "LE+RS", "OP+EE", "OP+RS"]


def create_variant_engine(name: VariantName, features: Floats) -> QuizEngine[Any]:
    engine: QuizEngine[Any] = PlateClickEngine(features) if name.startswith("LE") else PerceptronEngine(features)
    return engine if name.endswith("EE") else RandomSelectionEngine(engine)


@dataclass(frozen=True)
class PerceptronState:
    weights: Floats
    is_explored: Mask


class PerceptronEngine:
    """Updates linear weights on each misclassified recipe, and selects questions as PlateClickEngine does."""

    def __init__(self, features: Floats) -> None:
        self._features = features
        self._selector = PlateClickEngine(features)

    def create_state(self) -> PerceptronState:
        return PerceptronState(np.zeros(self._features.shape[1]), self._selector.create_state().is_explored)

    def update_state(self, state: PerceptronState, observation: RoundObservation) -> PerceptronState:
        weights = state.weights
        for label, rows in ((1, observation.liked_rows), (-1, observation.rejected_rows)):
            for features in self._features[list(rows)]:
                if label * (weights @ features) <= 0:
                    weights = weights + label * features  # the paper misprints this as w + y·w·f
        selector_state = self._selector.update_state(self._selector.create_state(), observation)
        return PerceptronState(weights, state.is_explored | selector_state.is_explored)

    def select_question(
        self, state: PerceptronState, candidates: Rows, count: int, is_pair: bool, rng: np.random.Generator
    ) -> list[int]:
        selector_state = PlateClickState(self.predict_scores(state), state.is_explored)
        return self._selector.select_question(selector_state, candidates, count, is_pair, rng)

    def predict_scores(self, state: PerceptronState) -> Floats:
        scores: Floats = self._features @ state.weights
        return scores


class RandomSelectionEngine[State]:
    """Wraps an engine, and replaces its questions with uniformly random ones."""

    def __init__(self, engine: QuizEngine[State]) -> None:
        self._engine = engine

    def create_state(self) -> State:
        return self._engine.create_state()

    def update_state(self, state: State, observation: RoundObservation) -> State:
        return self._engine.update_state(state, observation)

    def select_question(
        self, state: State, candidates: Rows, count: int, is_pair: bool, rng: np.random.Generator
    ) -> list[int]:
        return [int(row) for row in rng.choice(candidates, count, replace=False)]

    def predict_scores(self, state: State) -> Floats:
        return self._engine.predict_scores(state)
